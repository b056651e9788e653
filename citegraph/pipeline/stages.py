"""The stages that are recomputed from what survives: what each reads, and what it writes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

from citegraph.deconflict import deconflict
from citegraph.index.build import build_index
from citegraph.project import project
from citegraph.resolve import resolve
from citegraph.store import Session
from citegraph.store.catalog import Table, tables
from citegraph.topics import find_topics

ChangesAt = Mapping[str, datetime]
"""For each namespace that the clock alone will change, when it next does."""

_STANDING = ("stored_episodes", "revisions", "stored_triples", "rejected_claims")
"""What the views `episodes` and `triples` read."""


@dataclass(frozen=True)
class Stage:
    name: str
    """That of its package, whose `tables.toml` declares the tables that it writes."""
    compute: Callable[[Session], ChangesAt | None]
    """Leaves those in the session, as temporary tables or views."""
    reads: tuple[str, ...]
    caches: tuple[str, ...] = ()
    """Kept tables in which it saves work. No result depends on them."""
    often_read: tuple[str, ...] = ()
    """Kept tables of which it is worth copying a shard's rows first."""

    @property
    def writes(self) -> list[Table]:
        return [table for table in tables().values() if table.kind == "derived" and table.stage == self.name]

    def run(self, session: Session, into: str) -> ChangesAt:
        """`into` is an attached database, which gets the stage's tables."""
        with session.working_tables():
            changes_at = self.compute(session)
            for table in self.writes:
                session.db.execute(
                    f"CREATE TABLE {into}.{table.name} AS SELECT {table.typed_columns} FROM {table.name}"
                )
        return changes_at or {}


def in_order(*stages: Stage) -> tuple[Stage, ...]:
    """Refuses a table that no stage writes, and a stage that reads what could change without its being run again."""
    known = {table.name for table in tables().values() if table.kind == "kept" and table.feeds == "stages"}
    for stage in stages:
        if unknown := set(stage.reads) - known:
            raise ValueError(f"{stage.name} reads {sorted(unknown)}, which no earlier stage writes or is fed by")
        known.update(table.name for table in stage.writes)
    if orphans := [table.name for table in tables().values() if table.kind == "derived" and table.name not in known]:
        raise ValueError(f"No stage writes {orphans}")
    return stages


RESOLVE = Stage(
    "resolve",
    resolve,
    (*_STANDING, "decided_mentions", "settlements", "identity_verdicts"),
    caches=("fingerprints",),
    often_read=("stored_triples",),
)
DECONFLICT = Stage(
    "deconflict",
    deconflict,
    (*_STANDING, "marks", "conflict_verdicts", "entities", "mentions", "triple_entities", "copies"),
    often_read=("stored_triples",),
)
PROJECT = Stage("project", project, (*_STANDING, "mentions", "facts", "citations"))
TOPICS = Stage("topics", find_topics, ("stored_episodes", "entities", "mentions", "facts", "citations"))
INDEX = Stage("index", build_index, (*_STANDING, "entities", "mentions", "facts", "citations"))
STAGES = in_order(RESOLVE, DECONFLICT, PROJECT, TOPICS, INDEX)
LAST = STAGES[-1]


def up_to(stage: Stage) -> tuple[Stage, ...]:
    return STAGES[: STAGES.index(stage) + 1]
