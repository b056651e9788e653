"""The store's tables, open in DuckDB while the lock is held."""

from copy import deepcopy
from datetime import datetime
from pathlib import Path
from typing import Any

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.database import Parameters, Row, literal
from citegraph.core.errors import CitegraphError
from citegraph.store.catalog import tables
from citegraph.store.config_tables import define_config_tables
from citegraph.store.files import flush
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import FORMAT_VERSION, Manifest

# An erasure rewrites each file that it hits, so large writes are cut into several.
_PARQUET_OPTIONS = """FORMAT parquet, COMPRESSION lz4, DICTIONARY_SIZE_LIMIT 4096, FILE_SIZE_BYTES '4MB',
    FILENAME_PATTERN '{uuid}', APPEND, RETURN_STATS"""
# Each file costs every later read a little, so many small ones are packed together.
_SMALL_FILE_BYTES = 1_000_000
_MOST_SMALL_FILES = 48


class Session:
    """Each kept or derived table is a view of its own name, and shows this session's changes at once.

    So are `episodes` and `triples` (what stands in the graph; see `views.sql`) and the config's tables (see
    `config_tables.py`). A temporary table of the same name hides a view: that is how a stage hands over its result.
    """

    def __init__(self, folder: DataFolder, manifest: Manifest, config: Config, now: datetime, rehearsal: bool) -> None:
        self.folder = folder
        self.manifest = manifest
        self.config = config
        self.now = now
        self.rehearsal = rehearsal
        self._committed = deepcopy(manifest)
        self._db: database.Connection | None = None

    @property
    def db(self) -> database.Connection:
        """Opened on first use, since a session that only looks at the manifest should cost nothing."""
        if self._db is None:
            self._db = database.connect(spill=self.folder.scratch)
            self._db.execute(f"SET parquet_metadata_cache = true; SET memory_limit = '{self.config.memory_gb}GB'")
            self._db.execute(f"CREATE MACRO store_key() AS {literal(self.manifest.key)}")
            self._db.execute(f"CREATE MACRO session_time() AS {literal(self.now.isoformat())}::TIMESTAMPTZ")
            self.run(Path(__file__).with_name("roles.sql"))
            for table in tables().values():
                if table.kind != "computed":
                    self._point_view(table.name)
            define_config_tables(self._db, self.config)
            self.run(Path(__file__).with_name("views.sql"))
            self._define_triples()
        return self._db

    def run(self, script: Path, **variables: Any) -> None:
        """Run a file of SQL, which reads each variable as `getvariable('name')`."""
        for name, bound in variables.items():
            self.db.execute(f"SET VARIABLE {name} = ?", [bound])
        self.db.execute(script.read_text("utf-8"))

    def rows(self, query: str, parameters: Parameters = None) -> list[Row]:
        return database.rows(self.db, query, parameters)

    def column(self, query: str, parameters: Parameters = None) -> list[Any]:
        return database.column(self.db, query, parameters)

    def value(self, query: str, parameters: Parameters = None) -> Any:
        return database.value(self.db, query, parameters)

    def load_rows(self, name: str, rows: list[Row], columns: dict[str, str]) -> None:
        """Make a temporary table of Python rows. `columns` maps names to DuckDB types; a missing key is null."""
        import pyarrow

        declared = ", ".join(f'"{column}" {kind}' for column, kind in columns.items())
        self.db.execute(f"CREATE OR REPLACE TEMP TABLE {name} ({declared})")
        schema = self.db.sql(f"FROM temp.{name}").to_arrow_table().schema
        self.db.register("python_rows", pyarrow.Table.from_pylist(rows, schema=schema))
        self.db.execute(f"INSERT INTO temp.{name} FROM python_rows")
        self.db.unregister("python_rows")

    def append(self, table: str, query: str, parameters: Parameters = None) -> int:
        """Add the rows of a query, whose columns are matched by name. Returns how many there were."""
        count = self._write(table, query, parameters)
        if count:
            self._pack(table)
            self._point_view(table)
            if table in ("stored_episodes", "rejected_claims"):
                self._define_triples()
        return count

    def append_rows(self, table: str, rows: list[Row]) -> int:
        if not rows:
            return 0
        self.load_rows("appended_rows", rows, {name: column.type for name, column in tables()[table].columns.items()})
        return self.append(table, "FROM appended_rows")

    def replace(self, table: str, query: str) -> int:
        replaced = list(self.manifest.files.get(table, ()))
        count = self._write(table, query)
        self._forget(table, replaced)
        return count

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
        """Parquet files that the manifest on disk doesn't name: replaced ones, and the leavings of a crash."""
        named = Manifest.load(self.folder.manifest).files
        found = (path for path in self.folder.store.glob("*/*.parquet") if path.parent != self.folder.originals)
        return [path for path in found if path.name not in named.get(path.parent.name, ())]

    def sweep(self) -> None:
        """Remove those files, with whatever this session has written and not committed."""
        for path in self.unnamed_files():
            path.unlink()

    def close(self) -> None:
        if self._db is not None:
            self._db.close()

    def _write(self, table: str, query: str, parameters: Parameters = None) -> int:
        folder = self.folder.store / table
        typed = f"SELECT {tables()[table].typed_columns} FROM ({query})"
        written = self.rows(f"COPY ({typed}) TO {literal(folder)} ({_PARQUET_OPTIONS})", parameters)
        counts = {Path(file["filename"]).name: file["count"] for file in written if file["count"]}
        if counts:
            for path in (*(folder / name for name in counts), folder):
                flush(path)
            self.manifest.files.setdefault(table, {}).update(counts)
        return sum(counts.values())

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
            self._point_view(table)

    def _scan(self, table: str, names: list[str]) -> str:
        paths = [self.folder.store / table / name for name in names]
        if missing := [path for path in paths if not path.exists()]:
            raise CitegraphError(f"{missing[0]} is missing. Restore the store from a backup.")
        return database.parquet_scan(paths)

    def _define_triples(self) -> None:
        """Nearly every query reads this view and pays for planning it, so it has only the joins that can take a row."""
        query = "FROM stored_triples ANTI JOIN superseded USING (episode_id)"
        if self.manifest.rows("rejected_claims"):
            query += " ANTI JOIN rejected_triples USING (triple_id)"
        if self.value("SELECT true FROM main.stored_episodes WHERE speaker_role <> 'user' LIMIT 1"):
            query += " ANTI JOIN programs_triples USING (triple_id)"
        self.db.execute(f"CREATE OR REPLACE VIEW main.triples AS {query}")

    def _point_view(self, table: str) -> None:
        names = list(self.manifest.files.get(table, ()))
        query = f"FROM {self._scan(table, names)}" if names else tables()[table].no_rows
        if self.manifest.format_version < FORMAT_VERSION:
            # The columns that have been added since are null, but for the one that follows from the others.
            query = f"SELECT {tables()[table].typed_columns} FROM ({query} UNION ALL BY NAME {tables()[table].no_rows})"
            if table == "stored_episodes":
                query = f"SELECT * REPLACE (role_of_speaker(tags, speaker, speaker_id) AS speaker_role) FROM ({query})"
        self.db.execute(f"CREATE OR REPLACE VIEW main.{table} AS {query}")
