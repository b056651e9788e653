"""From what a person typed to a namespace or an entity. A miss is an error, unless there is nothing to miss."""

from dataclasses import dataclass

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.database import Connection
from citegraph.core.errors import CitegraphError, NotFoundError, unknown
from citegraph.core.names import name_key
from citegraph.core.records import DEFAULT, predicate_name

_MOST_LISTED = 10
_MOST_LOOKED_UP = 16


@dataclass(frozen=True)
class Entity:
    entity_id: str
    namespace: str
    name: str
    type: str


@dataclass
class NamespaceSize:
    namespace: str
    episodes: int


class Pinned(str):
    """A namespace that an operator chose for a caller. Look-ups in it behave as if there were no other."""


def is_empty(db: Connection, namespace: str | None) -> bool:
    """True if there is no episode yet, so that no name can be told to be misspelt."""
    query = "SELECT true FROM namespaces WHERE namespace = coalesce(?, namespace) LIMIT 1"
    return not database.value(db, query, [_pin(namespace)])


def find_namespace(db: Connection, given: str | None) -> str:
    """It may be left out while there is only one."""
    if isinstance(given, Pinned):
        return given
    names: list[str] = database.column(db, "SELECT namespace FROM namespaces")
    if given is not None:
        if names and given not in names:
            raise unknown("namespace", given, names)
        return given
    if len(names) > 1:
        listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
        raise CitegraphError(f"There are {len(names)} namespaces, so name one with --namespace: {listed}")
    return names[0] if names else DEFAULT


def list_namespaces(db: Connection, containing: str = "", limit: int | None = None) -> list[NamespaceSize]:
    query = "SELECT namespace, episodes FROM namespaces WHERE contains(lower(namespace), lower(?)) ORDER BY 1 LIMIT ?"
    return [NamespaceSize(**row) for row in database.rows(db, query, [containing, limit])]


def find_entity(db: Connection, who: str, namespace: str | None = None) -> Entity:
    """`who` is a name, an entity id, or an identifier such as `has_mrn=17`."""
    by_id = [] if " " in who or "=" in who else entities_by_id(db, [who])
    if by_id and namespace in (None, by_id[0].namespace):
        return by_id[0]
    namespace = find_namespace(db, namespace)
    found = matching_entities(db, who, namespace)
    if not found:
        raise _not_found(db, who, namespace)
    if len(found) > 1:
        lines = "".join(f"\n  {describe_entity(db, entity)}" for entity in found[:_MOST_LISTED])
        raise CitegraphError(f"{who!r} fits {len(found)} entities. Use an id or an identifier:{lines}")
    return found[0]


def find_predicate(db: Connection, config: Config, given: str | None, namespace: str | None) -> str | None:
    name = None if given is None else predicate_name(given)
    if given is not None and name not in config.predicates:
        query = "SELECT DISTINCT predicate FROM facts WHERE namespace = coalesce(?, namespace)"
        if name not in (used := database.column(db, query, [_pin(namespace)])):
            raise unknown("predicate", given, [*used, *config.predicates])
    return name


def matching_entities(db: Connection, who: str, namespace: str) -> list[Entity]:
    predicate, is_identifier, value = who.partition("=")
    if is_identifier:
        query = look_up("SELECT entity_id, predicate FROM identifiers", "value", [value.strip(), value.strip().lower()])
        ids = [entity_id for entity_id, each in db.execute(query).fetchall() if each == predicate_name(predicate)]
        if found := [entity for entity in entities_by_id(db, ids) if entity.namespace == namespace]:
            return found
    query = "SELECT entity_id FROM names WHERE key = ? AND namespace = ?"
    return entities_by_id(db, database.column(db, query, [name_key(who), namespace]))


def entities_by_id(db: Connection, ids: list[str]) -> list[Entity]:
    rows = database.rows(db, look_up("SELECT entity_id, namespace, name, type FROM entities", "entity_id", ids))
    return sorted((Entity(**row) for row in rows), key=lambda entity: (entity.name, entity.entity_id))


def aliases(db: Connection, entity_id: str) -> list[str]:
    return database.column(db, "SELECT DISTINCT name FROM mentions WHERE entity_id = ? ORDER BY 1", [entity_id])


def describe_entity(db: Connection, entity: Entity) -> str:
    query = "SELECT DISTINCT predicate || '=' || value FROM identifiers WHERE entity_id = ? ORDER BY 1"
    details = ", ".join([entity.type, *database.column(db, query, [entity.entity_id])])
    return f"{entity.entity_id}  {entity.name} ({details})"


def among(column: str, ids: list[str]) -> str:
    """A condition on a sort key. As constants the ids let DuckDB skip row groups, which a bound list does not."""
    return f"{column} IN ({', '.join(map(database.literal, set(ids)))})" if ids else "false"


def look_up(select: str, key: str, ids: list[str]) -> str:
    """A query for the rows that have these sort keys. For a few, one equality each is far quicker than a list."""
    if not 0 < len(set(ids)) <= _MOST_LOOKED_UP:
        return f"{select} WHERE {among(key, ids)}"
    return " UNION ALL ".join(f"{select} WHERE {key} = {database.literal(each)}" for each in set(ids))


def _pin(namespace: str | None) -> str | None:
    return namespace if isinstance(namespace, Pinned) else None


def _not_found(db: Connection, who: str, namespace: str) -> NotFoundError:
    near = database.column(
        db,
        """SELECT name FROM names WHERE namespace = $2
        GROUP BY name, key
        HAVING contains(' ' || key || ' ', ' ' || $1 || ' ')
            OR jaro_winkler_similarity(key, $1) > 0.8
        ORDER BY jaro_winkler_similarity(key, $1) DESC, name LIMIT 5""",
        [name_key(who), namespace],
    )
    hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
    return NotFoundError(f"No entity in the namespace {namespace!r} goes by {who!r}.{hint}")
