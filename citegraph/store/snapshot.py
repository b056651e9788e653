"""Reading the store as of its last commit, with no lock and no file written."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import duckdb

from citegraph.core.config import Config
from citegraph.core.database import Parameters, Row
from citegraph.core.errors import CitegraphError
from citegraph.store.catalog import tables
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import Manifest
from citegraph.store.session import Session
from citegraph.store.workspace import Workspace

Result = TypeVar("Result")

_ATTEMPTS = 5


class Snapshot(Session):
    """A session whose changes stay in memory."""

    def __init__(
        self,
        folder: DataFolder,
        manifest: Manifest,
        config: Config,
        now: datetime,
        workspace: Workspace | None = None,
        spill: Path | None = None,
    ) -> None:
        """The scratch folder belongs to the holder of the lock, so `spill` is another that erasure reaches, or none."""
        super().__init__(folder, manifest, config, now, True, workspace)
        self.spill = spill
        self.appended: dict[str, list[Row]] = {}
        self._has_changed = False

    def append(self, table: str, query: str, parameters: Parameters = None) -> int:
        self.db.execute(f"CREATE OR REPLACE TEMP TABLE appended AS {query}", parameters)
        self.appended.setdefault(table, []).extend(rows := self.rows("FROM appended"))
        self.replace(table, f"FROM {table} UNION ALL BY NAME FROM appended")
        return len(rows)

    def replace(self, table: str, query: str) -> int:
        self._has_changed = True
        rows = f"SELECT {tables()[table].typed_columns} FROM ({query})"
        count: int = self.value(f"CREATE OR REPLACE TABLE memory.main.held_{table} AS {rows}")
        self.db.execute(f"CREATE OR REPLACE VIEW memory.main.{table} AS FROM memory.main.held_{table}")
        return count

    def close(self) -> None:
        super().close()
        if self._has_changed:
            self.workspace.close()

    def delete(self, table: str, condition: str, parameters: Parameters = None) -> int:
        self.replace(table, f"FROM {table}")
        count: int = self.value(f"DELETE FROM main.held_{table} WHERE {condition}", parameters)
        return count


def read_snapshot(folder: DataFolder, config: Config, now: datetime, read: Callable[[Snapshot], Result]) -> Result:
    """A writer may remove a file while it is being read. Then `read` is called again, on the newer commit."""
    folder.require_store()
    for _ in range(_ATTEMPTS):
        manifest = Manifest.load(folder.manifest)
        try:
            return read(Snapshot(folder, manifest, config, now))
        except (duckdb.IOException, CitegraphError):
            if Manifest.load(folder.manifest).files == manifest.files:
                raise
    raise CitegraphError("The store kept changing while it was being read. Try again.")
