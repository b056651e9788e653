"""Where things are in a data folder."""

import os
import stat
from pathlib import Path
from typing import Self

from citegraph.core.errors import CitegraphError


class DataFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.inbox = root / "inbox"
        self.rejected = root / "rejected"
        self.requests = root / "requests"
        self.dagster = root / "dagster"
        self.graph = root / "graph.duckdb"
        self.store = root / "store"
        self.manifest = self.store / "manifest.json"
        self.lock = self.store / "lock"
        self.originals = self.store / "originals"
        self.recent = self.store / "recent.duckdb"
        """What has been published since `graph.duckdb` was written."""
        self.shards = self.store / "shards"
        self.scratch = self.store / "scratch"
        """Spill files and half-written files. Only the holder of the lock uses it, and it is emptied around that."""

    @classmethod
    def locate(cls, given: str | os.PathLike[str] | None = None) -> Self:
        return cls(Path(given or os.environ.get("CITEGRAPH_DATA") or "data").expanduser().resolve())

    def create(self) -> None:
        """Make what is missing. A folder that gets its first store becomes owner-only."""
        if self.root.exists() and not self.root.is_dir():
            raise CitegraphError(f"The data folder {self.root} is a file.")
        if not self.store.exists():
            self.root.mkdir(parents=True, exist_ok=True)
            if self.root.stat().st_mode & stat.S_ISVTX:
                raise CitegraphError(f"{self.root} is shared with other users. Name a folder of its own for the data.")
            self.root.chmod(0o700)
        for folder in (self.store, self.originals, self.inbox, self.rejected, self.requests, self.dagster):
            folder.mkdir(exist_ok=True)

    def published_versions(self) -> list[list[int] | None]:
        """Changes whenever either published file does."""
        return [_version(self.graph), _version(self.recent)]

    def require_store(self) -> None:
        if not self.manifest.exists():
            raise CitegraphError(f"There is no store in {self.root}. Run `citegraph build`, or name a folder: --data.")


def _version(path: Path) -> list[int] | None:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return [status.st_size, status.st_mtime_ns]
