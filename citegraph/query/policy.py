"""Whether a policy holds for a subject. Silence must never read as "no allergy", so the answer may be unknown."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from citegraph.core import database
from citegraph.core.config import Config, Policy
from citegraph.core.database import Connection
from citegraph.core.errors import CitegraphError, NotFoundError, unknown
from citegraph.core.records import REVIEW
from citegraph.deconflict.agents import may_overrule
from citegraph.query.doubts import WIDEST_OFFSET, Doubts
from citegraph.query.facts import HOLDING, Citation, Fact
from citegraph.query.lookup import find_entity, find_namespace, look_up
from citegraph.query.silence.objects import Thing
from citegraph.query.silence.permission import PermissionReader
from citegraph.query.silence.reader import Excerpt
from citegraph.query.silence.records import Records
from citegraph.query.silence.waiting import waiting
from citegraph.query.silence.warning import WarningReader
from citegraph.store.folder import DataFolder

Outcome = Literal["holds", "fails", "unknown"]
_UNREAD = {"pending": "awaits extraction", "failed": "failed extraction", "unread": "could not be read"}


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
    passages: list[Excerpt] = field(default_factory=list)
    """Those of the doubts that are words of an episode."""
    denials: list[Excerpt] = field(default_factory=list)
    """Words such as "NKDA". With no fact and no denial, a policy fails only because nothing is recorded."""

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
    db: Connection,
    config: Config,
    name: str,
    who: str,
    thing: str | None,
    namespace: str | None,
    at: datetime,
    folder: DataFolder | None,
) -> Answer:
    """`folder` is where input may be waiting. A look back at what was known then has none."""
    if name not in config.policies:
        raise unknown("policy", name, config.policies)
    if thing is not None and not thing.strip():
        raise CitegraphError("The object is empty. Name one, or leave it out to ask about any.")
    policy = config.policies[name]
    rules = config.predicates[policy.predicate]
    try:
        subject = find_entity(db, who, namespace)
    except NotFoundError:
        # Someone of whom nothing has been extracted has no entity yet.
        answer = Answer(name, who, None, thing, "unknown")
        records = Records(db, find_namespace(db, namespace), [], who)
        _read_against_silence(answer, records, config, [thing] if thing else [])
        answer.doubts += _unextracted(records, policy.predicate) + (waiting(records, folder, config) if folder else [])
        if not answer.doubts:
            raise
        return answer

    doubts = Doubts(db, config, policy, subject, at)
    asked = None if thing is None else doubts.named(thing)
    held = [fact for fact in doubts.own if satisfies(fact, policy) and (asked is None or fact.object_id in asked)]
    outcome: Outcome = "holds" if held else "fails"
    answer = Answer(name, subject.name, subject.entity_id, thing, outcome, doubts.own, [fact.fact_id for fact in held])
    if held and policy.require == "any" and rules.protected:
        return answer  # A warning is never softened to "unknown".

    records = Records(db, subject.namespace, [subject.entity_id, *doubts.look_alikes], who)
    if doubts.has_unlisted_look_alikes:
        answer.doubts.append("too many look-alikes await review to weigh them all")
    answer.doubts += _unextracted(records, policy.predicate)
    is_warning = rules.protected or (policy.require == "any" and not rules.blanket_objects)
    if not held:
        answer.doubts += doubts.might_satisfy(thing)
        if is_warning:
            _read_against_silence(answer, records, config, doubts.names_of(thing) if thing else [])
    else:
        passages = [[] for _ in held] if is_warning else _read_against_permissions(records, config, held, at)
        against = [[*doubts.might_undo(fact), *map(_quoted, each)] for fact, each in zip(held, passages, strict=True)]
        if all(against):
            answer.doubts += [doubt for each in against for doubt in each]
            answer.passages = list({each.doubt_id: each for found in passages for each in found}.values())
    if folder and is_warning != bool(held):
        answer.doubts += waiting(records, folder, config)
    if answer.doubts:
        answer.outcome, answer.doubts = "unknown", list(dict.fromkeys(answer.doubts))
    return answer


def _unextracted(records: Records, predicate: str) -> list[str]:
    return [
        f"episode {row['id']} from {row['source']} {_UNREAD[row['extraction']]} "
        f"[doubt {row['episode_id']}:{predicate}:0-{row['characters']}]"
        for row in records.unextracted(predicate)
    ]


def _read_against_silence(answer: Answer, records: Records, config: Config, names: list[str]) -> None:
    things = [Thing(tuple(names), config.vocabulary)] if names else []
    known = [Thing((fact.object,), config.vocabulary) for fact in answer.facts if not fact.negated]
    reader = WarningReader(records, config, config.policies[answer.policy].predicate, things)
    answer.passages, answer.denials = reader.against_silence(known)
    answer.doubts += map(_quoted, answer.passages)


def _read_against_permissions(records: Records, config: Config, held: list[Fact], at: datetime) -> list[list[Excerpt]]:
    """For each fact, the passages that may take it back."""
    things = [Thing((fact.object,), config.vocabulary) for fact in held]
    reader = PermissionReader(records, config, held[0].predicate, things)
    found = []
    for fact, thing in zip(held, things, strict=True):
        passages = reader.against_permission(thing)
        grants = _grants(records.db, fact) if passages else []
        found.append([each for each in passages if _still_stands(each, grants, config, at)])
    return found


def _grants(db: Connection, fact: Fact) -> list[Citation]:
    """Its supports, without an assistant's, which only repeat an earlier one."""
    supports = [each for each in fact.citations if each.role == "supports"]
    ids = [each.episode_id for each in supports]
    query = look_up("SELECT episode_id, speaker_role FROM episodes", "episode_id", ids)
    echoes = {row["episode_id"] for row in database.rows(db, query) if row["speaker_role"] == "assistant"}
    return [each for each in supports if each.episode_id not in echoes]


def _still_stands(passage: Excerpt, grants: list[Citation], config: Config, at: datetime) -> bool:
    """True unless it comes after the time in question, or before a grant that could overrule a plain withdrawal."""
    said = passage.occurred_at
    if said and said > at + WIDEST_OFFSET:
        return False
    return not any(
        passage.quote_end <= each.quote_start
        if each.episode_id == passage.episode_id
        else said and each.occurred_at and said < each.occurred_at
        for each in grants
        if each.source == REVIEW or may_overrule(config, (each.source, each.id), (passage.source, passage.id))
    )


def _quoted(passage: Excerpt) -> str:
    words = " ".join(f"«{' '.join(each.split())}»" for each in (passage.quote, passage.reply) if each)
    return f"episode {passage.id} from {passage.source} says {words} [doubt {passage.doubt_id}]"
