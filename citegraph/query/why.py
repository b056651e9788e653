"""All that `why` tells of one fact, on every surface."""

from dataclasses import dataclass
from datetime import datetime

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.database import Connection
from citegraph.query.facts import Fact, StatedFact
from citegraph.query.lookup import among, look_up
from citegraph.query.policy import Outcome, check, satisfies
from citegraph.query.search.weights import Weight, weights_of
from citegraph.store.folder import DataFolder

_MOST_RIVALS = 20


@dataclass
class PolicyAnswer:
    policy: str
    require: str
    tags: dict[str, str]
    parents_matching: int
    """How many of this fact's parents carry all those tags."""
    satisfied: bool
    """Whether this fact satisfies the policy."""
    outcome: Outcome
    """The answer of `check` for its subject and object, which other facts bear on too."""
    doubts: list[str]


@dataclass(kw_only=True)
class Why(Fact):
    policies: list[PolicyAnswer]
    weights: list[Weight]
    rivals: list[StatedFact]
    """The first 20 facts that dispute it, or once did."""


def explain_fact(db: Connection, config: Config, fact: Fact, at: datetime, folder: DataFolder | None) -> Why:
    """A look back at what was known then has no `folder`, and no weights, since they rank today's search."""
    answers = []
    for name, rule in config.policies.items():
        if rule.predicate == fact.predicate:
            answer = check(db, config, name, fact.subject_id, fact.object_id, fact.namespace, at, folder)
            matching, satisfied = fact.parents_matching(rule.tags), satisfies(fact, rule)
            doubts = [doubt.replace(fact.object_id, fact.object) for doubt in answer.doubts]
            answers.append(PolicyAnswer(name, rule.require, rule.tags, matching, satisfied, answer.outcome, doubts))
    weights = weights_of(db, fact) if folder else []
    return Why(**vars(fact), policies=answers, weights=weights, rivals=_rivals(db, fact, at))


def _rivals(db: Connection, fact: Fact, at: datetime) -> list[StatedFact]:
    if not (ids := database.column(db, look_up("SELECT rival_id FROM disputes", "fact_id", [fact.fact_id]))):
        return []
    query = f"""SELECT fact_id, statement, status FROM statuses_at(?)
        WHERE subject_id = ? AND {among("fact_id", ids)} ORDER BY statement LIMIT {_MOST_RIVALS}"""
    return [StatedFact(**row) for row in database.rows(db, query, [at, fact.subject_id])]
