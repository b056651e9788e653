"""Carrying erasures and legal holds over to a restored backup. The file shows only digests, opaque ids and times."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

import duckdb
from cryptography.fernet import Fernet, InvalidToken

from citegraph.core.errors import CitegraphError
from citegraph.core.login import login_name
from citegraph.erase.holds import REPLAYED_UNTIL
from citegraph.erase.loose_files import cuts_by_digest
from citegraph.store import Session, Store
from citegraph.store.catalog import tables
from citegraph.store.files import write_atomically

# Marks travel too: a withdrawal that came and went after the backup must still hold its consent down.
_IN_EVERY_EXPORT = ("tombstones", "marks", "decided_mentions")
_CARRIED = (*_IN_EVERY_EXPORT, "redactions")
# These hold names and references, so only the store's own key opens them. Each is given with its id.
_ENCRYPTED = {"holds": "hold_id", "deferred": "request_id"}
_ORDERED = """
    SELECT 'replay-' || retracted AS request_id, if(retracted, 'retraction', 'replay') AS kind, $operator AS operator,
        'replay' AS reference, session_time() AS requested_at, episode_id,
        if(kind = 'file', digest, NULL) AS file_digest
    FROM tombstones LEFT JOIN stored_episodes ON digest = if(kind = 'record', record_id, episode_id)
    WHERE episode_id IS NOT NULL OR (kind = 'file' AND digest IN (SELECT unnest($files::VARCHAR[])))"""


def export_tombstones(store: Store, target: Path) -> int:
    """A failure leaves the last export whole."""
    store.folder.require_store()
    with store.session() as session:
        carried = {table: session.rows(f"FROM {table}") for table in _CARRIED}
        private = _as_json({table: session.rows(f"FROM {table}") for table in _ENCRYPTED})
        heading = {"store": _store_id(session), "exported_at": session.now.isoformat()}
        content = _as_json({**heading, **carried, "encrypted": _cipher(session).encrypt(private).decode()})
        write_atomically(target, content, target.parent)
    return len(carried["tombstones"])


def replay_tombstones(store: Store, source: Path, operator: str | None = None) -> int:
    """Restores the holds, and orders every erasure and cut again. Returns how many tombstones were new."""
    store.folder.require_store()
    with store.session() as session:
        try:
            carried = _read(session, source)
            added = {table: _add_missing(session, table, carried.get(table, [])) for table in (*_CARRIED, *_ENCRYPTED)}
        except (ValueError, KeyError, TypeError, InvalidToken, duckdb.InvalidInputException):
            raise CitegraphError(f"{source} is damaged, or was not written by `citegraph tombstones export`.") from None
        for table, key in _ENCRYPTED.items():
            session.delete(table, f"{key} IN (SELECT digest FROM tombstones WHERE kind = 'lifted')")
        # An export of 0.1.0 has no date of its own.
        until = carried.get("exported_at") or session.value("SELECT max(erased_at)::VARCHAR FROM tombstones")
        session.manifest.state[REPLAYED_UNTIL] = until
        _order_erasure(session, operator)
    return added["tombstones"]


def _order_erasure(session: Session, operator: str | None) -> None:
    digests = set(session.column("SELECT digest FROM tombstones WHERE kind = 'file'"))
    files = [cut.digest for cut in cuts_by_digest(session, digests)]
    session.delete("deferred", "starts_with(request_id, 'replay-')")
    ordered = f"FROM ({_ORDERED} UNION ALL BY NAME {tables()['deferred'].no_rows})"
    session.append("deferred", ordered, {"operator": operator or login_name(), "files": files})


def _read(session: Session, source: Path) -> dict[str, Any]:
    carried = json.loads(source.read_bytes())
    if carried["store"] != _store_id(session):
        raise CitegraphError(f"{source} comes from another store, whose digests mean nothing in this one.")
    if not all(isinstance(carried[table], list) for table in _IN_EVERY_EXPORT):
        raise ValueError
    return dict(
        carried | (json.loads(_cipher(session).decrypt(carried["encrypted"])) if "encrypted" in carried else {})
    )


def _add_missing(session: Session, table: str, rows: list[object]) -> int:
    columns = json.dumps([{name: column.type for name, column in tables()[table].columns.items()}])
    carried = "SELECT row.* FROM (SELECT unnest(from_json(?, ?)) AS row)"
    return session.append(table, f"{carried} EXCEPT FROM {table}", [json.dumps(rows), columns])


def _as_json(value: object) -> bytes:
    return json.dumps(value, default=str).encode()


def _cipher(session: Session) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(b"export" + session.manifest.key.encode()).digest()))


def _store_id(session: Session) -> str:
    return hashlib.sha256(session.manifest.key.encode()).hexdigest()[:16]
