"""Bringing a store of an earlier format up to this one, in the first session that writes to it."""

from collections.abc import Callable

from citegraph.core.database import parquet_scan
from citegraph.store.catalog import tables
from citegraph.store.manifest import FORMAT_VERSION
from citegraph.store.session import Session

_UNFINISHED = "unfinished_migration"


def migrate(session: Session) -> None:
    """It commits with the session, so a crash leaves the earlier format whole."""
    if session.manifest.format_version == FORMAT_VERSION:
        return
    for table in tables().values():
        if table.kind != "computed" and _stored_columns(session, table.name) not in (None, list(table.columns)):
            session.replace(table.name, f"FROM {table.name}")
    session.manifest.format_version = FORMAT_VERSION
    session.manifest.state[_UNFINISHED] = True


def finish_migration(session: Session, *steps: Callable[[Session], None]) -> None:
    """The steps that need a higher layer, such as the readers. Ingestion, which precedes any erasure, passes them."""
    if session.manifest.state.pop(_UNFINISHED, False):
        for step in steps:
            step(session)


def _stored_columns(session: Session, table: str) -> list[str] | None:
    paths = [session.folder.store / table / name for name in session.manifest.files.get(table, ())]
    return session.db.sql(f"FROM {parquet_scan(paths)}").columns if paths else None
