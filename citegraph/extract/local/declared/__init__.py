"""A user's own predicates and phrases, read from a sentence's tree in any voice, or as a noun.

senses     one form for the ways to say a relation, from a predicate's name or a sentence's words
arguments  names, dates and amounts
syntax     clauses, prepositions and antecedents
links      the pairs that a tree relates
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from citegraph.core.config import Config
from citegraph.core.config.ontology import VALUE, built_in
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.local.declared.arguments import Argument, Arguments
from citegraph.extract.local.declared.links import Link, Links
from citegraph.extract.local.declared.senses import KINDS, Kind, Sense, Wording, base, parts, sense, wordings, words
from citegraph.extract.local.declared.syntax import is_hearsay
from citegraph.extract.local.document import reaching_back
from citegraph.extract.local.open.reader import Reading
from citegraph.extract.local.open.tree import Node
from citegraph.extract.local.open.verbs import auxiliaries
from citegraph.extract.local.scene import Scene

_NAMED = ("Person", "Organization", "Location")


def declared_phrases(config: Config) -> list[tuple[str, str]]:
    """Each predicate with each way that the user has of saying it. The grammar has its own for the built-in ones."""
    found = []
    for name, entry in config.predicates.items():
        own = [] if name in built_in()["predicates"] else [entry.phrase, name]
        found += [(name, phrase) for phrase in dict.fromkeys([*entry.phrases, *own]) if phrase]
    return found


class Declared:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._wordings: dict[Sense, list[tuple[str, Wording, set[str]]]] = defaultdict(list)
        for name, phrase in declared_phrases(config):
            said = {base(word, tag) for word in parts(phrase) for tag in ("VERB", "NOUN")}
            for wording in wordings(phrase):
                self._wordings[wording.sense].append((name, wording, said))
        self._guarded = {name for name, entry in config.predicates.items() if entry.protected or entry.blanket_objects}
        self._guarded |= {policy.predicate for policy in config.policies.values()}

    @property
    def digest(self) -> str:
        """Of all in the config that bears on what is read."""
        read = [
            (name, phrase, entry.subject_type, entry.object_type, self._kind(entry.object_type), name in self._guarded)
            for name, phrase in sorted(declared_phrases(self._config))
            for entry in [self._config.predicates[name]]
        ]
        return hashlib.sha256(repr(read).encode()).hexdigest()[:8]

    def beside(self, triples: list[Candidate], episode: Passage, readings: list[Reading]) -> list[Candidate]:
        """Where both read a sentence, the grammar is trusted on built-in predicates, and the tree on the user's."""
        usual = built_in()["predicates"]
        taken = {(one.quote_end, one.predicate) for one in triples if one.predicate in usual}
        if not self._wordings:
            return triples
        hearsay = {one.scene.segment.end for one in readings if is_hearsay(one.tree)}
        found = [one for reading in readings for one in self._triples(episode, reading) if one.quote_end not in hearsay]
        read = hearsay | {one.quote_end for one in found}
        kept = [one for one in triples if one.predicate in usual or one.quote_end not in read]
        return kept + [one for one in found if (one.quote_end, one.predicate) not in taken]

    def _triples(self, episode: Passage, reading: Reading) -> list[Candidate]:
        scene = reading.scene
        links = list(Links(Arguments(scene, reading.tree, reading.referents)).of(reading.tree))
        found: dict[tuple[Node, frozenset[str]], Candidate] = {}
        for link in (*links, *_departures(links)):
            pair = frozenset((link.left.referent.name, link.right.referent.name))
            if len(pair) == 2 and (fits := sorted(self._fits(link), key=lambda fit: fit[0])):
                found.setdefault((link.head, pair), self._candidate(episode, scene, link, *fits[0][1:]))
        return list({(one.subject, one.predicate, one.object): one for one in found.values()}.values())

    def _fits(self, link: Link) -> Iterator[tuple[tuple[bool, ...], str, Argument, Argument]]:
        """Each predicate that it could be, after its rank: by its object's type, then by its very words."""
        for name, wording, said in self._wordings.get(link.sense, ()):
            entry = self._config.predicates[name]
            subject, target = (link.right, link.left) if wording.is_inverse else (link.left, link.right)
            kind, is_literal = self._kind(entry.object_type) or wording.kind, link.said <= said
            if link.left_acts not in (None, wording.needs_subject) or (name in self._guarded and not is_literal):
                continue
            if link.sense.link == "in" and target.kind != "date" and (link.preposition == "on") != ("on" in said):
                continue  # To work at is not to work on.
            if subject.kind in ("date", "amount") or (target.kind != kind if kind else False):
                continue
            if not kind and entry.object_type not in (None, VALUE) and target.kind in ("date", "amount"):
                continue
            if self._may_be(subject, entry.subject_type) and self._may_be(target, entry.object_type):
                is_typed = self._family(target.referent.type) == self._family(entry.object_type)
                yield (not kind, not is_typed, not is_literal), name, subject, target

    def _family(self, kind: str | None) -> str | None:
        entry = self._config.types.get(kind or "")
        return (entry and entry.family) or kind

    def _kind(self, declared: str | None) -> Kind | None:
        family = self._family(declared) or ""
        return "name" if family in _NAMED else next((kind for kind in KINDS if family.lower() in words(kind)), None)

    def _may_be(self, argument: Argument, declared: str | None) -> bool:
        wanted, seen = self._family(declared), self._family(argument.referent.type)
        return wanted not in _NAMED or (argument.kind == "name" and (seen == wanted or seen not in _NAMED))

    def _candidate(
        self, episode: Passage, scene: Scene, link: Link, name: str, subject: Argument, target: Argument
    ) -> Candidate:
        entry, one, other = self._config.predicates[name], subject.referent, target.referent
        is_number = (entry.object_type or "").lower() in ("number", "integer")
        is_bare = target.counted is not None and (is_number or target.counted.lemma in words("heads"))
        end = scene.segment.end
        start = reaching_back(scene.segment.start, end, one.named_at, other.named_at)
        valid_at, invalid_at = (None, None) if target.kind == "date" else _dates(link, episode.occurred_at)
        return Candidate(
            subject=one.name,
            subject_type=entry.subject_type or (one.type if one.type != VALUE else "Thing"),
            predicate=name,
            object=target.number if is_bare else other.name,
            object_type=entry.object_type or other.type,
            quote=episode.content[start:end],
            quote_start=start,
            negated=link.is_negated,
            valid_at=valid_at,
            invalid_at=invalid_at,
            context_ids=tuple(dict.fromkeys(one.context_ids + other.context_ids)),
        )


def _departures(links: list[Link]) -> Iterator[Link]:
    """Whoever is "reassigned from X to Y", or "unassigned from X", is no longer assigned to X."""
    arrivals = {(one.head, one.said) for one in links if one.sense.link == "to" and not one.is_negated}
    for link in links:
        if link.sense.link == "from" and link.right.kind != "date" and (link.head, link.said) in arrivals:
            yield replace(link, sense=replace(link.sense, link="to"), is_negated=True)
        elif link.sense.link == "from" and link.head.word.startswith("un") and not link.is_negated:
            yield replace(link, sense=sense([base(link.head.word.removeprefix("un"))], "to"), is_negated=True)


def _dates(link: Link, said: datetime | None) -> tuple[datetime | None, datetime | None]:
    head = link.head
    is_past = any(one.form in ("VBD", "VBN") for one in (head, *auxiliaries(head)))
    owners = (head, *head.all("obj", "obl", "nmod"))
    times = [one.time for owner in owners for one in (owner, *owner.all("obl", "nmod", "advmod")) if one.time]
    start = next((time.date(said, is_past) for time in times if time.is_start or (is_past and not time.is_end)), None)
    end = next((time.date(said, is_past) for time in times if time.is_end and not link.is_negated), None)
    return None if start and end and end <= start else start, end
