"""`store/recent.duckdb`: the namespaces that have been published since `graph.duckdb` was written.

Its schema `own` has their rows. Its views put those over the rest of `graph.duckdb`, which a reader attaches as
`published`, so that it reads like any graph.
"""

from pathlib import Path

from citegraph.core import database
from citegraph.core.database import literal
from citegraph.pipeline.layers import RECENT, Layer, define_derived, open_layers
from citegraph.pipeline.publish.contents import define_views, prepare
from citegraph.pipeline.stages import STAGES
from citegraph.store import Session
from citegraph.store.catalog import OWNERS, Table, published_tables
from citegraph.store.files import move_into_place

# All else in it describes graph.duckdb.
_BUILD_INFO = """CREATE VIEW build_info AS SELECT * REPLACE (
    (SELECT count(*) FROM episodes) AS episodes, (SELECT count(*) FROM entities WHERE type <> 'Value') AS entities,
    (SELECT count(*) FROM facts) AS facts
) FROM published.build_info"""


def write_recent(session: Session, namespaces: list[str]) -> None:
    """The namespaces must have been computed. Those that the last file held are carried over as they were."""
    freshness, aside, db = session.manifest.freshness, session.folder.scratch / "recent.duckdb", session.db
    keys, wanted = set(map(session.key_of, namespaces)), [t for t in published_tables() if t.name != "build_info"]
    define_derived(session, [table for stage in STAGES for table in stage.writes], namespaces)
    db.execute(
        f"""ATTACH IF NOT EXISTS {literal(session.folder.graph)} AS published (READ_ONLY);
        ATTACH {literal(aside)} AS next (RECOVERY_MODE no_wal_writes, BLOCK_SIZE 16384); CREATE SCHEMA next.own;
        SET force_compression = 'uncompressed'"""
    )
    with session.within(namespaces):
        prepare(session)
        db.execute("".join(f"CREATE TABLE next.own.{table.name} AS {table.published_rows};" for table in wanted))
    if set(freshness.recent) - keys:
        _carry_over(session, wanted, namespaces)
    _lay_over_the_graph(db, wanted)
    db.execute("CHECKPOINT next; DETACH next; DETACH DATABASE IF EXISTS recent; RESET force_compression")
    _put_in_place(session, aside)
    freshness.note_published(keys)
    freshness.published, freshness.recent = session.folder.published_versions(), sorted({*freshness.recent, *keys})
    session.commit()


def _carry_over(session: Session, wanted: list[Table], replaced: list[str]) -> None:
    session.db.execute(f"ATTACH IF NOT EXISTS {literal(session.folder.recent)} AS recent (READ_ONLY)")
    held = session.column(f"SELECT namespace FROM {RECENT}.namespaces")
    kept = [namespace for namespace in held if namespace not in replaced]
    layer = Layer(RECENT, kept, len(held) - len(kept))
    open_layers(session, [layer])
    inserts = (f"INSERT INTO next.own.{t.name} {layer.rows(session, t)};" for t in wanted if t.namespace_link)
    session.db.execute("".join(inserts))


def _lay_over_the_graph(db: database.Connection, wanted: list[Table]) -> None:
    replaced = " UNION ALL ".join(
        f"SELECT {key} AS id FROM published.{owner} SEMI JOIN own.namespaces USING (namespace)"
        for owner, key in set(OWNERS.values())
    )
    statements = ["USE next", f"CREATE TABLE own.replaced AS {replaced}"]
    for table in wanted:
        rows = f"FROM own.{table.name}"
        if table.namespace_link == "namespace":
            rows += f" UNION ALL FROM published.{table.name} ANTI JOIN own.namespaces AS n USING (namespace)"
        elif link := table.namespace_link:
            rows += f" UNION ALL FROM published.{table.name} AS old ANTI JOIN own.replaced ON replaced.id = old.{link}"
        statements.append(f"CREATE VIEW {table.name} AS {rows}")
    with db.cursor() as own:
        own.execute(";".join([*statements, _BUILD_INFO]))
    define_views(db, "next")


def _put_in_place(session: Session, aside: Path) -> None:
    aside.chmod(0o400)
    move_into_place(aside, session.folder.recent)
