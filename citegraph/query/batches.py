"""A whole namespace, for an export, read in batches so that it need not fit in memory at once."""

from collections.abc import Iterator

from citegraph.core import database
from citegraph.core.config.ontology import VALUE
from citegraph.core.database import Connection
from citegraph.query.lookup import Entity, among

# Ids are scattered, so each batch reads much of every table: a small one would make the whole slow.
_ENTITIES_A_BATCH = 10_000


def entity_batches(db: Connection, namespace: str) -> Iterator[list[Entity]]:
    """In the order of their ids, by which facts are sorted too."""
    query = "SELECT entity_id, namespace, name, type FROM entities WHERE namespace = ? AND entity_id > ?"
    last = ""
    while rows := database.rows(db, f"{query} ORDER BY entity_id LIMIT {_ENTITIES_A_BATCH}", [namespace, last]):
        yield [Entity(**row) for row in rows]
        last = rows[-1]["entity_id"]


def first_mentions(db: Connection, entity_ids: list[str]) -> dict[str, tuple[str, str]]:
    """The source and id of the earliest episode that mentions each."""
    query = f"""SELECT entity_id, arg_min((source, id), (coalesce(occurred_at, 'infinity'), source, id))
        FROM (FROM mentions WHERE {among("entity_id", entity_ids)}) JOIN episodes USING (episode_id) GROUP BY ALL"""
    return dict(db.execute(query).fetchall())


def value_ids(db: Connection) -> set[str]:
    return set(database.column(db, "SELECT entity_id FROM entities WHERE type = ?", [VALUE]))


def count_facts(db: Connection, namespace: str) -> int:
    return int(database.value(db, "SELECT count(*) FROM facts WHERE namespace = ?", [namespace]))
