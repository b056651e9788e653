"""The graph at a glance: its namespaces, one namespace, and what surrounds an entity."""

from dataclasses import dataclass
from datetime import datetime

from citegraph.core import database
from citegraph.core.database import Connection, Row
from citegraph.query.facts import Fact, facts_by_id
from citegraph.query.lookup import among, find_namespace

_MOST_IN_SWITCHER = 12
_MOST_LISTED = 8
_MOST_NEIGHBOURS = 16

_COUNTS = """
    SELECT * FROM (
        SELECT count(*) AS episodes, count(*) FILTER (extraction <> 'done') AS unextracted
        FROM episodes WHERE namespace = $namespace
    ), (SELECT count(*) AS entities FROM entities WHERE namespace = $namespace AND type <> 'Value'), (
        SELECT count(*) AS facts, count(*) FILTER (status = 'disputed') AS disputed
        FROM statuses_at($at) WHERE namespace = $namespace
    )"""
_BUSIEST = f"""
    SELECT subject_id AS entity_id, subject AS name, count(*) AS facts FROM facts WHERE namespace = ?
    GROUP BY ALL ORDER BY facts DESC, name LIMIT {_MOST_LISTED}"""
_NEWEST = f"""
    SELECT fact_id FROM facts WHERE namespace = ?
    ORDER BY created_at DESC, valid_at DESC, statement LIMIT {_MOST_LISTED}"""
# What a reader must not miss comes first: disputes, and what is protected, such as an allergy.
_NEIGHBOURS = f"""
    WITH chosen AS (
        SELECT fact_id, statement, status, predicate, subject_id = $id AS is_outgoing,
            if(is_outgoing, object_id, subject_id) AS entity_id, if(is_outgoing, object, subject) AS name,
            count(*) OVER () AS total
        FROM facts_at($at) LEFT JOIN predicates USING (predicate)
        WHERE subject_id = $id OR object_id = $id
        QUALIFY object_id NOT IN (SELECT entity_id FROM entities WHERE type = 'Value') OR protected
        ORDER BY status <> 'disputed', protected IS NOT TRUE, is_open, NOT is_outgoing, parents DESC, statement
        LIMIT {_MOST_NEIGHBOURS}
    )
    FROM chosen ORDER BY NOT is_outgoing, predicate, name"""


@dataclass(frozen=True)
class Neighbour:
    fact_id: str
    statement: str
    status: str
    predicate: str
    is_outgoing: bool
    entity_id: str
    name: str


@dataclass
class NamespaceSize:
    namespace: str
    episodes: int


@dataclass
class Frame:
    namespace: str | None
    """None on a page that belongs to none, while there are several."""
    switcher: list[NamespaceSize]
    namespaces: int
    published_at: datetime


@dataclass
class Overview:
    counts: Row
    busiest: list[Row]
    newest: list[Fact]


def list_namespaces(db: Connection, containing: str = "", limit: int | None = None) -> list[NamespaceSize]:
    query = "SELECT namespace, episodes FROM namespaces WHERE contains(lower(namespace), lower(?)) ORDER BY 1 LIMIT ?"
    return [NamespaceSize(**row) for row in database.rows(db, query, [containing, limit])]


def closest_neighbours(db: Connection, entity_id: str, at: datetime) -> tuple[list[Neighbour], int]:
    """A few of the entities, but not the values, that facts tie to this one; and how many such facts hold."""
    rows = db.execute(_NEIGHBOURS, {"id": entity_id, "at": at}).fetchall()
    return [Neighbour(*row[:-1]) for row in rows], rows[0][-1] if rows else 0


def frame_for(db: Connection, namespace: str | None) -> Frame:
    count, published_at = db.execute(
        "SELECT (SELECT count(*) FROM namespaces), published_at FROM build_info"
    ).fetchall()[0]
    chosen = find_namespace(db, namespace) if namespace or count <= 1 else None
    return Frame(chosen, list_namespaces(db, limit=_MOST_IN_SWITCHER), count, published_at)


def identifiers_of(db: Connection, entity_ids: list[str]) -> dict[str, str]:
    """What tells namesakes apart, for those that have it."""
    query = f"""SELECT entity_id, string_agg(predicate || '=' || value, ', ' ORDER BY predicate, value)
        FROM identifiers WHERE {among("entity_id", entity_ids)} GROUP BY entity_id"""
    return dict(db.execute(query).fetchall())


def overview_of(db: Connection, namespace: str, at: datetime) -> Overview:
    ids = database.column(db, _NEWEST, [namespace])
    return Overview(
        database.rows(db, _COUNTS, {"namespace": namespace, "at": at})[0],
        database.rows(db, _BUSIEST, [namespace]),
        sorted(facts_by_id(db, ids, at), key=lambda fact: ids.index(fact.fact_id)),
    )
