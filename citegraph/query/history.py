"""One entity's summary, and its facts as a timeline."""

from dataclasses import dataclass
from datetime import datetime

from citegraph.core import database
from citegraph.core.database import Connection
from citegraph.query.facts import Fact, facts_by_id
from citegraph.query.lookup import Entity, among

# At one moment, what ends comes before what takes its place.
_KINDS = ("ended", "began", "disputed")


@dataclass(frozen=True)
class Sentence:
    sentence: str
    status: str
    fact_ids: list[str]
    episode_ids: list[str]
    """The episodes that those facts cite, in any role."""


@dataclass
class Summary:
    entity: Entity
    sentences: list[Sentence]
    facts_left_out: int


@dataclass(frozen=True)
class Event:
    at: datetime | None
    """None if no source says, or if the one that did was erased."""
    kind: str
    """began, disputed or ended."""
    fact_id: str
    statement: str
    rival_id: str | None = None
    """The fact that first disputed it, unless that was erased."""


@dataclass
class History:
    summary: Summary
    events: list[Event]
    facts: list[Fact]
    """Those of the events, with their citations, oldest first."""
    facts_left_out: int
    """How many earlier ones were cut by the limit."""


def summarise(db: Connection, entity: Entity, at: datetime) -> Summary:
    query = f"FROM summaries_at(?) WHERE {among('entity_id', [entity.entity_id])} ORDER BY position"
    rows = database.rows(db, query, [at])
    of_facts = among("fact_id", [fact_id for row in rows for fact_id in row["fact_ids"]])
    cited = dict(db.execute(f"SELECT fact_id, list(episode_id) FROM citations WHERE {of_facts} GROUP BY 1").fetchall())
    sentences = [
        Sentence(row["sentence"], row["status"], ids := row["fact_ids"], sorted({e for f in ids for e in cited[f]}))
        for row in rows
    ]
    told = {fact_id for sentence in sentences for fact_id in sentence.fact_ids}
    return Summary(entity, sentences, rows[0]["entity_facts"] - len(told) if rows else 0)


def history_of(
    db: Connection, entity: Entity, predicate: str | None, until: datetime | None, now: datetime, limit: int | None
) -> History:
    """The facts with the entity at either end. With `until`, the timeline stops there."""
    at = until or now
    found = db.execute(
        """SELECT fact_id, held_from, held_until, count(*) OVER () FROM facts
        WHERE (subject_id = $id OR object_id = $id)
            AND coalesce(predicate = $predicate, true) AND coalesce(held_from <= $until::TIMESTAMPTZ, true)
        ORDER BY held_from DESC NULLS LAST, statement DESC LIMIT $limit""",
        {"id": entity.entity_id, "predicate": predicate, "until": until, "limit": limit},
    ).fetchall()[::-1]
    starts = {row[0]: row[1] for row in found}
    facts = {fact.fact_id: fact for fact in facts_by_id(db, [*starts], at)}
    query = f"""SELECT fact_id, arg_min((disputed_from, rival_id), (coalesce(disputed_from, '-infinity'), rival_id))
        FROM disputes WHERE {among("fact_id", [*starts])} GROUP BY 1"""
    first_disputed = dict(db.execute(query).fetchall())

    # An event with no date of its own is placed by the interval in which its fact is shown.
    placed = []
    for fact_id, held_from, held_until, _ in found:
        fact = facts[fact_id]
        placed.append((held_from, Event(fact.valid_at, "began", fact_id, fact.statement)))
        if fact_id in first_disputed:
            since, rival_id = first_disputed[fact_id]
            placed.append((since, Event(since, "disputed", fact_id, fact.statement, rival_id)))
        if held_until:
            placed.append((held_until, Event(fact.invalid_at, "ended", fact_id, fact.statement)))

    def order(pair: tuple[datetime | None, Event]) -> tuple[float, int]:
        place, event = pair
        ends_at_once = event.kind == "ended" and place == starts[event.fact_id]
        return place.timestamp() if place else float("-inf"), len(_KINDS) if ends_at_once else _KINDS.index(event.kind)

    events = [event for place, event in sorted(placed, key=order) if not (until and place and place > until)]
    left_out = found[0][-1] - len(found) if found else 0
    return History(summarise(db, entity, at), events, [facts[fact_id] for fact_id in starts], left_out)
