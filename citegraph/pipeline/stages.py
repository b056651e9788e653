"""The stages that are recomputed from what survives, and knowing when one is fresh.

A stage runs under the lock, on the store as it is then. If another writer came between two stages, the earlier ones
are stale and run again first. So nothing computed before an erasure can be published after it.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from citegraph.core.errors import CitegraphError
from citegraph.deconflict import deconflict
from citegraph.pipeline.invariants import INVARIANTS, Invariant
from citegraph.pipeline.publish import publish
from citegraph.project import project
from citegraph.resolve import resolve
from citegraph.store import Session
from citegraph.store.catalog import tables


@dataclass(frozen=True)
class Stage:
    name: str
    compute: Callable[[Session], datetime | None]
    """Leaves the stage's tables in the session. It may return the time at which they go stale by the clock alone."""

    @property
    def tables(self) -> list[str]:
        return [table.name for table in tables().values() if table.kind == "derived" and table.stage == self.name]


RESOLVE = Stage("resolve", resolve)
DECONFLICT = Stage("deconflict", deconflict)
PROJECT = Stage("project", project)
PUBLISH = Stage("publish", publish)
STAGES = (RESOLVE, DECONFLICT, PROJECT, PUBLISH)


def refresh(session: Session, stage: Stage) -> bool:
    """Bring a stage and those before it up to date. Returns whether it had to be computed."""
    if (index := STAGES.index(stage)) > 0:
        refresh(session, STAGES[index - 1])
    if is_fresh(session, stage):
        return False
    if stage is PUBLISH and (broken := [each.name for each in INVARIANTS if violations(session, each)]):
        raise CitegraphError(f"The graph was not published, since these checks failed: {', '.join(broken)}.")
    with working_tables(session):
        stale_at = stage.compute(session)
        for table in stage.tables:
            session.replace(table, f"FROM {table}")
    stamp(session, stage, stale_at)
    session.commit()
    return True


def stamp(session: Session, stage: Stage, stale_at: datetime | None = None) -> None:
    """Record that a stage's stored tables are fresh, and that those of later stages are not."""
    computed = session.manifest.state.setdefault("stages", {})
    for later in STAGES[STAGES.index(stage) :]:
        computed.pop(later.name, None)
    computed[stage.name] = {
        "inputs": _inputs(session, stage),
        "stale_at": stale_at and stale_at.isoformat(),
        "passed": [],
    }


def is_fresh(session: Session, stage: Stage) -> bool:
    last = session.manifest.state.get("stages", {}).get(stage.name)
    if not last or last["inputs"] != _inputs(session, stage):
        return False
    return not last["stale_at"] or session.now < datetime.fromisoformat(last["stale_at"])


def violations(session: Session, invariant: Invariant) -> int:
    """A pass is remembered until its stage is computed again."""
    refresh(session, next(stage for stage in STAGES if stage.name == invariant.stage))
    passed = session.manifest.state["stages"][invariant.stage]["passed"]
    if invariant.name in passed:
        return 0
    if not (count := invariant.violations(session)):
        passed.append(invariant.name)
    return count


@contextmanager
def working_tables(session: Session) -> Iterator[None]:
    """Drops the temporary tables and views made within, which frees their memory and uncovers the stored ones."""
    listing = """SELECT 'VIEW', view_name FROM duckdb_views() WHERE temporary AND NOT internal
        UNION ALL SELECT 'TABLE', table_name FROM duckdb_tables() WHERE temporary"""
    before = set(session.db.execute(listing).fetchall())
    yield
    for kind, name in set(session.db.execute(listing).fetchall()) - before:
        session.db.execute(f'DROP {kind} temp."{name}"')


def _inputs(session: Session, stage: Stage) -> str:
    """A digest of the code, the config, and the files that the stage reads and wrote."""
    feeds = ("graph", "publish") if stage is PUBLISH else ("graph",)
    names = [table.name for table in tables().values() if table.kind == "kept" and table.feeds in feeds] + stage.tables
    files = [session.folder.store / name / file for name in names for file in session.manifest.files.get(name, ())]
    if stage is PUBLISH:
        files.append(session.folder.graph)
    versions = [(path.name, (status := path.stat()).st_size, status.st_mtime_ns) for path in files if path.exists()]
    inputs = [_code_digest(), session.config.model_dump(mode="json", exclude={"policies"}), versions]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


@cache
def _code_digest() -> str:
    sources = sorted(path for path in Path(__file__).parent.rglob("*") if path.suffix in (".py", ".sql", ".toml"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
