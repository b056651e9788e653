"""What awaits a person, and what has been decided, as read from the published graph."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from citegraph.core import database
from citegraph.core.database import Connection, Row
from citegraph.core.disjoint_sets import find
from citegraph.query.facts import Fact, facts_by_id, select_facts
from citegraph.query.lookup import Entity, among, entities_by_id, find_namespace

_PASSAGES = """SELECT decision_id, episode_id, predicate, content[passage_start + 1 : passage_end]
    FROM (FROM dismissals UNION ALL BY NAME FROM rejected_spans) JOIN episodes USING (episode_id)
    ORDER BY occurred_at, source, id, passage_start"""
_OPPOSED = """SELECT DISTINCT fact_id FROM citations
    WHERE role IN ('ends', 'disputes') AND fact_id <> $fact_id
        AND triple_id IN (SELECT triple_id FROM citations WHERE fact_id = $fact_id AND role = 'supports')
    ORDER BY fact_id"""


@dataclass
class DoubtfulPair:
    entity: Entity
    other: Entity
    kind: str
    reason: str


@dataclass
class Side:
    identifiers: list[str]
    episodes: int
    latest: list[Row]
    """The `episode_id`, `source` and `id` of its two latest episodes."""


@dataclass
class Review:
    pairs: list[DoubtfulPair]
    disputes: list[Fact]
    pairs_total: int
    disputes_total: int


@dataclass
class ReviewedPassage:
    episode_id: str
    predicate: str
    quote: str


@dataclass
class Decision:
    decision_id: str
    kind: str
    operator: str | None
    decided_at: datetime
    namespace: str
    entities: list[Entity]
    episode_id: str | None
    passages: list[ReviewedPassage]
    """What a rejection or a dismissal is about."""


def awaiting_review(db: Connection, namespace: str | None, at: datetime, limit: int | None = None) -> Review:
    """The doubtful pairs and the facts disputed `at`, of one namespace or of all."""
    scope = {"namespace": _checked(db, namespace)}
    in_scope = "namespace = coalesce($namespace, namespace)"
    pairs = f"FROM doubtful_pairs JOIN entities USING (entity_id) WHERE {in_scope}"
    listed = f"SELECT entity_id, other_id, kind, reason {pairs} ORDER BY namespace, name, 1, 2 LIMIT $limit"
    rows = db.execute(listed, {**scope, "limit": limit}).fetchall()
    entities = _entities(db, [entity_id for row in rows for entity_id in row[:2]])
    disputed = f"status = 'disputed' AND {in_scope}"
    return Review(
        [DoubtfulPair(entities[one], entities[other], kind, reason) for one, other, kind, reason in rows],
        select_facts(db, disputed, scope, at, limit),
        database.value(db, f"SELECT count(*) {pairs}", scope),
        database.value(db, f"SELECT count(*) FROM statuses_at($at) WHERE {disputed}", {**scope, "at": at}),
    )


def conflicts_among(db: Connection, disputed: list[Fact], at: datetime) -> list[list[Fact]]:
    """Each dispute once: the facts that conflict, directly or through another. A rival may have been erased."""
    query = f"""SELECT fact_id, rival_id FROM disputes WHERE {among("fact_id", [each.fact_id for each in disputed])}
        AND rival_id IS NOT NULL AND coalesce(disputed_from <= $1, true) AND coalesce($1 < disputed_until, true)"""
    pairs = db.execute(query, [at]).fetchall()
    facts = {each.fact_id: each for each in (*disputed, *facts_by_id(db, [rival for _, rival in pairs], at))}
    parents, conflicts = dict[str, str](), defaultdict(list)
    for pair in pairs:
        first, *rest = {find(parents, fact_id) for fact_id in pair}
        parents |= dict.fromkeys(rest, first)
    for fact_id, fact in facts.items():
        conflicts[find(parents, fact_id)].append(fact)
    return list(conflicts.values())


def sides_of(db: Connection, pairs: list[DoubtfulPair]) -> dict[Entity, Side]:
    """What there is to judge each of their entities by."""
    entities = {entity.entity_id: entity for pair in pairs for entity in (pair.entity, pair.other)}
    rows = db.execute(Path(__file__).with_name("sides.sql").read_text("utf-8"), [[*entities]]).fetchall()
    return {entities[id]: Side(known or [], count, latest) for id, known, count, latest in rows}


def list_decisions(db: Connection, namespace: str | None = None) -> list[Decision]:
    query = "FROM decisions WHERE namespace = coalesce(?, namespace) ORDER BY decided_at, decision_id"
    rows = database.rows(db, query, [_checked(db, namespace)])
    entities = _entities(db, [entity_id for row in rows for entity_id in row["entity_ids"]])
    passages = defaultdict(list)
    for decision_id, *passage in db.execute(_PASSAGES).fetchall():
        passages[decision_id].append(ReviewedPassage(*passage))
    return [
        Decision(
            entities=[entities[each] for each in row.pop("entity_ids")], passages=passages[row["decision_id"]], **row
        )
        for row in rows
    ]


def facts_opposed_by(db: Connection, fact_id: str) -> list[str]:
    """The ids of the other facts that this one's triples end or dispute."""
    return database.column(db, _OPPOSED, {"fact_id": fact_id})


def _checked(db: Connection, namespace: str | None) -> str | None:
    return None if namespace is None else find_namespace(db, namespace)


def _entities(db: Connection, ids: list[str]) -> dict[str, Entity]:
    return {entity.entity_id: entity for entity in entities_by_id(db, ids)}
