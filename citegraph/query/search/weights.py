"""A fact's weight in search: 1, plus what support, recency and feedback add. Each addition has its cause."""

from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from citegraph.core import database, wording
from citegraph.core.database import Connection, Row
from citegraph.query.facts import PARENT_ROLES, Fact

_VOTE = 0.15
_MOST_VOTES = 4


@dataclass
class Weight:
    kind: str
    """support, recency or feedback."""
    change: float
    cause: str
    episode_ids: list[str]
    """The episodes behind it. Erasing one changes or removes it."""
    by: str | None = None
    at: datetime | None = None


def weights_of(db: Connection, fact: Fact) -> list[Weight]:
    (row,) = database.rows(db, "FROM fact_weights WHERE fact_id = ?", [fact.fact_id])
    latest = next(each for each in fact.citations if each.episode_id == row["latest_episode_id"])
    sources = f"{fact.independent_sources} independent source{'s' * (fact.independent_sources != 1)}"
    age = f"{wording.counted(row['days_behind'] or 0, 'day')} before the namespace's latest episode"
    recency = f"last supported {age}" if latest.occurred_at else "its support is undated"
    votes = """FROM feedback SEMI JOIN (FROM citations WHERE fact_id = ? AND role = 'supports') USING (triple_id)
        ORDER BY given_at"""
    has_votes = database.value(db, "SELECT true FROM feedback LIMIT 1")
    return [
        Weight("support", round(row["support"], 4), sources, parent_ids(fact)),
        Weight("recency", round(row["recency"], 4), recency, [latest.episode_id]),
        *_feedback_weights(database.rows(db, votes, [fact.fact_id]) if has_votes else []),
    ]


def feedback_totals(db: Connection, namespace: str) -> dict[int, float]:
    """By the facts' numbers in the index."""
    query = """SELECT number, feedback.* FROM feedback JOIN triple_facts USING (triple_id)
        JOIN search_facts USING (fact_id) WHERE namespace = ? ORDER BY number, given_at"""
    by_fact = groupby(database.rows(db, query, [namespace]), key=lambda row: row["number"])
    return {number: sum(each.change for each in _feedback_weights(list(votes))) for number, votes in by_fact}


def _feedback_weights(votes: list[Row]) -> list[Weight]:
    """From one fact's votes, oldest first. A giver counts once, and all together count for a few at most."""
    standing: dict[str, int] = {}
    weights, net, counted = [], 0, 0
    for vote in votes:
        by, sign = vote["given_by"], 1 if vote["useful"] else -1
        cause = f"{by} found it {'useful' if vote['useful'] else 'not useful'}"
        cause += ", in place of their last verdict" if by in standing else ""
        net += sign - standing.get(by, 0)
        standing[by] = sign
        before, counted = counted, max(-_MOST_VOTES, min(_MOST_VOTES, net))
        change = round(_VOTE * (counted - before), 4)
        weights.append(Weight("feedback", change, cause, vote["episode_ids"], by, vote["given_at"]))
    return weights


def parent_ids(fact: Fact) -> list[str]:
    return list(dict.fromkeys(each.episode_id for each in fact.citations if each.role in PARENT_ROLES))
