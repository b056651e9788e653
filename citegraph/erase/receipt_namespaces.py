"""Which namespaces an erasure touched. A receipt can't say, since a namespace may be named after a person."""

from collections import defaultdict
from typing import Any

from citegraph.store import Session

_TOUCHED = "SELECT DISTINCT namespace FROM stored_episodes JOIN affected USING (episode_id) WHERE receipt_id = ?"


def keys_touched(session: Session, receipt_id: str) -> list[str]:
    """Call it while the episodes in `affected` are still stored."""
    return sorted(map(session.key_of, session.column(_TOUCHED, [receipt_id])))


def store_namespaces(session: Session, drafts: list[dict[str, Any]]) -> None:
    """Nothing is kept of a namespace that is no more."""
    touched = [(draft["receipt_id"], key) for draft in drafts for key in draft.get("namespace_keys", ())]
    left = set(map(session.key_of, session.namespaces()))
    if gone := [key for _, key in touched if key not in left]:
        session.delete("receipt_namespaces", "namespace_key IN (SELECT unnest(?::VARCHAR[]))", [gone])
    session.append_rows(
        "receipt_namespaces", [{"receipt_id": id, "namespace_key": key} for id, key in touched if key in left]
    )


def namespaces_of_receipts(session: Session) -> dict[str, list[str]]:
    names, found = {session.key_of(each): each for each in session.namespaces()}, defaultdict(list)
    for receipt_id, key in session.db.execute("FROM receipt_namespaces").fetchall():
        if key in names:
            found[receipt_id].append(names[key])
    return dict(found)
