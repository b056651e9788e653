"""Writing `graph.duckdb`: built fresh beside the store, then renamed into place, so no reader sees half of it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from citegraph.core.database import literal
from citegraph.core.names import define_name_key
from citegraph.core.version import VERSION
from citegraph.store import Session
from citegraph.store.catalog import Table, tables
from citegraph.store.files import move_into_place

_HERE = Path(__file__).parent
# Small row groups make look-ups on a sort key quick. The old storage version lets older clients open the file.
_FILE_OPTIONS = "STORAGE_VERSION 'v1.2.0', ROW_GROUP_SIZE 16384"


def publish(session: Session) -> None:
    """The derived tables must be fresh. A failure leaves the last file in place."""
    from citegraph.index.build import build_index

    define_name_key(session.db)
    build_index(session)
    describe_build(session)
    with _next_graph(session):
        for table in tables().values():
            if table.published:
                _copy(session, table)
        session.db.execute("USE graph")
        define_name_key(session.db)
        session.run(_HERE / "views.sql")
        _comment_on_columns(session, "current_facts", tables()["facts"])
    session.manifest.state["published_at"] = session.now.isoformat()


def amend(session: Session, table: str) -> None:
    """Bring one table of the published file up to date. Replaced rows linger in it, so they must hold no text."""
    with _next_graph(session, start_from=session.folder.graph):
        session.db.execute(f"DROP TABLE graph.{table}")
        _copy(session, tables()[table])


@contextmanager
def _next_graph(session: Session, start_from: Path | None = None) -> Iterator[None]:
    aside = session.folder.scratch / "graph.duckdb"
    if start_from:
        shutil.copyfile(start_from, aside)
    # These two would add a quarter to the time of a publish, for a file that is a quarter smaller.
    session.db.execute("SET disabled_compression_methods = 'fsst,zstd'")
    session.db.execute(f"ATTACH {literal(aside)} AS graph ({_FILE_OPTIONS})")
    yield
    session.db.execute("USE memory; CHECKPOINT graph; DETACH graph")
    # Read-only, so that a client can't open it for writing and lock the others out. A log that a superuser's
    # client left behind would be replayed into the new file.
    aside.chmod(0o400)
    session.folder.graph.with_suffix(".duckdb.wal").unlink(missing_ok=True)
    move_into_place(aside, session.folder.graph)


def _copy(session: Session, table: Table) -> None:
    order = f"ORDER BY {table.sort}" if table.sort else ""
    session.db.execute(f"CREATE TABLE graph.{table.name} AS {table.published_rows} {order}")
    session.db.execute(f"COMMENT ON TABLE graph.{table.name} IS {literal(table.description)}")
    _comment_on_columns(session, table.name, table)


def _comment_on_columns(session: Session, name: str, table: Table) -> None:
    comments = [f'COMMENT ON COLUMN graph.{name}."{key}" IS {literal(c.comment)};' for key, c in table.columns.items()]
    session.db.execute(f"BEGIN; {''.join(comments)} COMMIT")


def describe_build(session: Session) -> None:
    """Leaves `build_info` in the session."""
    session.db.execute(
        """CREATE OR REPLACE TEMP TABLE build_info AS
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
