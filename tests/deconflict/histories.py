"""Random histories, and the facts that a build makes of them."""

import random
from datetime import UTC, datetime, timedelta

from citegraph.pipeline.publish import publish
from tests.support import episode, triple

PREDICATES = {
    "based_in": {"single_valued": True},
    "hatched_in": {"unchanging": True},
    "reacts_to": {"protected": True},
    "agreed_to": {},
    "favours": {"opposes": ["shuns"]},
    "shuns": {},
}
SOURCES = {"chart": {"authority": 2}, "chat": {}, "rumour": {"authority": 0}, "agent": {}}
CONFIG = """
[predicates]
based_in = { single_valued = true }
hatched_in = { unchanging = true }
reacts_to = { protected = true }
agreed_to = {}
favours = { opposes = ["shuns"] }
shuns = {}
[sources]
chart = { authority = 2 }
rumour = { authority = 0 }
"""
_TOPICS = (
    (["based_in"], ["Ayr", "Bude", "Cork"]),
    (["based_in"], ["Orrin", "Orrin Mills", "Pellam"]),
    (["hatched_in"], ["Ayr", "Bude"]),
    (["reacts_to"], ["latex"]),
    (["agreed_to"], ["surgery"]),
    (["favours", "shuns"], ["Kestrel", "Kestrel boots"]),
)
_DAYS = 12


def day(number):
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)


NOW = day(8.5)


def histories(seed, count, *, reviews=False):
    """Each has a namespace of its own. There are few days to choose from, so that ties are common."""
    rng = random.Random(seed)
    return {f"h{n}": _history(rng, f"h{n}", rng.randint(1, 9), reviews) for n in range(count)}


def _history(rng, namespace, length, reviews):
    predicates, objects = rng.choice(_TOPICS)
    sources = rng.sample([*SOURCES, "default"], rng.randint(1, 3))
    # Without a record number, different unchanging values would make two people.
    identified = {"about": "Wren", "about_id": {"has_mrn": "17"}} if predicates == ["hatched_in"] else {}

    def maybe_day(chance):
        return day(rng.randrange(_DAYS)).isoformat() if rng.random() < chance else None

    def one_triple():
        start, end = maybe_day(0.35), maybe_day(0.3)
        start, end = sorted([start, end]) if start and end else (start, end)
        end = day(400).isoformat() if end and rng.random() < 0.2 else end
        claim = triple("Wren", rng.choice(predicates), rng.choice(objects), negated=rng.random() < 0.25)
        return {**claim, "valid_at": start, "invalid_at": end}

    def one_episode(number):
        is_review = reviews and rng.random() < 0.15
        triples = [one_triple() for _ in range(rng.choice([1, 1, 1, 2]))]
        source = "review" if is_review else rng.choice(sources)
        said = maybe_day(1 if is_review else 0.85)
        return episode(f"e{number}", said, *triples, source=source, namespace=namespace, **identified)

    return [one_episode(number) for number in range(length)]


def build_with_reviews(clinic, *records):
    """No input may use the source `review`, so it is given its name in the store."""
    clinic.build(*({**each, "source": "desk"} if each.get("source") == "review" else each for each in records))
    with clinic.store.session() as session:
        renamed = "SELECT * REPLACE (if(source = 'desk', 'review', source) AS source) FROM stored_episodes"
        session.replace("stored_episodes", renamed)
        publish(session)


def published(clinic):
    """All that the rules decide, without ids or the learning clock."""
    return clinic.sql(
        """SELECT facts.namespace, subject, predicate, object, negated, status, valid_at, invalid_at, parents,
            list((role, episodes.id, quote_start, reason) ORDER BY role, episodes.id, quote_start, reason)
        FROM facts JOIN citations USING (fact_id) JOIN episodes USING (episode_id)
        GROUP BY fact_id, facts.namespace, subject, predicate, object, negated, status, valid_at, invalid_at, parents
        ORDER BY ALL"""
    )
