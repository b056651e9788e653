"""Bringing a store of an earlier format up to this one, in the first session that writes to it."""

from collections.abc import Callable

from citegraph.core.database import parquet_scan
from citegraph.store.catalog import kept_tables
from citegraph.store.manifest import FORMAT_VERSION
from citegraph.store.session import Session

UNDECLARED_IN_DAGSTER = "undeclared_sources_in_dagster"
_UNFINISHED = "unfinished_migration"


def migrate(session: Session) -> None:
    """It commits with the session, so a crash leaves the earlier format whole."""
    # Format 1 kept the derived tables as Parquet too.
    for name in session.manifest.files.keys() - {table.name for table in kept_tables()}:
        del session.manifest.files[name]
    if session.manifest.format_version == FORMAT_VERSION:
        return
    for table in kept_tables():
        if table.name == "stored_episodes":
            _migrate_episodes(session)
        elif _stored_columns(session, table.name) not in (None, list(table.columns)):
            session.replace(table.name, f"FROM {table.name}")
    session.manifest.format_version = FORMAT_VERSION
    session.manifest.state[_UNFINISHED] = True
    session.manifest.state.pop("stages", None)


def finish_migration(session: Session, *steps: Callable[[Session], None]) -> None:
    """The steps that need a higher layer, such as the readers. Ingestion, which precedes any erasure, passes them."""
    if session.manifest.state.pop(_UNFINISHED, False):
        for step in steps:
            step(session)


def _migrate_episodes(session: Session) -> None:
    """Format 1 named a partition after any inbox folder, and told Dagster of it."""
    is_undeclared = """split_part(partition, '/', 1) NOT IN (
        SELECT partition_name(source) FROM sources UNION ALL SELECT 'default'
    )"""
    if session.value(f"SELECT EXISTS (FROM stored_episodes WHERE {is_undeclared})"):
        session.manifest.state[UNDECLARED_IN_DAGSTER] = True
    partition = f"if({is_undeclared}, 'default/' || split_part(partition, '/', 2), partition)"
    episodes = f"SELECT * REPLACE ({partition} AS partition) FROM with_keyed_threads(stored_episodes)"
    session.replace("stored_episodes", episodes)


def _stored_columns(session: Session, table: str) -> list[str] | None:
    paths = [session.folder.store / table / name for name in session.manifest.files.get(table, ())]
    return session.db.sql(f"FROM {parquet_scan(paths)}").columns if paths else None
