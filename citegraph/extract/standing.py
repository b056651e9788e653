"""Knowing, just before text is sent, whether its episodes still stand. Erasure doesn't wait for extraction."""

import threading
from collections.abc import Iterable
from datetime import datetime

from citegraph.store import Session, Store
from citegraph.store.manifest import Manifest


def episode_files(manifest: Manifest) -> list[str]:
    """Files are immutable, so while these are the same, so are the episodes that stand."""
    return [*manifest.files.get("stored_episodes", ()), *manifest.files.get("revisions", ())]


def still_standing(session: Session, episode_ids: Iterable[str], read_at: datetime | None = None) -> set[str]:
    """One that has been redacted since it was read stands no longer."""
    query = """SELECT episode_id FROM episodes
        WHERE episode_id IN (SELECT unnest(?::VARCHAR[])) AND (redacted_at > ?::TIMESTAMPTZ) IS NOT TRUE"""
    return set(session.column(query, [list(episode_ids), read_at]))


def redacted_contents(session: Session, episode_ids: Iterable[str]) -> dict[str, str]:
    query = """SELECT episode_id, content FROM stored_episodes
        WHERE redacted_at IS NOT NULL AND episode_id IN (SELECT unnest(?::VARCHAR[]))"""
    return dict(session.db.execute(query, [list(episode_ids)]).fetchall())


class Standing:
    """Safe to share between threads. It may open a session, so it is never used within one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._episode_ids: set[str] = set()
        self._files: list[str] | None = None
        self._checked_at = store.clock()

    def watch(self, episode_ids: Iterable[str], files: list[str]) -> None:
        """These episodes stood when the store had these `episode_files`."""
        with self._lock:
            self._files = files if files == self._files or not self._episode_ids else None
            self._episode_ids.update(episode_ids)

    def holds(self, episode_ids: Iterable[str], expires_at: float) -> bool:
        with self._lock:
            if episode_files(Manifest.load(self._store.folder.manifest)) != self._files:
                with self._store.session() as session:
                    self._episode_ids = still_standing(session, self._episode_ids, self._checked_at)
                    self._files, self._checked_at = episode_files(session.manifest), session.now
            return self._episode_ids.issuperset(episode_ids) and self._store.clock().timestamp() < expires_at
