"""What a whole build makes of a store, to compare with what was computed a piece at a time."""

from collections import Counter

from citegraph.core import database
from citegraph.core.dates import utc_now
from citegraph.pipeline.in_memory import build_in_memory
from citegraph.store.catalog import published_tables
from citegraph.store.snapshot import read_snapshot


def contents(run):
    """`run` takes a query. Of `build_info`, only the counts follow from the store."""
    queries = {table.name: f"FROM {table.name}" for table in published_tables()}
    queries["build_info"] = "SELECT episodes, entities, facts FROM build_info"
    return {name: Counter(map(repr, run(query))) for name, query in queries.items()}


def of_a_whole_build(clinic):
    store = clinic.store
    db = read_snapshot(store.folder, store.config, utc_now(), build_in_memory).cursor().execute("USE graph")
    return contents(lambda query: database.rows(db, query))


def in_the_file(clinic):
    with database.connect() as db:
        db.execute(f"ATTACH {database.literal(clinic.data / 'graph.duckdb')} AS graph (READ_ONLY); USE graph")
        return contents(lambda query: database.rows(db, query))


def differences(found, expected):
    return {name: (found[name] - rows, rows - found[name]) for name, rows in expected.items() if found[name] != rows}
