"""Reading the derived tables. A namespace's rows lie in a shard, else `recent.duckdb`, else `graph.duckdb`."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from citegraph.core.database import literal
from citegraph.pipeline.stages import RESOLVE
from citegraph.store import Session
from citegraph.store.catalog import OWNERS, Table, tables

GRAPH, RECENT = "published.main", "recent.own"
WITH_DERIVED = "memory.main,derived.main"
"""The search path of a session that reads derived tables."""


@dataclass(frozen=True)
class Layer:
    name: str
    """`GRAPH`, `RECENT` or a shard's."""
    namespaces: list[str]
    """Those to be read from it."""
    others: int
    """How many more it may hold."""

    def rows(self, session: Session, table: Table) -> str:
        """A query. `open_layers` must have been given this layer."""
        rows, link = f"FROM {self._relation(session, table)}", table.namespace_link
        if not self.others:
            return rows
        wanted = f"(SELECT namespace FROM derived.placed WHERE layer = {literal(self.name)})"
        if link not in OWNERS:
            return f"{rows} SEMI JOIN {wanted} USING (namespace)"
        # Whichever is smaller is listed: the ids that are wanted, or those that are not.
        join, (owner, key) = "SEMI" if len(self.namespaces) < self.others else "ANTI", OWNERS[link]
        ids = f"SELECT {key} AS {link} FROM {self._relation(session, tables()[owner])}"
        return f"{rows} {join} JOIN ({ids} {join} JOIN {wanted} USING (namespace)) USING ({link})"

    def _relation(self, session: Session, table: Table) -> str:
        if self.name in (GRAPH, RECENT):
            return f"{self.name}.{table.name}" if table.published else f"({table.query})".format(published=self.name)
        files = session.manifest.freshness.shards[self.name].files
        return f"{_database_of(files[table.stage if table.kind == 'derived' else RESOLVE.name])}.{table.name}"


def define_derived(session: Session, wanted: Iterable[Table], namespaces: Collection[str] | None = None) -> None:
    """Makes a view of each table, in the database `derived`. Those namespaces must have been computed.

    The views go on showing the same rows, whatever the session then changes.
    """
    layers = _layers_of(session, session.namespaces() if namespaces is None else namespaces)
    open_layers(session, layers)
    queries = {t.name: " UNION ALL ".join(each.rows(session, t) for each in layers) or t.no_rows for t in wanted}
    session.db.execute("".join(f"CREATE VIEW derived.{name} AS {query};" for name, query in queries.items()))


def open_layers(session: Session, layers: list[Layer]) -> None:
    session.db.execute("RESET search_path; DETACH DATABASE IF EXISTS derived; ATTACH ':memory:' AS derived")
    session.db.execute(f"SET search_path = '{WITH_DERIVED}'")
    files: dict[str, Path] = {}
    for layer in layers:
        if shard := session.manifest.freshness.shards.get(layer.name):
            files |= {_database_of(file): session.folder.shards / layer.name / file for file in shard.files.values()}
        else:
            files[layer.name.partition(".")[0]] = session.folder.graph if layer.name == GRAPH else session.folder.recent
    for name, path in files.items():
        session.db.execute(f"ATTACH IF NOT EXISTS {literal(path)} AS {name} (READ_ONLY)")
    if placed := [(layer.name, namespace) for layer in layers if layer.others for namespace in layer.namespaces]:
        query = "CREATE TABLE derived.placed AS SELECT unnest(?) AS layer, unnest(?) AS namespace"
        session.db.execute(query, [list(column) for column in zip(*placed, strict=True)])


def _layers_of(session: Session, namespaces: Collection[str]) -> list[Layer]:
    freshness, found = session.manifest.freshness, defaultdict(list)
    places = dict.fromkeys(freshness.recent, RECENT)
    places |= {key: name for name, shard in freshness.shards.items() for key in shard.namespaces}
    for namespace in sorted(session.namespaces().keys() & set(namespaces)):
        found[places.get(session.key_of(namespace), GRAPH)].append(namespace)
    # The graph may also hold namespaces that are no more. Those are stale.
    held = {GRAPH: len({*map(session.key_of, session.namespaces()), *freshness.stale}), RECENT: len(freshness.recent)}
    held |= {name: shard.planned for name, shard in freshness.shards.items()}
    return [Layer(name, own, held[name] - len(own)) for name, own in found.items()]


def _database_of(file: str) -> str:
    return f"shard_{file.removesuffix('.duckdb')}"
