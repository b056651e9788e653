"""Whether a policy holds for a subject. Silence must never read as "no allergy", so the answer may be unknown."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from citegraph.core.config import Config, Policy
from citegraph.core.database import Connection
from citegraph.core.errors import CitegraphError, NotFoundError, unknown
from citegraph.query.doubts import Doubts
from citegraph.query.facts import HOLDING, Fact
from citegraph.query.lookup import find_entity, find_namespace
from citegraph.query.unextracted import has_unextracted, names_for, unextracted_about

Outcome = Literal["holds", "fails", "unknown"]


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
    if thing is not None and not thing.strip():
        raise CitegraphError("The object is empty. Name one, or leave it out to ask about any.")
    policy = config.policies[name]
    try:
        subject = find_entity(db, who, namespace)
    except NotFoundError:
        # Someone whose only episode is unextracted has no entity yet.
        if who.strip() and (unread := unextracted_about(db, find_namespace(db, namespace), [], [who])):
            return Answer(name, who, None, thing, "unknown", doubts=unread)
        raise

    doubts = Doubts(db, config, policy, subject, at)
    asked = None if thing is None else doubts.named(thing)
    held = [fact for fact in doubts.own if satisfies(fact, policy) and (asked is None or fact.object_id in asked)]
    outcome: Outcome = "holds" if held else "fails"
    answer = Answer(name, subject.name, subject.entity_id, thing, outcome, doubts.own, [fact.fact_id for fact in held])
    if held and policy.require == "any" and config.predicates[policy.predicate].protected:
        return answer  # A warning is never softened to "unknown".

    if doubts.has_unlisted_look_alikes:
        answer.doubts.append("too many look-alikes await review to weigh them all")
    if has_unextracted(db):
        entity_ids = [subject.entity_id, *doubts.look_alikes]
        answer.doubts += unextracted_about(db, subject.namespace, entity_ids, names_for(db, entity_ids))
    if not held:
        answer.doubts += doubts.might_satisfy(thing)
    elif all(against := [doubts.might_undo(fact) for fact in held]):
        answer.doubts += [doubt for each in against for doubt in each]
    if answer.doubts:
        answer.outcome, answer.doubts = "unknown", list(dict.fromkeys(answer.doubts))
    return answer
