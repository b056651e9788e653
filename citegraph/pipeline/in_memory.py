"""The real stages, run on a snapshot of the store with no file written."""

from pathlib import Path

from citegraph.core.database import Connection
from citegraph.core.names import define_name_key
from citegraph.pipeline.publish import describe_build
from citegraph.pipeline.stages import PUBLISH, STAGES, working_tables
from citegraph.store.catalog import tables
from citegraph.store.snapshot import Snapshot

_PUBLISH = Path(__file__).with_name("publish")


def build_in_memory(store: Snapshot, searchable: bool = True) -> Connection:
    """Returns a connection whose database `graph` holds what `graph.duckdb` would."""
    for stage in STAGES[: STAGES.index(PUBLISH)]:
        with working_tables(store):
            stage.compute(store)
            for table in stage.tables:
                store.replace(table, f"FROM {table}")
    with working_tables(store):
        _publish_in_memory(store, searchable)
    return store.db


def _publish_in_memory(store: Snapshot, searchable: bool) -> None:
    define_name_key(store.db)
    if searchable:
        from citegraph.index.build import build_index

        build_index(store)
    describe_build(store)
    store.db.execute("ATTACH ':memory:' AS graph")
    for table in tables().values():
        if table.published and (searchable or table.stage != "index"):
            store.db.execute(f"CREATE TABLE graph.{table.name} AS {table.published_rows}")
    with store.db.cursor() as graph:
        graph.execute("USE graph")
        define_name_key(graph)
        graph.execute((_PUBLISH / "views.sql").read_text("utf-8"))
