"""Reading the store as of its last commit, with no lock and no file written."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

import duckdb

from citegraph.core.config import Config
from citegraph.core.database import Parameters
from citegraph.core.errors import CitegraphError
from citegraph.store.catalog import tables
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import Manifest
from citegraph.store.session import Session

Result = TypeVar("Result")

_ATTEMPTS = 5


class Snapshot(Session):
    """A session whose changes stay in memory."""

    def __init__(self, folder: DataFolder, manifest: Manifest, config: Config, now: datetime) -> None:
        super().__init__(folder, manifest, config, now, rehearsal=True)
        # The scratch folder belongs to the holder of the lock, and a spill file elsewhere would escape erasure.
        self.db.execute("SET temp_directory = ''; RESET memory_limit")

    def replace(self, table: str, query: str) -> int:
        rows = f"SELECT {tables()[table].typed_columns} FROM ({query})"
        count: int = self.value(f"CREATE OR REPLACE TABLE main.held_{table} AS {rows}")
        self.db.execute(f"CREATE OR REPLACE VIEW main.{table} AS FROM memory.main.held_{table}")
        return count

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
