"""The store's tables, open in DuckDB while the lock is held."""

import hashlib
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import deepcopy
from datetime import datetime
from pathlib import Path
from typing import Any

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.database import Parameters, Row, literal
from citegraph.store.catalog import kept_tables, tables
from citegraph.store.files import flush
from citegraph.store.folder import DataFolder
from citegraph.store.freshness import Freshness
from citegraph.store.manifest import Manifest
from citegraph.store.workspace import Workspace

# An erasure rewrites each file that it hits, so large writes are cut into several.
_PARQUET_OPTIONS = """FORMAT parquet, COMPRESSION lz4, DICTIONARY_SIZE_LIMIT 4096, FILE_SIZE_BYTES '4MB',
    ROW_GROUP_SIZE 16384, FILENAME_PATTERN '{uuid}', APPEND, RETURN_STATS"""
# Each file costs every later read a little, so many small ones are packed together.
_SMALL_FILE_BYTES = 1_000_000
_MOST_SMALL_FILES = 48
# For each way that a kept row is tied to episodes: a value of the row, and the column of its episode that has it.
_TIES = {
    "episode_id": ("episode_id", "episode_id"),
    "episode_ids": ("episode_ids[1]", "episode_id"),
    "record_id": ("record_id", "record_id"),
}
_TEMPORARY = """SELECT 'VIEW', view_name FROM duckdb_views() WHERE temporary AND NOT internal
    UNION ALL SELECT 'TABLE', table_name FROM duckdb_tables() WHERE temporary"""


class Session:
    """Each kept table is a view of its own name, and shows this session's changes at once.

    So are `episodes` and `triples` (what stands in the graph; see `views.sql`) and the config's tables (see
    `config_tables.py`). `pipeline.shards.refresh` adds the derived tables.
    """

    def __init__(
        self,
        folder: DataFolder,
        manifest: Manifest,
        config: Config,
        now: datetime,
        rehearsal: bool,
        workspace: Workspace | None = None,
    ) -> None:
        self.folder = folder
        self.manifest = manifest
        self.config = config
        self.now = now
        self.rehearsal = rehearsal
        self.spill: Path | None = folder.scratch
        self.workspace = workspace or Workspace(folder, config)
        self._committed = deepcopy(manifest)
        self._db: database.Connection | None = None

    @property
    def db(self) -> database.Connection:
        """Opened on first use, since a session that only looks at the manifest should cost nothing."""
        if self._db is None:
            self._db = self.workspace.connect(self.manifest, self.now, self.spill)
        return self._db

    def namespaces(self) -> dict[str, int]:
        """How many episodes each has stored."""
        if (files := list(self.manifest.files.get("stored_episodes", ()))) != self.workspace.sizes[0]:
            query = "SELECT namespace, count(*) FROM memory.main.stored_episodes GROUP BY 1 ORDER BY 1"
            self.workspace.sizes = files, dict(self.db.execute(query).fetchall())
        return self.workspace.sizes[1]

    def key_of(self, namespace: str) -> str:
        """A namespace may be named after a person, so this is what the manifest calls it."""
        return hashlib.sha256(f"{self.manifest.key}namespace{namespace}".encode()).hexdigest()[:16]

    @contextmanager
    def within(self, namespaces: Collection[str], *, often_read: Collection[str] = ()) -> Iterator[None]:
        """The tables that the graph is made from show only these namespaces. Store no episode or triple within."""
        if self.namespaces().keys() <= set(namespaces):
            yield
            return
        with self.working_tables():
            # Bound one by one, the names let DuckDB skip row groups. Supplied triples are stored again, as triples.
            own = f"FROM memory.main.stored_episodes WHERE namespace IN (NULL{', ?' * len(namespaces)})"
            self.db.execute(f"CREATE TEMP TABLE stored_episodes AS SELECT * EXCLUDE (supplied) {own}", [*namespaces])
            for table in kept_tables():
                is_shared = table.feeds != "stages" and not table.namespace_link
                if table.name != "stored_episodes" and not is_shared and self.manifest.rows(table.name):
                    value, column = _TIES[table.erased_by]
                    own = f"FROM memory.main.{table.name} WHERE {value} IN (SELECT {column} FROM temp.stored_episodes)"
                    kind = "TABLE" if table.name in often_read else "VIEW"
                    self.db.execute(f"CREATE TEMP {kind} {table.name} AS {own}")
            yield

    @contextmanager
    def working_tables(self) -> Iterator[None]:
        """Drops the temporary tables and views made within, which frees their memory and uncovers what they hid."""
        before = set(self.db.execute(_TEMPORARY).fetchall())
        yield
        if made := set(self.db.execute(_TEMPORARY).fetchall()) - before:
            self.db.execute("".join(f'DROP {kind} temp."{name}";' for kind, name in made))

    def run(self, script: Path, **variables: Any) -> int:
        """Run a file of SQL, which reads each variable as `getvariable('name')`.

        Returns how many rows its last statement wrote. Planning a step can take longer than running it, so callers
        leave out those that would have no input.
        """
        for name, bound in variables.items():
            self.db.execute(f"SET VARIABLE {name} = ?", [bound])
        return database.run_script(self.db, script)

    def rows(self, query: str, parameters: Parameters = None) -> list[Row]:
        return database.rows(self.db, query, parameters)

    def column(self, query: str, parameters: Parameters = None) -> list[Any]:
        return database.column(self.db, query, parameters)

    def value(self, query: str, parameters: Parameters = None) -> Any:
        return database.value(self.db, query, parameters)

    def load_rows(self, name: str, rows: list[Row], columns: dict[str, str]) -> None:
        """Make a temporary table of Python rows. `columns` maps names to DuckDB types; a missing key is null."""
        declared = ", ".join(f'"{column}" {kind}' for column, kind in columns.items())
        self.db.execute(f"CREATE OR REPLACE TEMP TABLE {name} ({declared})")
        if not rows:
            return
        import pyarrow

        schema = self.db.sql(f"FROM temp.{name}").to_arrow_table().schema
        self.db.register("python_rows", pyarrow.Table.from_pylist(rows, schema=schema))
        self.db.execute(f"INSERT INTO temp.{name} FROM python_rows")
        self.db.unregister("python_rows")

    def append(self, table: str, query: str, parameters: Parameters = None) -> int:
        """Add the rows of a query, whose columns are matched by name. Returns how many there were."""
        written = self._write(table, query, parameters)
        if written:
            self._touch(table, list(written))
            self._pack(table)
            self.workspace.show(self.db, self.manifest, table)
        return sum(written.values())

    def append_rows(self, table: str, rows: list[Row]) -> int:
        if not rows:
            return 0
        self.load_rows("appended_rows", rows, {name: column.type for name, column in tables()[table].columns.items()})
        return self.append(table, "FROM appended_rows")

    def replace(self, table: str, query: str) -> int:
        """Everything will be recomputed."""
        replaced = list(self.manifest.files.get(table, ()))
        written = self._write(table, query)
        self._forget(table, replaced)
        self.manifest.freshness = Freshness()
        return sum(written.values())

    def clear(self, table: str) -> None:
        self._forget(table, list(self.manifest.files.get(table, ())))

    def delete(self, table: str, condition: str, parameters: Parameters = None) -> int:
        """Drop the rows that meet an SQL condition, rewriting only the files that hold one."""
        names = list(self.manifest.files.get(table, ()))
        if not names:
            return 0
        before = self.manifest.rows(table)
        found = self.column(f"SELECT DISTINCT filename FROM {self._scan(table, names)} WHERE {condition}", parameters)
        hit = [Path(path).name for path in found]
        self._touch(table, hit, condition, parameters)
        for name in hit:
            self._write(table, f"FROM {self._scan(table, [name])} WHERE ({condition}) IS NOT TRUE", parameters)
        self._forget(table, hit)
        return before - self.manifest.rows(table)

    def commit(self) -> None:
        """Make the changes so far durable, all or none."""
        if not self.rehearsal and self.manifest != self._committed:
            self.manifest.save(self.folder.manifest, self.folder.scratch)
            self._committed = deepcopy(self.manifest)

    def unnamed_files(self) -> list[Path]:
        """Files and shards that the manifest on disk doesn't name: replaced ones, and the leavings of a crash."""
        named = Manifest.load(self.folder.manifest)
        found = (path for path in self.folder.store.glob("*/*.parquet") if path.parent != self.folder.originals)
        shards = [path for path in self.folder.shards.glob("*") if path.name not in named.freshness.shards]
        return [*shards, *(path for path in found if path.name not in named.files.get(path.parent.name, ()))]

    def sweep(self) -> None:
        """Remove those, with whatever this session has written and not committed."""
        for path in self.unnamed_files():
            if path.is_dir():
                # A step may still be writing there. Once the folder has moved, it can make no further file.
                shutil.rmtree(path.rename(self.folder.scratch / path.name))
            else:
                path.unlink()

    def close(self) -> None:
        if self._db is not None:
            self.workspace.release(self._db)
        self._db = None

    def _touch(self, table: str, names: list[str], condition: str = "true", parameters: Parameters = None) -> None:
        """The namespaces of these rows will be recomputed."""
        freshness = self.manifest.freshness
        if not names or tables()[table].feeds != "stages" or not (freshness.published or freshness.shards):
            return
        rows = f"FROM {self._scan(table, names)} WHERE {condition}"
        if table != "stored_episodes":
            value, column = _TIES[tables()[table].erased_by]
            rows = f"FROM stored_episodes WHERE {column} IN (SELECT {value} {rows})"
        freshness.touch({self.key_of(each) for each in self.column(f"SELECT DISTINCT namespace {rows}", parameters)})

    def _write(self, table: str, query: str, parameters: Parameters = None) -> dict[str, int]:
        folder = self.folder.store / table
        typed = f"SELECT {tables()[table].typed_columns} FROM ({query})"
        written = self.rows(f"COPY ({typed}) TO {literal(folder)} ({_PARQUET_OPTIONS})", parameters)
        counts = {Path(file["filename"]).name: file["count"] for file in written if file["count"]}
        if counts:
            for path in (*(folder / name for name in counts), folder):
                flush(path)
            self.manifest.files.setdefault(table, {}).update(counts)
        return counts

    def _pack(self, table: str) -> None:
        folder = self.folder.store / table
        small = [name for name in self.manifest.files[table] if (folder / name).stat().st_size < _SMALL_FILE_BYTES]
        if len(small) > _MOST_SMALL_FILES:
            self._write(table, f"FROM {self._scan(table, small)}")
            self._forget(table, small)

    def _forget(self, table: str, names: list[str]) -> None:
        for name in names:
            del self.manifest.files[table][name]
        if self._db is not None:
            self.workspace.show(self._db, self.manifest, table)

    def _scan(self, table: str, names: list[str]) -> str:
        return self.workspace.scan(table, names)
