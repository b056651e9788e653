"""Facts that could change a policy's answer, if two things that look alike were one, or a time zone was left out."""

from collections import defaultdict
from datetime import datetime, timedelta
from functools import cached_property

from citegraph.core.config import Config, Policy
from citegraph.core.database import Connection
from citegraph.core.names import name_key
from citegraph.query.facts import HOLDING, Fact, select_facts
from citegraph.query.likeness import look_alike
from citegraph.query.lookup import Entity, among, describe_entity, entities_by_id
from citegraph.query.silence.objects import is_vague
from citegraph.query.silence.reader import LONGEST_QUOTE

# A local time written without its offset is read as UTC, and so may lie this far in the future.
WIDEST_OFFSET = timedelta(hours=14)


def awaiting_review(db: Connection, entity_ids: list[str]) -> list[tuple[str, str, str]]:
    """The doubtful pairs of these entities, both ways round, each with its kind."""
    either = f"{among('entity_id', entity_ids)} OR {among('other_id', entity_ids)}"
    pairs = db.execute(f"SELECT entity_id, other_id, kind FROM doubtful_pairs WHERE {either}").fetchall()
    return [pair for one, other, kind in pairs for pair in ((one, other, kind), (other, one, kind))]


class Doubts:
    """The facts of a subject and its look-alikes that bear on one policy. `own` are the subject's, of its predicate."""

    def __init__(self, db: Connection, config: Config, policy: Policy, subject: Entity, at: datetime) -> None:
        self._db, self._policy, self._subject, self._at = db, policy, subject, at
        self._vocabulary = config.vocabulary
        self._asked: dict[str, list[str]] = {}
        self._rules = config.predicates[policy.predicate]
        pairs = awaiting_review(db, [subject.entity_id])
        ids = [other for one, other, _ in pairs if one == subject.entity_id]
        self.has_unlisted_look_alikes = any(kind == "crowd" for *_, kind in pairs)
        self.look_alikes = {entity.entity_id: entity for entity in entities_by_id(db, ids)} if ids else {}
        opposed = [name for name, rules in config.predicates.items() if policy.predicate in rules.opposes]
        predicates = among("predicate", [policy.predicate, *self._rules.opposes, *opposed])
        self._facts = select_facts(db, f"{among('subject_id', [subject.entity_id, *ids])} AND {predicates}", {}, at)
        self.own = [fact for fact in self._facts if self._is_own(fact) and fact.predicate == policy.predicate]

    def named(self, thing: str) -> set[str]:
        """The objects that go by this name, a synonym of it, or this id."""
        key, same = name_key(thing), self._vocabulary.are_synonyms
        return {each for each, keys in self._keys.items() if each == thing or any(same(key, name) for name in keys)}

    def names_of(self, thing: str) -> list[str]:
        """What was asked about: a name, or an entity's id."""
        if thing not in self._asked:
            by_id = entities_by_id(self._db, [thing]) if thing.isalnum() else []
            self._asked[thing] = [each.name for each in by_id if each.namespace == self._subject.namespace] or [thing]
        return self._asked[thing]

    def might_satisfy(self, thing: str | None) -> list[str]:
        """Why a policy that no fact satisfies might hold all the same."""
        asked = near = set(self._keys)
        if thing is not None:
            asked = self.named(thing)
            keys = {*map(name_key, self.names_of(thing))}
            near = self._near(asked, keys)
            if self._rules.protected:
                near |= self._related(keys) | self._vague()
        return [
            self._explain(fact, thing)
            for fact in self._facts
            if fact.predicate == self._policy.predicate and not fact.negated and fact.object_id in near
            if (fact.status in HOLDING and not (self._is_own(fact) and fact.object_id in asked))
            or (self._rules.protected and self._is_dated_ahead(fact))
        ]

    def might_undo(self, held: Fact) -> list[str]:
        """Why a fact that satisfies the policy might not."""
        others = [fact for fact in self._facts if self._is_unweighed(fact, held)]
        if not others:
            return []
        near = self._near({held.object_id}, set())
        # A withdrawal in other words, unless they are the name of something else that was permitted.
        permitted = {fact.object_id for fact in self.own if not fact.negated}
        elsewhere = self._related(set().union(*(self._keys[each] for each in permitted - {held.object_id})))
        near |= (self._related(self._keys[held.object_id]) | (self._vague() - elsewhere)) - permitted
        return [self._explain(fact, held.object) for fact in others if self._goes_against(fact, held, near)]

    def _is_unweighed(self, fact: Fact, held: Fact) -> bool:
        """False if the rules of time have already set it against `held`, or if it is of another time."""
        if fact.status == "upcoming":
            return self._is_dated_ahead(fact)
        return not (self._is_own(fact) and (fact.object_id == held.object_id or _ended_before(fact, held)))

    def _goes_against(self, fact: Fact, held: Fact, near: set[str]) -> bool:
        if fact.predicate != self._policy.predicate:
            return not fact.negated and fact.object_id in near
        is_another_value = self._rules.single_valued and not fact.negated and fact.object_id != held.object_id
        denies_all = fact.negated and fact.object.lower() in self._rules.blanket_objects
        if (is_another_value or denies_all) and (not self._is_own(fact) or fact.status == "upcoming"):
            return True
        # Joined to `held`, an ended or disputed fact would bring along what ended or disputes it.
        spoils = self._policy.require == "all" and fact.parents_matching(self._policy.tags) < fact.parents
        return fact.object_id in near and (fact.negated or fact.status in ("ended", "disputed") or spoils)

    @cached_property
    def _keys(self) -> dict[str, set[str]]:
        if not self._facts:
            return {}
        keys = defaultdict(set)
        of_objects = among("entity_id", [fact.object_id for fact in self._facts])
        for fact in self._facts:
            keys[fact.object_id].add(name_key(fact.object))  # A value has no row in `names`.
        for entity_id, key in self._db.execute(f"SELECT entity_id, key FROM names WHERE {of_objects}").fetchall():
            keys[entity_id].add(key)
        return keys

    @cached_property
    def _doubtful_objects(self) -> list[tuple[str, str, str]]:
        return awaiting_review(self._db, list(self._keys)) if self._keys else []

    def _near(self, object_ids: set[str], keys: set[str]) -> set[str]:
        """These objects, and those that look like them or like one of these names."""
        keys = keys.union(*(self._keys[each] for each in object_ids))
        alike = {each for each, theirs in self._keys.items() if any(self._alike(a, b) for a in keys for b in theirs)}
        return object_ids | alike | {other for one, other, _ in self._doubtful_objects if one in object_ids}

    def _alike(self, one: str, other: str) -> bool:
        return look_alike(one, other) or self._vocabulary.are_synonyms(one, other)

    def _related(self, keys: set[str]) -> set[str]:
        """The objects that share a class with one of these names."""
        related = self._vocabulary.are_related
        return {each for each, theirs in self._keys.items() if any(related(a, b) for a in keys for b in theirs)}

    def _vague(self) -> set[str]:
        return {each for each, keys in self._keys.items() if all(map(is_vague, keys))}

    def _is_own(self, fact: Fact) -> bool:
        return fact.subject_id == self._subject.entity_id

    def _is_dated_ahead(self, fact: Fact) -> bool:
        """It has yet to start only because its episode, which we already hold, is dated a few hours from now."""
        if fact.status != "upcoming" or not fact.valid_at:
            return False
        starts_when_said = any(citation.occurred_at == fact.valid_at for citation in fact.citations)
        return starts_when_said and fact.created_at <= self._at and fact.valid_at <= self._at + WIDEST_OFFSET

    def _explain(self, fact: Fact, thing: str | None) -> str:
        if not self._is_own(fact):
            other = describe_entity(self._db, self.look_alikes[fact.subject_id])
            return f"a look-alike awaits review: {other}: {fact.statement} ({fact.status})"
        if fact.status == "upcoming":
            return f"an episode is dated a few hours from now, perhaps in local time: {fact.statement}"
        quote = " ".join(fact.citations[0].quote.split())[:LONGEST_QUOTE]
        return f"{fact.object!r} may be, or be like, {thing!r}: {fact.statement}, «{quote}»"


def _ended_before(fact: Fact, other: Fact) -> bool:
    return bool(fact.invalid_at and other.valid_at and fact.invalid_at <= other.valid_at)
