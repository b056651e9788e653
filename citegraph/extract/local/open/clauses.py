"""Finds what a tree asserts: main clauses, and those within them that the speaker also vouches for."""

from collections.abc import Iterator
from dataclasses import dataclass

from citegraph.extract.local.lexicon import is_person_noun, is_role, listed
from citegraph.extract.local.open.tree import Node, words
from citegraph.extract.local.open.verbs import auxiliaries, is_negated

_RELATIVES = ("who", "which", "that")


@dataclass(frozen=True)
class Clause:
    head: Node
    """The verb, or what follows "is"."""
    subject: Node | None
    """None where a speaker leaves out "I"."""
    lacks_be: bool = False
    """As in "Ann, our treasurer," and "Pellam, founded by Bo,"."""
    fronted: Node | None = None
    """An object that stands before its verb: "the boat that I built"."""


def clauses(nodes: list[Node]) -> Iterator[Clause]:
    for node in nodes:
        if node.head and node.is_a("appos", "acl"):
            yield from _descriptions(node, node.head) if _is_taken_as_real(node.head) else ()
        elif node.is_clause and is_asserted(node):
            yield from _main(node)


def is_asserted(node: Node) -> bool:
    if any(_is_a_report(child) for child in node.all("parataxis", "advcl")):
        return False  # "The deal is off, Bo says."
    marks, head = node.said("mark") - ({"to"} if node.child("cop") else set()), node.head
    if marks - words("factive_marks") or any(child.said("mark") & words("conditions") for child in node.all("advcl")):
        return False
    if not head:
        return True
    if node.is_a("conj", "parataxis", "list"):
        is_choice = any("or" in one.said("cc") for one in (node, *node.all("conj")))
        if is_choice or (_is_a_report(head) and not node.is_a("conj")):
            return False
        return is_asserted(head) or (node.is_a("parataxis") and node.is_set_off and not head.is_clause)
    if node.is_a("advcl"):
        is_past = "VBD" in {one.form for one in (node, *auxiliaries(node))}
        is_given = marks & words("causes") or (is_past and (marks or "when" in node.said("advmod")))
        return bool(is_given and node.child("nsubj")) and _is_taken_as_real(head)
    is_known = node.is_a("ccomp") and head.lemma in words("factives") and not is_negated(head)
    return is_known and node.first.form[0] != "W" and _is_taken_as_real(head)


def _is_a_report(node: Node) -> bool:
    return node.lemma in words("reports") and not node.child("obj", "xcomp", "ccomp")


def _is_taken_as_real(node: Node) -> bool:
    """Whether the clause around it is asserted, and tells of what is and not of what might be."""
    clause = next(one for one in node.upward() if one.is_clause or not one.head)
    is_unreal = {one.word for one in auxiliaries(clause)} & words("unreal") or is_negated(clause)
    return is_asserted(clause) and not is_unreal and not node.unsure


def _main(node: Node) -> Iterator[Clause]:
    if any("or" in other.said("cc") for other in node.all("conj") if other.is_clause):
        return
    owner = node
    while owner.is_a("conj") and owner.head and not owner.child("nsubj", "csubj", "expl"):
        owner = owner.head
    if owner.child("expl") or not owner.is_clause or (node is not owner and not _shares_subject(node, owner)):
        return
    subjects = owner.all("nsubj", "csubj")
    if subjects and subjects[-1].word in ("i", "we") and not owner.child("nsubj:outer"):
        subjects = subjects[-1:]  # What stands before it has been misread.
    if not subjects:
        if (
            owner.is_a("root", "parataxis")
            and not owner.child("aux:pass")
            and not _before_verb(owner, ("INTJ", "PUNCT"))
        ):
            yield Clause(node, None)
    elif len(subjects) == 1 and _is_next_to_verb(subjects[0], owner):
        others = subjects[0].all("conj")
        if not any(member.said("cc") & {"or", "nor", "/"} for member in others):
            yield Clause(node, subjects[0])
            yield from (Clause(node, member) for member in others if member.tag in ("PROPN", "PRON"))


# A parser errs on about one word in eight. These checks turn most of its errors into silence.


def _before_verb(node: Node, skipped: tuple[str, ...] = ()) -> Node | None:
    """The word before the verb and its auxiliaries, past adverbs and times."""
    before = min((node, *node.all("aux", "cop")), key=lambda one: one.index).previous
    while before and (before.time or before.tag in ("ADV", *skipped) or before.word in ("not", "all", "both")):
        before = before.previous
    return before


def _shares_subject(node: Node, first: Node) -> bool:
    if node.form == "VB" and not auxiliaries(node) and first.form not in ("VB", "VBP"):
        return False  # "I've been busy, and look at this" is an order.
    before = _before_verb(node)
    return before is not None and before.word in (",", "and", "but", "&")


def _is_next_to_verb(subject: Node, verb: Node) -> bool:
    """False also in minutes, where "Otto, moved to next week" is what Otto said."""
    before, phrase = _before_verb(verb), subject.subtree()
    if not before or subject.index > before.index:
        return False
    marks = [one for one in _whole(verb)[subject.index : before.index + 1] if one.is_break]
    if before.tag == "PUNCT":
        return before.word in ('"', "”") or (
            before.word in (",", ")")
            and bool(subject.child("appos", "acl", "nmod"))
            and len(marks) > (before.word == ",")
        )
    return before in phrase and (not marks or subject.child("conj") is not None)


def _may_have_a_name(noun: Node) -> bool:
    return is_person_noun(noun.word) or is_role(noun.word) or noun.word in listed("animals", "firms")


def _whole(node: Node) -> list[Node]:
    return list(node.upward())[-1].subtree()


def _descriptions(node: Node, noun: Node) -> Iterator[Clause]:
    subject = node.child("nsubj")
    if node.is_a("appos"):
        if (
            noun.tag == "PROPN"
            and node.tag == "NOUN"
            and noun.is_a("nsubj", "obj", "obl")
            and node.first.is_a("det", "nmod")
        ):
            yield Clause(node, noun, lacks_be=True)
        elif node.tag == "PROPN" and noun.tag == "NOUN" and noun.child("nmod") and _may_have_a_name(noun):
            is_addressed = node.is_set_off and all(
                one.index <= node.index or one.tag == "PUNCT" for one in _whole(node)
            )
            yield from () if is_addressed else [Clause(noun, node, lacks_be=True)]
    elif node.relation == "acl":
        if node.form == "VBN" and noun.tag == "PROPN" and node.is_set_off and not subject:
            yield Clause(node, noun, lacks_be=True)
    elif subject and subject.word in _RELATIVES:
        if noun.tag == "PROPN" or (node.is_set_off and subject.word == "who"):
            yield from (Clause(one, noun) for one in (node, *node.all("conj")) if one is node or not one.child("nsubj"))
    elif subject and node.tag == "VERB" and not node.child("xcomp", "ccomp", "aux:pass", "cop"):
        gap = node.child("obj")
        is_adjacent = node.first.previous is noun and node.first.word in (subject.word, *_RELATIVES)
        if (not gap or gap.word in _RELATIVES) and is_adjacent and node.lemma in words("makings"):
            yield Clause(node, subject, fronted=noun)
