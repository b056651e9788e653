"""The data folder: immutable Parquet files, named by a manifest, changed under one lock."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from citegraph.core.config import Config, load_config
from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import Manifest
from citegraph.store.migration import migrate
from citegraph.store.session import Session
from citegraph.store.snapshot import Snapshot
from citegraph.store.workspace import Workspace

__all__ = ["DataFolder", "Session", "Store"]


class Store:
    """A data folder with its config, read once so that a whole run sees the same one."""

    def __init__(
        self,
        data_dir: str | os.PathLike[str] | None = None,
        config: Config | None = None,
        clock: Callable[[], datetime] = utc_now,
    ) -> None:
        self.folder = DataFolder.locate(data_dir)
        self.config = config or load_config(self.folder.root)
        self.clock = clock
        self._idle: list[Workspace] = []

    @contextmanager
    def session(self, *, rehearsal: bool = False, wait: bool = True) -> Iterator[Session]:
        """Take the lock and open the tables. A clean exit commits; an exception or a crash changes nothing.

        Sessions don't nest, and no model is called inside one. What was read in an earlier session may have been
        erased since, so join it to the episodes again before it is written. A rehearsal is never committed.
        Without `wait`, a lock that stays taken for five seconds raises `filelock.Timeout`.
        """
        self.folder.create()
        with FileLock(self.folder.lock, timeout=-1 if wait else 5):
            workspace = self._borrow()
            session = Session(self.folder, self._manifest(), self.config, self.clock(), rehearsal, workspace)
            self._tidy(session)
            try:
                with self._lending(session):
                    migrate(session)
                    yield session
                    session.commit()
            finally:
                self._tidy(session)

    @contextmanager
    def snapshot(self, manifest: Manifest, now: datetime, spill: Path) -> Iterator[Snapshot]:
        """The tables as a session left them, without the lock. Another writer may remove their files meanwhile."""
        with self._lending(snapshot := Snapshot(self.folder, manifest, self.config, now, self._borrow(), spill)):
            yield snapshot

    def _borrow(self) -> Workspace:
        try:
            return self._idle.pop()
        except IndexError:
            return Workspace(self.folder, self.config)

    @contextmanager
    def _lending(self, session: Session) -> Iterator[None]:
        try:
            yield
            session.close()
        except BaseException:
            session.workspace.close()
            raise
        self._idle.append(session.workspace)

    def _manifest(self) -> Manifest:
        if not self.folder.manifest.exists():
            if any(self.folder.store.glob("*/*.parquet")):
                raise CitegraphError(f"{self.folder.manifest} is missing. Restore the store from a backup.")
            self.folder.scratch.mkdir(exist_ok=True)
            Manifest().save(self.folder.manifest, self.folder.scratch)
        return Manifest.load(self.folder.manifest)

    def _tidy(self, session: Session) -> None:
        if self.folder.scratch.exists():
            shutil.rmtree(self.folder.scratch)
        self.folder.scratch.mkdir()
        session.sweep()
