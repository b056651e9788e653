"""What the explorer and the API tell about one fact, one episode or one namespace."""

from dataclasses import dataclass
from datetime import datetime

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.database import Connection
from citegraph.core.errors import NotFoundError
from citegraph.query.facts import Fact
from citegraph.query.listing import find_fact
from citegraph.query.lookup import among
from citegraph.query.policy import Outcome, check, satisfies
from citegraph.query.search.weights import Weight, weights_of
from citegraph.store.folder import DataFolder

_MOST_RIVALS = 20
_MOST_CITING = 200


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


@dataclass
class Statement:
    fact_id: str
    statement: str
    status: str


@dataclass
class FactAccount:
    fact: Fact
    policies: list[PolicyAnswer]
    weights: list[Weight]
    rivals: list[Statement]
    """The facts that dispute it, or once did."""


@dataclass
class CitingFact(Statement):
    role: str
    quote_start: int
    quote_end: int


@dataclass
class EpisodeAccount:
    episode_id: str
    id: str
    namespace: str
    source: str
    occurred_at: datetime | None
    ingested_at: datetime
    speaker: str | None
    about: str | None
    thread: str | None
    file: str | None
    place: str | None
    tags: dict[str, str]
    extraction: str
    failure: str | None
    content: str
    cited_by: list[CitingFact]
    """The first 200, in the order of their quotes."""


@dataclass
class NamespaceSize:
    namespace: str
    episodes: int


def explain_fact(
    db: Connection, config: Config, folder: DataFolder, fact_id: str, namespace: str | None, at: datetime
) -> FactAccount:
    fact = find_fact(db, fact_id, namespace, at)
    answers = []
    for name, rule in config.policies.items():
        if rule.predicate == fact.predicate:
            answer = check(db, config, name, fact.subject_id, fact.object_id, fact.namespace, at, folder)
            matching, satisfied = fact.parents_matching(rule.tags), satisfies(fact, rule)
            doubts = [doubt.replace(fact.object_id, fact.object) for doubt in answer.doubts]
            answers.append(PolicyAnswer(name, rule.require, rule.tags, matching, satisfied, answer.outcome, doubts))
    rivals = database.rows(
        db,
        f"""SELECT fact_id, statement, status FROM statuses_at($at)
        WHERE subject_id = $subject AND fact_id IN (SELECT rival_id FROM disputes WHERE fact_id = $fact)
        ORDER BY statement LIMIT {_MOST_RIVALS}""",
        {"at": at, "subject": fact.subject_id, "fact": fact.fact_id},
    )
    return FactAccount(fact, answers, weights_of(db, fact), [Statement(**row) for row in rivals])


def explain_episode(db: Connection, episode_id: str, at: datetime) -> EpisodeAccount:
    found = database.rows(db, "FROM episodes WHERE episode_id = ?", [episode_id])
    if not found:
        raise NotFoundError(f"No episode has the id {episode_id!r}. It may have been erased or revised.")
    citing = database.rows(
        db,
        f"""SELECT DISTINCT fact_id, statement, status, role, quote_start, quote_end
        FROM citations JOIN statuses_at(?) USING (fact_id) WHERE episode_id = ?
        ORDER BY quote_start, statement, role LIMIT {_MOST_CITING}""",
        [at, episode_id],
    )
    columns = {name: found[0][name] for name in EpisodeAccount.__annotations__ if name != "cited_by"}
    return EpisodeAccount(**columns, cited_by=[CitingFact(**row) for row in citing])


def contents_of(db: Connection, episode_ids: list[str]) -> dict[str, str]:
    return dict(
        db.execute(f"SELECT episode_id, content FROM episodes WHERE {among('episode_id', episode_ids)}").fetchall()
    )


def list_namespaces(db: Connection, containing: str = "", limit: int | None = None) -> list[NamespaceSize]:
    query = "SELECT namespace, episodes FROM namespaces WHERE contains(lower(namespace), lower(?)) ORDER BY 1 LIMIT ?"
    return [NamespaceSize(**row) for row in database.rows(db, query, [containing, limit])]
