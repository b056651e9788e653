"""Read access to the published graph that follows each publish."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from citegraph.core import database
from citegraph.core.config import load_config
from citegraph.core.database import Connection, literal
from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import FORMAT_VERSION, Manifest
from citegraph.store.snapshot import read_snapshot


class Reader:
    """Safe to share between threads. It takes no lock on the store, and never waits for a build."""

    def __init__(self, folder: DataFolder) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._db: Connection | None = None
        self._version: object = None

    @contextmanager
    def cursor(self) -> Iterator[Connection]:
        """The latest graph. Every query on one cursor sees the same publish."""
        with self._lock:
            cursor = self._latest().cursor()
        with cursor:
            cursor.execute("USE graph")
            yield cursor

    def close(self) -> None:
        with self._lock:
            self._db = self._version = None

    def _latest(self) -> Connection:
        # A publish changes two files, so they are opened until neither has changed meanwhile.
        while (version := self.folder.published_versions()) != self._version:
            # The old connection is not closed, only let go, since that would end the queries of other threads.
            self._db = self._version = None
            try:
                self._db, self._version = self._open() if version[0] else self._nothing_yet(), version
            except duckdb.Error:
                if version == self.folder.published_versions():
                    raise
        assert self._db is not None
        return self._db

    def _nothing_yet(self) -> Connection:
        if self.folder.manifest.exists() and Manifest.load(self.folder.manifest).rows("stored_episodes"):
            raise CitegraphError(f"There is no graph in {self.folder.root}. Run `citegraph build`, or pass --data.")
        from citegraph.pipeline.in_memory import empty_graph

        return empty_graph()

    def _open(self) -> Connection:
        # Connecting to the path would return DuckDB's cached copy of the old file.
        db = database.connect()
        if self.folder.recent.exists():
            db.execute(f"ATTACH {literal(self.folder.graph)} AS published (READ_ONLY)")
            return db.execute(f"ATTACH {literal(self.folder.recent)} AS graph (READ_ONLY)")
        db.execute(f"ATTACH {literal(self.folder.graph)} AS graph (READ_ONLY)")
        if database.value(db, "SELECT format_version FROM graph.build_info") >= FORMAT_VERSION:
            return db
        # An earlier version published it, and it lacks what today's reads need. This lasts until the next build.
        from citegraph.pipeline.in_memory import build_in_memory

        return read_snapshot(self.folder, load_config(self.folder.root), utc_now(), build_in_memory)
