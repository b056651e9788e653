"""A clause as a statement: a subject, the source's own verb, and an object."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from citegraph.core.config.ontology import VALUE
from citegraph.extract.interface import Candidate
from citegraph.extract.local.open.clauses import Clause
from citegraph.extract.local.open.complements import Complement
from citegraph.extract.local.open.dates import interval, is_fixed, times_of
from citegraph.extract.local.open.names import name_parts
from citegraph.extract.local.open.referents import Referent, Referents, named
from citegraph.extract.local.open.tree import Node, render, words
from citegraph.extract.local.open.verbs import Verb, as_bare_event, read_verb
from citegraph.extract.local.open.worth import is_worth_a_note

_USUAL_LENGTH, _LONGEST = 16, 24
_ARTICLES = ("a", "an", "the")
_MOST_LINK_WORDS = 3
_MOST_NAME_WORDS, _LONGEST_NAME = 6, 44


@dataclass(frozen=True)
class Statement:
    subject: Referent
    verb: Verb
    object: Referent
    phrase: str
    predicate: str
    words: tuple[Node, ...]
    """The verb, and all that was kept after it."""
    valid_at: datetime | None = None
    invalid_at: datetime | None = None
    cited: tuple[Referent, ...] = ()
    """Those whom pronouns within it stand for."""

    @property
    def text(self) -> str:
        return f"{self.subject.name} {self.phrase} {self.object.name}"

    def candidate(self, predicate: str, quote: str, quote_start: int) -> Candidate:
        referents = (self.subject, *self.cited)
        return Candidate(
            subject=self.subject.name,
            subject_type=self.subject.type,
            predicate=predicate,
            object=self.object.name,
            object_type=self.object.type,
            quote=quote,
            quote_start=quote_start,
            negated=self.verb.is_negated,
            valid_at=self.valid_at,
            invalid_at=self.invalid_at,
            context_ids=tuple(dict.fromkeys(turn for one in referents for turn in one.context_ids)),
            phrase=self.phrase,
        )


def statements(clause: Clause, referents: Referents, said: datetime | None) -> Iterator[Statement]:
    head = clause.head
    subject = referents.subject(clause.subject)
    if not subject or head.unsure or (clause.subject and clause.subject.unsure):
        return
    if not (verb := _verb(clause, subject)):
        return
    complement, times = Complement(clause, subject, referents), times_of(head)
    room = _USUAL_LENGTH - len(f"{subject.name} {verb.phrase}".split())
    is_planned = not verb.is_past and any(map(is_fixed, times))
    rest = complement.choose(room, is_negated=verb.is_negated, keeps_dates=is_planned)
    if rest is not None and all(one.is_a("compound:prt") or one.word in words("directions") for one in rest):
        if times and not subject.is_speaker:
            rest = complement.choose(room, is_negated=verb.is_negated, keeps_dates=True)  # "was founded in 1998"
        elif bare := as_bare_event(verb, head):
            verb, rest = bare, [head, *rest]
    if not rest or len(rest) > room + _LONGEST - _USUAL_LENGTH or not is_worth_a_note(clause, subject, verb, rest):
        return
    valid_at, invalid_at = interval(times, verb, said)
    if verb.is_negated and times and not (valid_at or invalid_at) and not any(one.time for one in rest):
        return  # Without its time, "did not run today" would say too much.
    wording = complement.wording(rest)
    for at, target in _objects(head, verb, rest, wording):
        phrase = f"{verb.phrase} {render(rest[:at], wording[:at])}".strip()
        predicate = _predicate(verb, rest[:at])
        if target.name.casefold() != subject.name.casefold():
            cited = tuple(complement.cited)
            yield Statement(subject, verb, target, phrase, predicate, (head, *rest), valid_at, invalid_at, cited)


def _verb(clause: Clause, subject: Referent) -> Verb | None:
    node, head = clause.subject, clause.head
    is_one_of_several = node is not None and node.form != "NNS" and bool(node.is_a("conj") or node.child("conj"))
    is_singular = not node or subject.is_speaker or (is_one_of_several and " and " not in subject.name)
    verb = read_verb(
        head, is_singular=is_singular, lacks_subject=not node, lacks_be=clause.lacks_be, is_gerund=clause.is_gerund
    )
    is_one = node and node.form in ("NN", "NNP") and node.lemma not in words("bodies") and " and " not in subject.name
    if not verb or (verb.is_plural and is_one):
        return None  # "Ann take notes" is an order, or a list of words.
    if any("no" in one.said("det") for one in (head, *head.all("obj"))):
        return None if verb.is_negated else replace(verb, is_negated=True)
    return verb


def _objects(head: Node, verb: Verb, rest: list[Node], wording: list[str]) -> list[tuple[int, Referent]]:
    """Where the object starts, and what it is. Names at the end are objects of their own, one statement each."""
    start = 0
    while start < len(rest) - 1 and _is_a_link(rest[start], head, rest) and _fits(verb, rest[: start + 1]):
        start += 1
    for node in rest[start:]:
        members = [node, *(one for one in node.all("conj") if one in rest)]
        names = [name for one in members if (name := named(one))]
        if len(names) < len(members) or node.is_a("conj", "appos", "compound", "flat", "nmod:poss"):
            continue
        parts = [one for member in members for one in name_parts(member)]
        at = rest.index(parts[0]) if parts[0] in rest else 0
        is_last = all(one in parts or one.word == "and" for one in rest[at:])
        before = [one for one in rest[start:at] if one.word not in _ARTICLES]
        is_plain = all(one.text.islower() and one.tag not in ("PRON", "PROPN", "NUM") for one in before)
        is_linked = not before or (before[-1].tag == "ADP" and is_plain and len(before) <= _MOST_LINK_WORDS)
        if is_last and is_linked and _fits(verb, rest[:at]):
            return [(at, name) for name in names]
    return [(start, Referent(render(rest[start:], wording[start:]), VALUE))]


def _is_a_link(node: Node, head: Node, rest: list[Node]) -> bool:
    """Whether the word belongs with the verb: "gave up", "is proud of", "plans to adopt"."""
    if node.text.istitle() and node.previous:
        return False
    if node.word == "no" and node.is_a("det"):
        return True
    if node.is_a("compound:prt", "case", "mark", "fixed") or (node.is_a("advmod") and node.word in words("directions")):
        return node.word not in words("approximations") or not any(one.tag == "NUM" for one in rest)
    has_complement = any(one in rest for one in node.all("obj", "obl", "xcomp", "ccomp", "advcl"))
    return has_complement and node.tag in ("VERB", "ADJ") and (node is head or node.is_a("xcomp", "advcl"))


def _predicate(verb: Verb, link: list[Node]) -> str:
    said = " ".join([verb.name, *(one.word for one in link if one.word not in (*_ARTICLES, "no"))])
    return "_".join(re.findall(r"[^\W_]+", said))


def _fits(verb: Verb, link: list[Node]) -> bool:
    name = _predicate(verb, link)
    return len(name) <= _LONGEST_NAME and name.count("_") < _MOST_NAME_WORDS
