"""Bringing a store of an earlier format up to this one, in the first session that writes to it."""

from citegraph.core.database import parquet_scan
from citegraph.store.catalog import tables
from citegraph.store.manifest import FORMAT_VERSION
from citegraph.store.session import Session


def migrate(session: Session) -> None:
    """It commits with the session, so a crash leaves the earlier format whole."""
    if session.manifest.format_version == FORMAT_VERSION:
        return
    for table in tables().values():
        if table.kind != "computed" and _stored_columns(session, table.name) not in (None, list(table.columns)):
            session.replace(table.name, f"FROM {table.name}")
    session.manifest.format_version = FORMAT_VERSION


def _stored_columns(session: Session, table: str) -> list[str] | None:
    paths = [session.folder.store / table / name for name in session.manifest.files.get(table, ())]
    return session.db.sql(f"FROM {parquet_scan(paths)}").columns if paths else None
