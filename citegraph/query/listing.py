"""Choosing facts by subject, predicate, status, time and tags."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.database import Connection
from citegraph.core.dates import parse_time
from citegraph.core.errors import CitegraphError, NotFoundError, unknown
from citegraph.core.records import predicate_name
from citegraph.query.facts import HOLDING, STATUSES, Fact, facts_by_id, select_facts
from citegraph.query.lookup import among, find_entity, find_namespace, matching_entities

_HAS_HOUR = re.compile(r"\dT\d|\d{10}")
_YEAR_OR_MONTH = re.compile(r"\d{4}(-\d\d)?")
_VALUES = "SELECT entity_id FROM entities WHERE type = 'Value' AND namespace = ? AND name_key(name) = name_key(?)"

# Facts with a parent that has every wanted tag, and how many such parents each has.
TAGGED = """
    SELECT fact_id, count(*) AS matching FROM (
        SELECT fact_id FROM parent_tags WHERE value = MAP($tag_keys::VARCHAR[], $tag_values::VARCHAR[])[key]
        GROUP BY fact_id, episode_id HAVING count(*) = len($tag_keys::VARCHAR[])
    ) GROUP BY fact_id"""


@dataclass(frozen=True)
class FactFilter:
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    namespace: str | None = None
    status: Sequence[str] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    require: str = "any"
    at: datetime | None = None
    limit: int | None = None


def list_facts(db: Connection, config: Config, wanted: FactFilter, now: datetime) -> list[Fact]:
    conditions, parameters = [], dict[str, Any]()
    if wanted.subject is not None:
        subject = find_entity(db, wanted.subject, wanted.namespace)
        namespace = subject.namespace
        conditions.append(among("subject_id", [subject.entity_id]))
    else:
        namespace = find_namespace(db, wanted.namespace)
    conditions.append("namespace = $namespace")
    parameters["namespace"] = namespace
    if wanted.object is not None:
        ids = [entity.entity_id for entity in matching_entities(db, wanted.object, namespace)]
        ids += database.column(db, _VALUES, [namespace, wanted.object])
        conditions.append(among("object_id", ids or [find_entity(db, wanted.object, namespace).entity_id]))
    if wanted.predicate is not None:
        conditions.append("predicate = $predicate")
        parameters["predicate"] = find_predicate(db, config, wanted.predicate)
    if statuses := check_statuses(wanted.status) or (list(HOLDING) if wanted.at else []):
        conditions.append(among("status", statuses))
    if wanted.at and not wanted.status:
        conditions.append("NOT negated")
    if wanted.require not in ("any", "all"):
        raise unknown("requirement", wanted.require, ("any", "all"))
    if wanted.tags:
        every = wanted.require == "all"
        conditions.append(
            f"(fact_id, parents) IN ({TAGGED})" if every else f"fact_id IN (SELECT fact_id FROM ({TAGGED}))"
        )
        parameters |= {"tag_keys": list(wanted.tags), "tag_values": list(wanted.tags.values())}
    return select_facts(db, " AND ".join(conditions), parameters, wanted.at or now, wanted.limit)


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


def find_predicate(db: Connection, config: Config, given: str) -> str:
    name = predicate_name(given)
    if name not in config.predicates:
        used = database.column(db, "SELECT DISTINCT predicate FROM facts")
        if name not in used:
            raise unknown("predicate", given, [*used, *config.predicates])
    return name


def check_statuses(given: Sequence[str]) -> list[str]:
    statuses = [given] if isinstance(given, str) else list(given)
    for status in statuses:
        if status not in STATUSES:
            raise unknown("status", status, STATUSES)
    return statuses


def as_time(given: str | date | None) -> datetime | None:
    try:
        return None if given is None else parse_time(given if isinstance(given, str) else given.isoformat())
    except ValueError as error:
        raise CitegraphError(f"{given!r}: {error}") from None


def as_known_time(given: str | date) -> datetime:
    """What was known "at" a date includes all that was learned on that day. So too for a month or a year."""
    text = (given if isinstance(given, str) else given.isoformat()).strip()
    start = as_time(text)
    assert start
    if ":" in text or start.time() != time() or _HAS_HOUR.search(text) or start.year == date.max.year:
        return start
    if not (partial := _YEAR_OR_MONTH.fullmatch(text)):
        return start + timedelta(days=1) - timedelta.resolution
    years, month = divmod(start.month if partial[1] else 12, 12)
    return start.replace(year=start.year + years, month=month + 1) - timedelta.resolution


def as_tags(given: Mapping[str, Any] | None) -> dict[str, str]:
    """Tags are compared as text, so `True` is `true`."""
    return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in (given or {}).items()}
