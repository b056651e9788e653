"""What an export holds, read in batches so that it need not fit in memory at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from citegraph.core import database
from citegraph.core.database import Connection
from citegraph.query.lookup import Entity

# Ids are scattered, so each batch reads much of every table: a small one would make the whole slow.
_ENTITIES_A_BATCH = 10_000


@dataclass(frozen=True)
class Export:
    export_id: str
    format: str
    namespace: str
    operator: str
    exported_at: datetime
    """Each fact's status is as of this time."""
    facts: int


def entity_batches(db: Connection, namespace: str) -> Iterator[list[Entity]]:
    """In the order of their ids, by which facts are sorted too."""
    query = "SELECT entity_id, namespace, name, type FROM entities WHERE namespace = ? AND entity_id > ?"
    last = ""
    while rows := database.rows(db, f"{query} ORDER BY entity_id LIMIT {_ENTITIES_A_BATCH}", [namespace, last]):
        yield [Entity(**row) for row in rows]
        last = rows[-1]["entity_id"]
