"""Every pair of things that a tree relates, with the words that relate them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from citegraph.extract.local.declared.arguments import Argument, Arguments, is_a_country
from citegraph.extract.local.declared.senses import DOES, HAS, Sense, base, noun_sense, sense, words
from citegraph.extract.local.declared.syntax import antecedent, areas, obliques, plain_clauses, possessor
from citegraph.extract.local.lexicon import is_role, listed
from citegraph.extract.local.open.clauses import Clause, clauses
from citegraph.extract.local.open.tree import Node
from citegraph.extract.local.open.verbs import auxiliaries, is_negated


@dataclass(frozen=True)
class Link:
    left: Argument
    sense: Sense
    right: Argument
    head: Node
    said: frozenset[str]
    """Its words, before any is taken for another."""
    preposition: str = ""
    is_negated: bool = False
    left_acts: bool | None = None
    """Where the verb has both a subject and an object, whether `left` is the subject."""


class Links:
    def __init__(self, arguments: Arguments) -> None:
        self._arguments = arguments

    def of(self, tree: list[Node]) -> Iterator[Link]:
        for clause in dict.fromkeys((*clauses(tree), *plain_clauses(tree))):
            yield from self._clause(clause)
        for node in tree:
            if node.tag in ("NOUN", "PROPN") and not node.unsure:
                yield from self._title(node)

    def _clause(self, clause: Clause) -> Iterator[Link]:
        head = clause.head
        helpers = {one.word for one in auxiliaries(head)}
        if head.unsure or clause.fronted or helpers & listed("modals"):
            return
        is_denied = is_negated(head) or any("no" in one.said("det") for one in (head, *head.all("obj")))
        is_over = bool(head.said("advmod") & {"formerly", "previously", "longer", "anymore"})
        inner = head.child("xcomp")
        if inner and inner.is_clause and head.lemma in words("beginning", "ceasing"):
            if is_denied or (head.lemma == "use" and (helpers or head.child("obj"))):
                return
            head, is_over = inner, head.lemma in words("ceasing")
        is_passive = head.form in ("VBN", "VBD") and (clause.lacks_be or bool(helpers & listed("be")))
        if not clause.subject and (head.form != "VBD" or head.previous or not head.child("obj")):
            return  # Only "Joined Pellam today" is surely of the speaker.
        found = list(self._verb(head, clause.subject, is_passive) if head.is_verb else self._noun(head, clause.subject))
        if is_denied and not is_over and len([*head.all("obj", "obl")]) > 1:
            return  # "Did not found Pellam in 1998" may deny either.
        yield from (replace(one, is_negated=True) if is_denied or is_over else one for one in found)
        if head.tag == "NOUN" and not (is_denied or is_over):  # "Pellam is a firm founded by Otto"
            for described in head.all("acl"):
                if described.said("nsubj") <= {"that", "which", "who"} and not described.child("mark"):
                    for one in (described, *described.all("conj")):
                        yield from self._clause(Clause(one, clause.subject, lacks_be=described.relation == "acl"))

    def _verb(self, head: Node, subject: Node | None, is_passive: bool) -> Iterator[Link]:
        verb, target = [base(head.word), *head.said("compound:prt")], head.child("obj")
        if head.is_a("acl:relcl") and head.first.word == "which" and subject is not head.head:
            target = head.head if target in (None, head.first) else target  # "Pellam, which Otto founded"
        subjects, targets = self._one(subject), self._arguments.all(target) if target else []
        if not is_passive:
            yield from _links(subjects, verb, DOES, targets, head)
        has_theme = target is not None and not is_passive and not any(one.kind == "amount" for one in targets)
        for link, node in obliques(head):
            others = self._arguments.all(node)
            if link == "by" and is_passive:
                yield from _links([one for one in others if one.kind != "date"], verb, DOES, subjects, head)
                continue
            yield from _links(subjects, verb, link, others, head, left_acts=has_theme or None)
            if head.lemma in words("placing", "taking_part") and not target:
                yield from self._classed(subjects, node, head)
            if has_theme:
                yield from _links(targets, verb, link, others, head, left_acts=False)
            for word in head.all("obj", "xcomp", "advmod"):  # "gives advice to"
                yield from _links(subjects, [*verb, base(word.word, "NOUN")], link, others, head)
        for link, node in obliques(target) if target else ():
            named = [*verb, base(target.word, "NOUN")] if target else verb
            yield from _links(subjects, named, link, self._arguments.all(node), head)
        for inner in head.all("xcomp"):  # "decided to drop"
            if inner.is_verb and (thing := inner.child("obj")):
                yield from _links(subjects, [*verb, base(inner.word)], DOES, self._arguments.all(thing), head)
        if head.lemma in words("having") and target and not is_passive:
            for thing in (target, *(one for one in target.subtree() if one.is_a("conj") and not one.is_clause)):
                yield from self._possession(subjects, thing, head)
        roles = [node for link, node in obliques(head) if link == "as" and (is_passive or not target)]
        roles += (head.all("xcomp") or head.all("obj")) if head.lemma in words("becoming") else []
        for role in roles:
            yield from self._noun(role, subject)
        if head.lemma in words("reaching") and subject:
            for node in (*head.all("obj"), *(node for link, node in obliques(head) if link in ("to", "at"))):
                amounts = [one for one in self._arguments.all(node) if one.kind == "amount"]
                yield from _attribute(self._owners(subject), subject, amounts, head)

    def _noun(self, head: Node, subject: Node | None) -> Iterator[Link]:
        """ "Otto is the founder of Pellam", "the founder of Pellam is Otto", "Otto is responsible for billing"."""
        subjects = self._one(subject)
        nouns = (head, *(one for one in head.all("conj") if one.tag == "NOUN" and not one.is_clause))
        for noun in nouns if head.said("case") <= {"as"} else ():
            owners = self._owners(noun) or [one for other in head.all("conj") for one in self._owners(other)]
            yield from _attribute(owners or self._owners(head), noun, subjects, head)
        if subject and not head.child("case"):
            yield from _attribute(self._owners(subject), subject, self._arguments.all(head), head)
        for link, node in obliques(head):
            for bases in _readings(head):
                left_acts = noun_sense(bases)[1] or None  # A founder in Leeds was not founded there.
                yield from _links(subjects, bases, link, self._arguments.all(node), head, left_acts)
            if link == "from" or (link == "in" and head.tag == "NOUN" and not noun_sense(_readings(head)[0])[1]):
                yield from self._classed(subjects, node, head)
            if link == "in":  # "is 40 m in length"
                amounts = [one for one in self._one(head) if one.kind == "amount"]
                yield from _attribute(subjects, node, amounts, head)
            if link == "with":
                yield from self._possession(subjects, node, head)
        if head.said("case") & {"in", "from"}:
            yield from self._classed(subjects, head, head)
        if "in" in head.said("case"):
            places = [one for one in self._arguments.all(head) if one.kind == "name"]
            yield from _links(subjects, ["locate"], "in", places, head)
        is_one_of = head.tag == "NUM" and not head.child("case")  # "one of the founders of"
        for noun in head.all("nmod") if is_one_of else ():
            yield from _attribute(self._owners(noun) or self._owners(head), noun, subjects, head)
        for noun in subject.all("nmod") if subject and subject.tag == "NUM" else ():
            yield from _attribute(self._owners(noun), noun, self._arguments.all(head), head)

    def _classed(self, owners: list[Argument], node: Node, head: Node) -> Iterator[Link]:
        """ "In the city of Leeds", "in the Hanseatic league": the noun says what the name is to the subject."""
        if node.tag == "NOUN" and not is_role(node.word):
            names = [*node.all("appos", "flat", "compound"), *(one for link, one in obliques(node) if link == "of")]
            values = [one for name in names[:1] for one in self._arguments.all(name) if one.kind == "name"]
            yield from _attribute(owners, node, values, head)
        if node.said("case") & {"in", "from"} and head.lemma not in words("taking_part"):
            for place in areas(node):
                countries = [one for one in self._one(place) if is_a_country(one.referent.name)]
                yield from _links(owners, ["country"], HAS, countries, head)

    def _possession(self, owners: list[Argument], thing: Node, head: Node) -> Iterator[Link]:
        """What follows "has": "revenue of $4m", "40 employees", "$4m in revenue", "Otto as its chair"."""
        values = self._arguments.all(thing)[:1]
        if values and values[0].kind == "amount":
            yield from _attribute(owners, thing, values, head)
        for link, node in (*obliques(thing), *obliques(head)):
            if link == "as" or (link in ("in", "of") and values and values[0].kind == "amount"):
                noun = node.child("nmod") if node.tag == "NUM" else node  # "as one of its founders"
                yield from _attribute(owners, noun or node, values, head)
        for word in head.subtree():
            if word.word == "of" and word.previous is thing and word.head and word.head is not thing:
                yield from _attribute(owners, thing, self._arguments.all(word.head), head)
        for named in (*thing.all("appos"), *(one for acl in thing.all("acl") for one in acl.all("xcomp"))):
            yield from _attribute(owners, thing, self._arguments.all(named), head)

    def _title(self, noun: Node) -> Iterator[Link]:
        """ "Pellam's founder, Otto", "Otto, founder of Pellam", "Pellam founder Otto"."""
        named = [one for one in noun.all("appos", "flat") if one.index > noun.index]
        first = noun.head if noun.head and noun.is_a("conj") and noun.head.tag == "NOUN" else noun
        if first.head and first.is_a("appos", "compound", "nmod:desc"):
            named.append(first.head)
        sharing = (noun, *noun.all("conj")) if named else ()
        owners = next((found for one in sharing if (found := self._owners(one))), [])
        for node in named if owners else ():
            values = [one for one in self._arguments.all(node) if one.kind == "name"]
            yield from _attribute(owners, noun, values[: None if noun.form == "NNS" else 1], noun)

    def _owners(self, noun: Node) -> list[Argument]:
        """A founder in Leeds did not found it, nor does a teacher at a school teach it."""
        if base(noun.word, "NOUN") in words("areas") and not noun.child("amod", "nmod:poss"):
            return []
        is_a_doer = noun_sense([base(noun.word, "NOUN")])[1]
        is_a_person = is_a_doer or is_role(noun.word)
        links = {"of", "for", "at", "in"} - ({"at", "in"} if is_a_doer else {"in"} if is_a_person else set())
        nodes = [*map(possessor, noun.all("nmod:poss")), *(node for link, node in obliques(noun) if link in links)]
        nodes += [one for one in noun.all("compound") if one.tag == "PROPN" and noun.tag == "NOUN"]
        clause = noun.head if noun.head and noun.is_a("nsubj") else noun
        place = antecedent(clause)
        is_there = "where" in (clause.head if clause.head and clause.is_a("conj") else clause).said("advmod")
        if place and is_there and ("the" in noun.said("det") or not is_a_person):
            nodes.append(place)  # "Italy, where the capital is Rome"
        found = self._arguments.all(nodes[0]) if nodes else []
        return [one for one in found if one.kind in ("name", None)]

    def _one(self, node: Node | None) -> list[Argument]:
        return [found] if (found := self._arguments.one(node)) else []


def _readings(noun: Node) -> list[list[str]]:
    """The noun with all that describes it, and with only what changes its meaning."""
    described = [one for child in noun.all("amod", "compound") for one in child.subtree() if one.text[0].isalpha()]
    bases = [base(one.word, "NOUN") for one in described if one.tag != "PROPN" or noun.tag == "PROPN"]
    head = base(noun.word, "NOUN")
    return [
        [*(base(one.word, "NOUN") for one in described), head],
        [*(one for one in bases if one not in words("idle", "narrowing", "over")), head],
    ]


def _links(
    lefts: list[Argument],
    bases: list[str],
    link: str,
    rights: list[Argument],
    head: Node,
    left_acts: bool | None = None,
) -> Iterator[Link]:
    for left, right in product(lefts, rights):
        yield Link(left, sense(bases, link), right, head, frozenset(bases), link, left_acts=left_acts)


def _attribute(owners: list[Argument], noun: Node, values: list[Argument], head: Node) -> Iterator[Link]:
    is_over = bool(noun.said("amod", "compound") & words("over"))
    for owner, value, (is_short, bases) in product(owners, values, enumerate(_readings(noun))):
        meaning, from_value = noun_sense(bases)
        if value.counted is noun:
            value = replace(value, referent=replace(value.referent, name=value.number), counted=None)
        left, right = (value, owner) if from_value else (owner, value)
        yield Link(left, meaning, right, head, frozenset(bases), is_negated=is_over and bool(is_short))
