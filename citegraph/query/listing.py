"""Listing facts, and finding one by its id."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.database import Connection
from citegraph.core.errors import NotFoundError
from citegraph.query.facts import STATUSES, Fact, facts_by_id, select_facts
from citegraph.query.filters import Filters
from citegraph.query.lookup import among, find_entity, find_namespace, find_predicate, is_empty, matching_entities

_VALUES = "SELECT entity_id FROM entities WHERE type = 'Value' AND namespace = ? AND name_key(name) = name_key(?)"
_MOST_TELLING = """
    SELECT fact_id, count(*) OVER () FROM statuses_at($at) LEFT JOIN predicates USING (predicate)
    WHERE $id IN (subject_id, object_id) AND {condition}
    ORDER BY subject_id <> $id, protected IS NOT TRUE, status = 'ended', is_open, valid_at DESC NULLS LAST, statement
    LIMIT $limit"""


@dataclass
class Profile:
    facts: list[Fact]
    facts_left_out: int


def list_facts(
    db: Connection,
    config: Config,
    who: str | None,
    object: str | None,
    namespace: str | None,
    filters: Filters,
    now: datetime,
    limit: int | None,
) -> list[Fact]:
    if is_empty(db, namespace):
        return []
    condition, parameters = _condition(db, config, filters, namespace)
    if who is not None:
        subject = find_entity(db, who, namespace)
        namespace = subject.namespace
        condition += " AND " + among("subject_id", [subject.entity_id])
    else:
        namespace = find_namespace(db, namespace)
    if object is not None:
        ids = [entity.entity_id for entity in matching_entities(db, object, namespace)]
        ids += database.column(db, _VALUES, [namespace, object])
        condition += " AND " + among("object_id", ids or [find_entity(db, object, namespace).entity_id])
    condition += " AND " + among("namespace", [namespace])
    return select_facts(db, condition, parameters, filters.at or now, limit)


def profile_of(
    db: Connection, config: Config, who: str, namespace: str | None, filters: Filters, now: datetime, limit: int | None
) -> Profile:
    """The facts that someone is in. The limit cuts last those of their own that are protected, such as an allergy."""
    if is_empty(db, namespace):
        return Profile([], 0)
    (condition, parameters), at = _condition(db, config, filters, namespace), filters.at or now
    parameters |= {"id": find_entity(db, who, namespace).entity_id, "at": at, "limit": limit}
    found = db.execute(_MOST_TELLING.format(condition=condition), parameters).fetchall()
    places = {fact_id: place for place, (fact_id, *_) in enumerate(found)}
    facts = sorted(facts_by_id(db, [*places], at), key=lambda fact: places[fact.fact_id])
    return Profile(facts, found[0][-1] - len(found) if found else 0)


def find_fact(db: Connection, fact_id: str, namespace: str | None, at: datetime, relatives: Sequence[str] = ()) -> Fact:
    """If the id finds nothing, the ids of `relatives` are tried."""
    if namespace is not None:
        find_namespace(db, namespace)
    for fact in facts_by_id(db, [fact_id], at) or facts_by_id(db, [*relatives], at):
        if namespace in (None, fact.namespace):
            return fact
    raise NotFoundError(f"No fact has the id {fact_id!r}. It may have been erased or revised; `facts` lists the ids.")


def triples_of_fact(db: Connection, fact_id: str) -> list[str]:
    query = "SELECT triple_id FROM triple_facts WHERE fact_id = (SELECT fact_id FROM triple_facts WHERE triple_id = ?)"
    return database.column(db, query, [fact_id])


def _condition(db: Connection, config: Config, filters: Filters, namespace: str | None) -> tuple[str, dict[str, Any]]:
    """Unlike a search, a listing has every status, unless it asks what held at a time."""
    status = filters.status or (() if filters.at else STATUSES)
    predicate = find_predicate(db, config, filters.predicate, namespace)
    return replace(filters, status=status, predicate=predicate).on_facts()
