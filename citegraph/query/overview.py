"""One namespace at a glance: its topics, its people, its activity, and how much of its text gave facts."""

from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from citegraph.core import database
from citegraph.core.database import Connection
from citegraph.query.topics import Topic, list_topics

_COUNTS = Path(__file__).with_name("overview_counts.sql").read_text("utf-8")
_PEOPLE = Path(__file__).with_name("overview_people.sql").read_text("utf-8")
_ACTIVITY = """SELECT date_trunc($unit, occurred_at)::DATE AS start, count(*) AS episodes,
        count(*) FILTER (episode_id IN (SELECT episode_id FROM citations WHERE role = 'supports')) AS with_facts
    FROM episodes WHERE namespace = $namespace AND occurred_at IS NOT NULL GROUP BY 1 ORDER BY 1"""
DAYS_IN = {"day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25, "decade": 3652.5, "century": 36525}
_MOST_PERIODS = 60


@dataclass
class Person:
    entity_id: str
    name: str
    facts: int
    said: int
    """How many episodes have as their speaker a name that is theirs alone."""


@dataclass
class Period:
    start: date
    episodes: int
    with_facts: int


@dataclass
class Overview:
    namespace: str
    episodes: int
    unextracted: int
    undated: int
    passages: int
    passages_with_facts: int
    """A passage is up to 800 characters of an episode. What the others say is found only by searching the text."""
    entities: int
    facts: int
    disputed: int
    topics_total: int
    topics: list[Topic]
    people: list[Person]
    period: str
    activity: list[Period]
    """Each day, week, month, year or longer `period` in which something was said."""


def overview_of(db: Connection, namespace: str, person_types: list[str], at: datetime, limit: int) -> Overview:
    own = {"namespace": namespace}
    (counts,) = database.rows(db, _COUNTS, own | {"at": at})
    days = ((counts.pop("last") or at) - (counts.pop("first") or at)).days
    unit = next((unit for unit, length in DAYS_IN.items() if days < length * _MOST_PERIODS), "century")
    people = database.rows(db, _PEOPLE, own | {"types": person_types, "limit": limit})
    return Overview(
        namespace,
        **counts,
        topics=list_topics(db, namespace, at, limit),
        people=[Person(**row) for row in people],
        period=unit,
        activity=[Period(**row) for row in database.rows(db, _ACTIVITY, own | {"unit": unit})],
    )
