"""Every table, as declared in the `tables.toml` of the stage that writes it.

One declaration gives a table its schema, its comments in `graph.duckdb`, its schema in Dagster, and the way that
erasure reaches it.
"""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

OWNERS = {
    "episode_id": ("episodes", "episode_id"),
    "entity_id": ("entities", "entity_id"),
    "subject_id": ("entities", "entity_id"),
    "fact_id": ("facts", "fact_id"),
}
"""The ids by which a row can belong to a namespace, each with the table and column that say which."""

_LINKS = {
    "kept": ("episode_id", "episode_ids", "record_id", "nothing"),
    "derived": ("namespace", *OWNERS),
    "computed": ("namespace", *OWNERS, "nothing"),
}


class Column(NamedTuple):
    type: str
    comment: str


@dataclass(frozen=True)
class Table:
    name: str
    stage: str
    """The package that declares it."""
    description: str
    kind: Literal["kept", "derived", "computed"]
    """Kept tables are the truth. A stage derives its tables from them, and a publish computes the rest."""
    columns: dict[str, Column]
    erased_by: str = ""
    """The column that ties a kept row to its episodes, or any other row to its namespace, which an erasure has
    recomputed. "nothing" if the table holds nothing of any episode's."""
    names_episodes: list[str] = field(default_factory=list)
    """Columns that hold ids of episodes, though their names don't say so."""
    feeds: Literal["stages", "publish", "nothing"] = "stages"
    """For a kept table, what a change to it makes stale: its rows' namespaces, only `graph.duckdb`, or neither."""
    published: bool = False
    query: str | None = None
    """What is published, if not the table or view of this name. For a derived table that is not published, how its
    rows are had back from those that are."""
    sort: str | None = None

    def __post_init__(self) -> None:
        if self.erased_by not in _LINKS[self.kind] or self.erased_by not in (*self.columns, "nothing"):
            raise ValueError(f"The table {self.name} must set erased_by to a column of its own: {_LINKS[self.kind]}")
        if self.kind == "kept" and self.erased_by == "nothing" and self.feeds == "stages":
            raise ValueError(f"No row of {self.name} belongs to a namespace, so it can't feed the stages")
        if self.kind == "derived" and not (self.published or self.query):
            raise ValueError(f"The derived table {self.name} must be published, or have a query that restores it")

    @property
    def episode_columns(self) -> list[str]:
        """Where a receipt's check looks for erased episodes."""
        return [name for name in self.columns if re.search("episode_ids?$", name) or name in self.names_episodes]

    @property
    def namespace_link(self) -> str | None:
        """None for a table that is published whole."""
        if self.kind == "kept":
            return "episode_id" if "episode_id" in self.columns else None
        return None if self.erased_by == "nothing" else self.erased_by

    @property
    def typed_columns(self) -> str:
        """A select list that gives exactly the declared columns."""
        return ", ".join(f'"{name}"::{column.type} AS "{name}"' for name, column in self.columns.items())

    @property
    def published_rows(self) -> str:
        return f"SELECT {self.typed_columns} FROM ({self.query or 'FROM ' + self.name})"

    @property
    def no_rows(self) -> str:
        nulls = ", ".join(f'NULL::{column.type} AS "{name}"' for name, column in self.columns.items())
        return f"SELECT {nulls} WHERE false"


@cache
def tables() -> dict[str, Table]:
    declared = {}
    package = Path(__file__).parents[1]
    for path in sorted([*package.glob("*/tables.toml"), *package.glob("pipeline/*/tables.toml")]):
        for name, entry in tomllib.loads(path.read_text("utf-8")).items():
            columns = {column: Column(*pair) for column, pair in entry.pop("columns").items()}
            declared[name] = Table(name=name, stage=path.parent.name, columns=columns, **entry)
    return declared


def kept_tables() -> list[Table]:
    return [table for table in tables().values() if table.kind == "kept"]


def published_tables() -> list[Table]:
    return [table for table in tables().values() if table.published]
