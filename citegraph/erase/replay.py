"""Carrying erasures over to a restored backup. The file holds only keyed digests, opaque ids and times."""

import hashlib
import json
from pathlib import Path

from citegraph.core.errors import CitegraphError
from citegraph.core.login import login_name
from citegraph.store import Session, Store
from citegraph.store.catalog import tables

# Marks travel too: a withdrawal that came and went after the backup must still hold its consent down.
_CARRIED = ("tombstones", "marks", "decided_mentions")


def export_tombstones(store: Store, target: Path) -> int:
    store.folder.require_store()
    with store.session() as session:
        carried = {table: session.rows(f"FROM {table}") for table in _CARRIED}
        target.write_text(json.dumps({"store": _store_id(session), **carried}, default=str), "utf-8")
    return len(carried["tombstones"])


def replay_tombstones(store: Store, source: Path, operator: str | None = None) -> int:
    """Adds the tombstones, and orders the erasure of what they name. Returns how many were new."""
    store.folder.require_store()
    try:
        carried = json.loads(source.read_bytes())
        store_id, rows = carried["store"], {table: carried[table] for table in _CARRIED}
    except (ValueError, KeyError, TypeError):
        raise CitegraphError(f"{source} was not written by `citegraph tombstones export`.") from None
    with store.session() as session:
        if store_id != _store_id(session):
            raise CitegraphError(f"{source} comes from another store, whose digests mean nothing in this one.")
        added = {table: _add_missing(session, table, rows[table]) for table in _CARRIED}
        session.append(
            "deferred",
            """SELECT 'replay-' || retracted AS request_id, if(retracted, 'retraction', 'replay') AS kind,
                $1 AS operator, 'replay' AS reference, session_time() AS requested_at,
                episode_id, if(episode_id IS NULL, digest, NULL) AS file_digest
            FROM tombstones LEFT JOIN stored_episodes ON digest = if(kind = 'record', record_id, episode_id)
            WHERE episode_id IS NOT NULL OR kind = 'file'""",
            [operator or login_name()],
        )
    return added["tombstones"]


def _add_missing(session: Session, table: str, rows: list[object]) -> int:
    columns = json.dumps([{name: column.type for name, column in tables()[table].columns.items()}])
    carried = "SELECT row.* FROM (SELECT unnest(from_json(?, ?)) AS row)"
    return session.append(table, f"{carried} EXCEPT FROM {table}", [json.dumps(rows), columns])


def _store_id(session: Session) -> str:
    return hashlib.sha256(session.manifest.key.encode()).hexdigest()[:16]
