"""The graph as it was known at a time: the real stages, run in memory on what had been ingested by then.

Only surviving episodes count and marks still apply, so looking back never brings back anything erased.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from citegraph.core.config import load_config
from citegraph.core.database import Connection
from citegraph.core.errors import NotFoundError
from citegraph.pipeline.in_memory import build_in_memory
from citegraph.query.reader import Reader
from citegraph.store.catalog import kept_tables
from citegraph.store.folder import DataFolder
from citegraph.store.snapshot import Snapshot, read_snapshot

# The rows of a kept table that came later, by how they are tied to their episodes.
_LATER = {
    "episode_id": "episode_id IN (FROM later_episodes)",
    "episode_ids": "EXISTS (FROM unnest(episode_ids) AS seen(episode_id) SEMI JOIN later_episodes USING (episode_id))",
    "record_id": "record_id NOT IN (SELECT record_id FROM known_episodes)",
}


class KnownReader(Reader):
    """The graph is built on first use, and again after each publish, with which every erasure ends."""

    def __init__(self, folder: DataFolder, known_at: datetime, *, searchable: bool) -> None:
        super().__init__(folder)
        self._known_at, self._searchable = known_at, searchable

    @contextmanager
    def cursor(self) -> Iterator[Connection]:
        try:
            with super().cursor() as db:
                yield db
        except NotFoundError as error:
            raise NotFoundError(f"As known at {self._known_at:%Y-%m-%d %H:%M %Z}: {error}") from None

    def _open(self) -> Connection:
        return read_snapshot(self.folder, load_config(self.folder.root), self._known_at, self._build)

    def _build(self, store: Snapshot) -> Connection:
        with store.working_tables():
            _forget_what_came_later(store)
        return build_in_memory(store, self._searchable)


def _forget_what_came_later(store: Snapshot) -> None:
    store.run(Path(__file__).with_name("known.sql"), known_at=store.now)
    store.delete("revisions", "changed_at > getvariable('known_at')")
    store.delete("stored_triples", "triple_id IN (SELECT triple_id FROM premature)")
    store.delete("extractions", "episode_id IN (SELECT episode_id FROM premature)")
    for table in kept_tables():
        if table.erased_by in _LATER and (table.feeds != "nothing" or table.published):
            store.delete(table.name, _LATER[table.erased_by])
