"""The real stages, run on a snapshot of the store with no file written."""

from citegraph.core import database
from citegraph.core.database import Connection
from citegraph.pipeline.layers import open_layers
from citegraph.pipeline.publish.contents import define_graph, define_views, prepare
from citegraph.pipeline.stages import INDEX, STAGES
from citegraph.store.catalog import published_tables
from citegraph.store.snapshot import Snapshot


def build_in_memory(store: Snapshot, searchable: bool = True) -> Connection:
    """Returns a connection whose database `graph` holds what `graph.duckdb` would."""
    open_layers(store, [])
    for stage in STAGES:
        if searchable or stage is not INDEX:
            stage.run(store, "derived")
    prepare(store)
    store.db.execute("ATTACH ':memory:' AS graph")
    for table in published_tables():
        if searchable or table.stage != INDEX.name:
            store.db.execute(f"CREATE TABLE graph.{table.name} AS {table.published_rows}")
    store.db.execute("RESET search_path; DETACH derived")
    define_views(store.db, "graph")
    return store.db


def empty_graph() -> Connection:
    db = database.connect()
    db.execute("ATTACH ':memory:' AS graph")
    define_graph(db)
    return db.execute("INSERT INTO graph.build_info (episodes, entities, facts, episode_files) VALUES (0, 0, 0, [])")
