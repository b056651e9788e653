"""Every table, as declared in the `tables.toml` of the stage that writes it.

One declaration gives a table its Parquet schema, its comments in `graph.duckdb`, its schema in Dagster, and the way
that erasure reaches it.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

ERASURE_LINKS = ("episode_id", "episode_ids", "record_id", "nothing")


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
    """Kept tables are the truth, and derived ones are recomputed from them. Computed ones have no Parquet files."""
    columns: dict[str, Column]
    erased_by: str | None = None
    """For a kept table, the column that ties a row to its episodes, or "nothing" if it holds nothing of theirs."""
    feeds: Literal["graph", "publish", "nothing"] = "graph"
    """For a kept table, what a change to it makes stale: every derived table, only `graph.duckdb`, or neither."""
    published: bool = False
    query: str | None = None
    """What is published, if not the table or view of this name."""
    sort: str | None = None

    def __post_init__(self) -> None:
        if self.kind == "kept" and self.erased_by not in ERASURE_LINKS:
            raise ValueError(f"The kept table {self.name} must set erased_by to one of {ERASURE_LINKS}")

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
    for path in sorted(Path(__file__).parents[1].rglob("tables.toml")):
        for name, entry in tomllib.loads(path.read_text("utf-8")).items():
            columns = {column: Column(*pair) for column, pair in entry.pop("columns").items()}
            declared[name] = Table(name=name, stage=path.parent.name, columns=columns, **entry)
    return declared
