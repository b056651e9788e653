"""Whether a policy holds for a subject. Silence must never read as "no allergy", so the answer may be unknown."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from rapidfuzz import fuzz

from citegraph import database
from citegraph.config import Config, Policy
from citegraph.database import Connection
from citegraph.errors import NotFoundError, unknown
from citegraph.query.facts import HOLDING, Fact, select_facts
from citegraph.query.lookup import Entity, aliases, among, describe_entity, entities_by_id, find_entity, find_namespace

Outcome = Literal["holds", "fails", "unknown"]

# "penicilin" scores 95 against "penicillin", and "ampicillin" 80.
_LOOK_ALIKE_SCORE = 82


@dataclass
class Answer:
    policy: str
    subject: str
    subject_id: str | None
    object: str | None
    outcome: Outcome
    facts: list[Fact] = field(default_factory=list)
    """All the subject's facts of the policy's predicate, whatever their object or status."""
    satisfied_by: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """What could change the answer, and so makes it unknown."""

    def __bool__(self) -> bool:
        raise TypeError("An answer may be unknown, so it is neither true nor false: compare its `outcome`.")


def satisfies(fact: Fact, policy: Policy) -> bool:
    if fact.negated or fact.predicate != policy.predicate:
        return False
    matching = fact.parents_matching(policy.tags)
    if policy.require == "any":
        return fact.status in HOLDING and matching > 0
    return fact.status == "current" and matching == fact.parents


def check(
    db: Connection, config: Config, name: str, who: str, thing: str | None, namespace: str | None, at: datetime
) -> Answer:
    if name not in config.policies:
        raise unknown("policy", name, config.policies)
    policy = config.policies[name]
    try:
        subject = find_entity(db, who, namespace)
    except NotFoundError:
        # Someone whose only episode is unextracted has no entity yet.
        if doubts := _unextracted(db, find_namespace(db, namespace), [], [who], whole_names_only=True):
            return Answer(name, who, None, thing, "unknown", doubts=doubts)
        raise

    facts = _facts_of(db, [subject], policy, at)
    is_asked, is_near = _object_tests(db, facts, thing)
    satisfied_by = [fact.fact_id for fact in facts if is_asked(fact) and satisfies(fact, policy)]
    answer = Answer(
        name, subject.name, subject.entity_id, thing, "holds" if satisfied_by else "fails", facts, satisfied_by
    )
    if satisfied_by and policy.require == "any" and config.predicates[policy.predicate].protected:
        return answer  # A warning is never softened to "unknown".

    def could_change(fact: Fact) -> bool:
        if satisfied_by:
            return fact.status != "ended" and not satisfies(fact, policy)
        return fact.status in HOLDING and not fact.negated

    look_alikes = _look_alikes(db, subject)
    theirs = _facts_of(db, look_alikes, policy, at)
    is_theirs_asked, is_theirs_near = _object_tests(db, theirs, thing)
    relevant = {
        fact.subject_id for fact in theirs if could_change(fact) and (is_theirs_asked(fact) or is_theirs_near(fact))
    }
    entity_ids = [entity.entity_id for entity in (subject, *look_alikes)]
    answer.doubts = [
        *_unextracted(db, subject.namespace, entity_ids, aliases(db, subject.entity_id)),
        *(
            f"a look-alike awaits review: {describe_entity(db, each)}"
            for each in look_alikes
            if each.entity_id in relevant
        ),
        *(
            f"{fact.object!r} looks like {thing!r}: {fact.statement}"
            for fact in facts
            if is_near(fact) and could_change(fact)
        ),
    ]
    if answer.doubts:
        answer.outcome = "unknown"
    return answer


def _facts_of(db: Connection, subjects: list[Entity], policy: Policy, at: datetime) -> list[Fact]:
    if not subjects:
        return []
    of_subjects = among("subject_id", [subject.entity_id for subject in subjects])
    return select_facts(db, f"{of_subjects} AND predicate = $predicate", {"predicate": policy.predicate}, at)


def _object_tests(
    db: Connection, facts: list[Fact], thing: str | None
) -> tuple[Callable[[Fact], bool], Callable[[Fact], bool]]:
    """Two tests of a fact: its object is the thing asked about; it is not, but looks like it."""
    if thing is None or not facts:
        return (lambda fact: True), (lambda fact: False)
    of_objects = among("entity_id", [fact.object_id for fact in facts])
    keys = db.execute(f"SELECT entity_id, key, name_key(?) FROM names WHERE {of_objects}", [thing]).fetchall()
    same = {entity_id for entity_id, key, asked in keys if key == asked or entity_id == thing}
    near = {entity_id for entity_id, key, asked in keys if _look_alike(key, asked)} - same
    return (lambda fact: fact.object_id in same), (lambda fact: fact.object_id in near)


def _look_alike(one: str, other: str) -> bool:
    """A slip of the pen, or a longer name for what may be the same: "penicillin V", "peanut oil" and "peanuts"."""
    shorter, longer = sorted((re.findall(r"\w+", one), re.findall(r"\w+", other)), key=len)
    within = all(any(fuzz.ratio(word, each) >= _LOOK_ALIKE_SCORE for each in longer) for word in shorter)
    return (within and bool(shorter)) or fuzz.ratio(one, other) >= _LOOK_ALIKE_SCORE


def _look_alikes(db: Connection, subject: Entity) -> list[Entity]:
    query = "SELECT if(entity_id = $1, other_id, entity_id) FROM doubtful_pairs WHERE entity_id = $1 OR other_id = $1"
    ids = database.column(db, query, [subject.entity_id])
    return entities_by_id(db, ids) if ids else []


def _unextracted(
    db: Connection, namespace: str, entity_ids: list[str], names: list[str], whole_names_only: bool = False
) -> list[str]:
    """Unextracted episodes that mention the subject, use any word of a name of theirs, or share a thread with them."""
    if not database.value(db, "SELECT true FROM episodes WHERE extraction <> 'done' LIMIT 1"):
        return []
    words = [] if whole_names_only else [word for name in names for word in re.findall(r"\w{3,}", name)]
    found = database.rows(
        db,
        rf"""WITH theirs AS (SELECT episode_id FROM mentions WHERE {among("entity_id", entity_ids)}),
        threads AS (SELECT DISTINCT source, thread FROM episodes SEMI JOIN theirs USING (episode_id)),
        names AS (
            SELECT '(^|[^a-z0-9])(' || string_agg(regexp_escape(name_key(name)), '|') || ')($|[^a-z0-9])' AS pattern
            FROM unnest($names::VARCHAR[]) AS given(name)
        )
        SELECT id, source, extraction FROM episodes AS each, names
        WHERE extraction <> 'done' AND namespace = $namespace AND (
            episode_id IN (FROM theirs)
            OR EXISTS (FROM threads WHERE threads.source = each.source AND threads.thread = each.thread)
            OR regexp_matches(name_key(concat_ws(' ', speaker, about, content)), pattern)
        )
        ORDER BY occurred_at DESC, id""",
        {"namespace": namespace, "names": [*names, *words]},
    )
    state = {"pending": "awaits extraction", "failed": "failed extraction"}
    return [f"episode {row['id']} from {row['source']} {state[row['extraction']]}" for row in found]
