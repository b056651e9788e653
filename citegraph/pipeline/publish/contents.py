"""What every published graph has in it, on disk or in memory."""

import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from citegraph.core import database
from citegraph.core.database import Connection, literal
from citegraph.core.names import define_name_key
from citegraph.core.version import VERSION
from citegraph.store import Session
from citegraph.store.catalog import Table, published_tables, tables

# Small row groups make look-ups on a sort key quick. The old storage version lets older clients open the file.
FILE_OPTIONS = "STORAGE_VERSION 'v1.2.0', ROW_GROUP_SIZE 16384, RECOVERY_MODE no_wal_writes"
# Looking for repeats in these would take half the time of a publish, for a file that is a seventh smaller.
_VARIED_TEXT = re.compile(r"(\w+_)?id|quote|content|statement|key|name|subject|object")


def define_graph(db: Connection) -> None:
    """Gives the database `graph` every published table, with no rows, and the views."""
    db.execute("".join(f"CREATE TABLE graph.{table.name} ({_columns(table)});" for table in published_tables()))
    define_views(db, "graph")


def _columns(table: Table) -> str:
    return ", ".join(
        f'"{name}" {column.type}' + " USING COMPRESSION uncompressed" * bool(_VARIED_TEXT.fullmatch(name))
        for name, column in table.columns.items()
    )


@cache
def empty_file() -> bytes:
    """Declaring and describing the tables takes longer than filling small ones, so a process does it once."""
    described = {table.name: table for table in published_tables()}
    comments = [f"COMMENT ON TABLE graph.{name} IS {literal(table.description)};" for name, table in described.items()]
    comments += [
        f'COMMENT ON COLUMN graph.{name}."{key}" IS {literal(column.comment)};'
        for name, table in (described | {"current_facts": tables()["facts"]}).items()
        for key, column in table.columns.items()
    ]
    with TemporaryDirectory() as folder, database.connect() as db:
        db.execute(f"ATTACH {literal(path := Path(folder, 'graph.duckdb'))} AS graph ({FILE_OPTIONS})")
        define_graph(db)
        db.execute(f"BEGIN; {''.join(comments)} COMMIT; CHECKPOINT graph; DETACH graph")
        return path.read_bytes()


def prepare(session: Session) -> None:
    """Leaves in the session what the published tables' queries need."""
    define_name_key(session.db)
    session.db.execute(f"CREATE OR REPLACE MACRO has_vectors() AS {session.config.search.vectors}")
    session.db.execute(
        """CREATE OR REPLACE TABLE memory.main.build_info AS
        SELECT session_time() AS published_at, ? AS previous_published_at, ? AS citegraph_version, ? AS format_version,
            (SELECT count(*) FROM episodes) AS episodes,
            (SELECT count(*) FROM entities WHERE type <> 'Value') AS entities,
            (SELECT count(*) FROM facts) AS facts, ?::VARCHAR[] AS episode_files""",
        [
            session.manifest.state.get("published_at"),
            VERSION,
            session.manifest.format_version,
            list(session.manifest.files.get("stored_episodes", ())),
        ],
    )


def define_views(db: Connection, name: str) -> None:
    """On a connection of their own, which has no temporary table to hide one of the graph's."""
    with db.cursor() as own:
        own.execute(f"USE {name}")
        define_name_key(own)
        database.run_script(own, Path(__file__).with_name("views.sql"))
