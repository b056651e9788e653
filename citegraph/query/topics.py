"""Topics, each with the words behind every line of its summary."""

from dataclasses import dataclass, fields
from datetime import datetime

from citegraph.core import database
from citegraph.core.database import Connection, Row
from citegraph.core.errors import NotFoundError
from citegraph.query.facts import Fact, Quote, StatedFact, facts_by_id
from citegraph.query.titles import titles_of

_LONGEST_QUOTE = 400
_MEMBERS = """SELECT entity_id, name, type, count(fact_id) AS facts
    FROM topic_entities JOIN entities USING (entity_id)
    LEFT JOIN (
        SELECT fact_id, unnest([subject_id, object_id]) AS entity_id
        FROM facts ANTI JOIN (FROM predicates WHERE identifies OR unchanging) USING (predicate)
    ) USING (entity_id)
    WHERE topic_id = ? GROUP BY ALL ORDER BY facts DESC, name LIMIT 100"""
_SOURCES = """SELECT arg_min(episode_id, (occurred_at, position)) AS episode_id, min(occurred_at) AS occurred_at,
        count(DISTINCT fact_id) AS facts
    FROM topic_entities JOIN facts ON subject_id = entity_id JOIN citations USING (fact_id)
    JOIN episodes USING (episode_id)
    WHERE topic_id = ? AND role = 'supports' GROUP BY source, coalesce(thread, episode_id)
    ORDER BY 3 DESC, 2 DESC, min(id) LIMIT 10"""


@dataclass
class Line(StatedFact):
    citation: Quote
    """The latest words that support it, up to 400 characters."""
    title: str
    """Of their source."""


@dataclass
class Topic:
    topic_id: str
    namespace: str
    name: str
    entities: int
    facts: int
    summary: list[Line]


@dataclass
class Member:
    entity_id: str
    name: str
    type: str
    facts: int


@dataclass
class TopicSource:
    episode_id: str
    occurred_at: datetime | None
    facts: int
    title: str


@dataclass
class TopicAccount(Topic):
    members: list[Member]
    """The 100 entities that are in most facts."""
    sources: list[TopicSource]
    """The 10 conversations or documents that gave most facts, each by one of its episodes."""


def list_topics(db: Connection, namespace: str, at: datetime, limit: int | None) -> list[Topic]:
    query = "FROM topics WHERE namespace = ? ORDER BY facts DESC, name, summary LIMIT ?"
    return _topics(db, database.rows(db, query, [namespace, limit]), at)


def explain_topic(db: Connection, topic_id: str, namespace: str | None, at: datetime) -> TopicAccount:
    query = "FROM topics WHERE topic_id = ? AND namespace = coalesce(?, namespace)"
    if not (found := _topics(db, database.rows(db, query, [topic_id, namespace]), at)):
        raise NotFoundError(f"No topic has the id {topic_id!r}. Topics are found afresh when their namespace changes.")
    sources = database.rows(db, _SOURCES, [topic_id])
    titles = titles_of(db, [row["episode_id"] for row in sources])
    return TopicAccount(
        **vars(found[0]),
        members=[Member(**row) for row in database.rows(db, _MEMBERS, [topic_id])],
        sources=[TopicSource(**row, title=titles[row["episode_id"]]) for row in sources],
    )


def topic_of(db: Connection, entity_id: str) -> str | None:
    found: str | None = database.value(db, "SELECT topic_id FROM topic_entities WHERE entity_id = ?", [entity_id])
    return found


def _topics(db: Connection, rows: list[Row], at: datetime) -> list[Topic]:
    facts = facts_by_id(db, [fact_id for row in rows for fact_id in row["fact_ids"]], at)
    quotes = {fact.fact_id: _latest_support(fact) for fact in facts}
    titles = titles_of(db, [quote.episode_id for quote in quotes.values()])
    lines = {
        f.fact_id: Line(f.fact_id, f.statement, f.status, q := quotes[f.fact_id], titles[q.episode_id]) for f in facts
    }
    for row in rows:
        row["summary"] = [lines[each] for each in row.pop("fact_ids")]
    return [Topic(**row) for row in rows]


def _latest_support(fact: Fact) -> Quote:
    latest = [each for each in fact.citations if each.role == "supports"][-1]
    quote = Quote(**{each.name: getattr(latest, each.name) for each in fields(Quote)})
    quote.quote = quote.quote[:_LONGEST_QUOTE]
    quote.quote_end = quote.quote_start + len(quote.quote)
    return quote
