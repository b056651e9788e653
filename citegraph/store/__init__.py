"""The data folder: immutable Parquet files, named by a manifest, changed under one lock."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from filelock import FileLock

from citegraph.config import Config, load_config
from citegraph.dates import utc_now
from citegraph.errors import CitegraphError
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import Manifest
from citegraph.store.session import Session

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

    @contextmanager
    def session(self, *, rehearsal: bool = False) -> Iterator[Session]:
        """Take the lock and open the tables. A clean exit commits; an exception or a crash changes nothing.

        Sessions don't nest, and no model is called inside one. What was read in an earlier session may have been
        erased since, so join it to the episodes again before it is written. A rehearsal is never committed.
        """
        self.folder.create()
        with FileLock(self.folder.lock):
            session = Session(self.folder, self._manifest(), self.config, self.clock())
            try:
                yield session
                if not rehearsal:
                    session.commit()
            finally:
                session.close()
                self._sweep()

    def _manifest(self) -> Manifest:
        if not self.folder.manifest.exists():
            if any(self.folder.store.glob("*/*.parquet")):
                raise CitegraphError(f"{self.folder.manifest} is missing. Restore the store from a backup.")
            self.folder.scratch.mkdir(exist_ok=True)
            Manifest().save(self.folder.manifest, self.folder.scratch)
        return self._sweep()

    def _sweep(self) -> Manifest:
        """Remove whatever the manifest doesn't name: replaced files, and the leavings of a crash."""
        manifest = Manifest.load(self.folder.manifest)
        if self.folder.scratch.exists():
            shutil.rmtree(self.folder.scratch)
        self.folder.scratch.mkdir()
        for path in self.folder.store.glob("*/*.parquet"):
            if path.parent != self.folder.originals and path.name not in manifest.files.get(path.parent.name, ()):
                path.unlink()
        return manifest
