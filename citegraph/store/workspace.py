"""An in-memory database with a view for each kept table."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

import duckdb

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.database import Connection, literal
from citegraph.core.errors import CitegraphError
from citegraph.store.catalog import kept_tables, tables
from citegraph.store.config_tables import define_config_tables
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import FORMAT_VERSION, Manifest

_LARGE_STORE, _REUSED_SHARE = 50_000, 0.3
_ATTACHED = "SELECT database_name FROM duckdb_databases() WHERE NOT internal AND database_name <> 'memory'"


class Workspace:
    """Defining the views takes longer than most sessions' work, so a store lends this to one session after another.

    Each gets a connection of its own, and so its own temporary tables and variables.
    """

    def __init__(self, folder: DataFolder, config: Config) -> None:
        self._folder, self._config = folder, config
        self._root: Connection | None = None
        self._shown: dict[str, object] = {}
        self._limit = ""
        self.sizes: tuple[list[str], dict[str, int]] = [], {}
        """Some files of episodes, and how many each namespace has in them."""

    def connect(self, manifest: Manifest, now: datetime, spill: Path | None) -> Connection:
        """Spill files hold data, so without a folder for them there are none, and no limit on memory."""
        is_new = not self._can_spill_to(spill)
        if self._root is None or is_new:
            self._root, self._shown = database.connect(spill), {}
        db = database.cursor(self._root)
        db.execute(
            f"""SET parquet_metadata_cache = true;
            CREATE OR REPLACE MACRO store_key() AS {literal(manifest.key)};
            CREATE OR REPLACE MACRO session_time() AS {literal(now.isoformat())}::TIMESTAMPTZ"""
        )
        # Setting a limit hands memory back to the system, so it is done only when the limit changes.
        limit = f"SET memory_limit = '{self._config.memory_gb}GB'" if spill else "RESET memory_limit"
        if is_new or limit != self._limit:
            db.execute(limit)
            self._limit = limit
        if spill and manifest.rows("stored_episodes") > _LARGE_STORE:
            # Memory that is kept for reuse need not be had from the system again. A small machine refuses this.
            with suppress(duckdb.InvalidInputException):
                db.execute(f"SET block_allocator_memory = '{self._config.memory_gb * _REUSED_SHARE}GB'")
        if is_new:
            database.run_script(db, Path(__file__).with_name("roles.sql"))
        changed = {table.name for table in kept_tables() if self._point_view(db, manifest, table.name)}
        if is_new:
            define_config_tables(db, self._config)
            database.run_script(db, Path(__file__).with_name("views.sql"))
        self._define_standing(db, manifest, changed)
        return db

    def show(self, db: Connection, manifest: Manifest, table: str) -> None:
        """Point a table's view at the files that it now has."""
        if self._point_view(db, manifest, table):
            self._define_standing(db, manifest, {table})

    def release(self, db: Connection) -> None:
        db.close()
        if self._root is not None:
            for name in database.column(self._root, _ATTACHED):
                self._root.execute(f'DETACH "{name}"')

    def close(self) -> None:
        if self._root is not None:
            self._root.close()
        self._root, self.sizes = None, ([], {})

    def scan(self, table: str, names: list[str]) -> str:
        paths = [self._folder.store / table / name for name in names]
        if missing := [path for path in paths if not path.exists()]:
            raise CitegraphError(f"{missing[0]} is missing. Restore the store from a backup.")
        return database.parquet_scan(paths)

    def _can_spill_to(self, spill: Path | None) -> bool:
        """A database that has spilled can't change its folder."""
        try:
            return bool(self._root and self._root.execute(f"SET temp_directory = {literal(spill or '')}"))
        except duckdb.NotImplementedException:
            self.close()
            return False

    def _point_view(self, db: Connection, manifest: Manifest, table: str) -> bool:
        names, is_old = list(manifest.files.get(table, ())), manifest.format_version < FORMAT_VERSION
        if self._shown.get(table) == (names, is_old):
            return False
        query = f"FROM {self.scan(table, names)}" if names else tables()[table].no_rows
        if is_old:
            # The columns that have been added since are null, but for the one that follows from the others.
            query = f"SELECT {tables()[table].typed_columns} FROM ({query} UNION ALL BY NAME {tables()[table].no_rows})"
            if table == "stored_episodes":
                query = f"SELECT * REPLACE (role_of_speaker(tags, speaker, speaker_id) AS speaker_role) FROM ({query})"
        db.execute(f"CREATE OR REPLACE VIEW memory.main.{table} AS {query}")
        self._shown[table] = names, is_old
        return True

    def _define_standing(self, db: Connection, manifest: Manifest, changed: set[str]) -> None:
        """Nearly every query reads these two views and pays for planning them, so they have no join that is idle."""
        if changed.isdisjoint({"stored_episodes", "revisions", "rejected_claims"}):
            return
        standing = " ANTI JOIN superseded USING (episode_id)" if manifest.rows("revisions") else ""
        triples = f"FROM stored_triples{standing}"
        if manifest.rows("rejected_claims"):
            triples += " ANTI JOIN rejected_triples USING (triple_id)"
        if database.value(db, "SELECT bool_or(speaker_role <> 'user') FROM memory.main.stored_episodes"):
            triples += " ANTI JOIN programs_triples USING (triple_id)"
        db.execute(f"CREATE OR REPLACE VIEW memory.main.episodes AS FROM stored_episodes{standing}")
        db.execute(f"CREATE OR REPLACE VIEW memory.main.triples AS {triples}")
