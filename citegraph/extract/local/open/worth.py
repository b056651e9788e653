"""Tells what is worth a note from courtesies, idioms and words that mean nothing alone."""

from citegraph.core.config.ontology import VALUE
from citegraph.extract.local.lexicon import listed
from citegraph.extract.local.open.clauses import Clause
from citegraph.extract.local.open.referents import Referent
from citegraph.extract.local.open.tree import Node, words
from citegraph.extract.local.open.verbs import Verb


def is_worth_a_note(clause: Clause, subject: Referent, verb: Verb, rest: list[Node]) -> bool:
    head = clause.head
    if _is_a_manner_of_speaking(head, rest):
        return False
    is_personal = any(one.word in ("i", "me", "my", "myself") for one in rest)
    if subject.type == VALUE and not _may_be_subject(clause, verb, rest, is_personal):
        return False
    if subject.is_group and verb.is_simple_present and not any(one.tag in ("PROPN", "NUM") for one in rest):
        return False  # "We all need a rest" is of anyone.
    if clause.subject and subject.type == "Thing" and clause.subject.lemma in words("abstractions"):
        return False
    if is_personal and clause.subject and not subject.is_speaker and any(map(is_telling, clause.subject.subtree())):
        return sum(one.tag in ("NOUN", "VERB", "ADJ") for one in rest) > 0
    if rest[0] is head and head.is_verb:
        return not subject.is_speaker or head.lemma in words("events")
    is_quality = head.tag == "ADJ" and subject.type != VALUE and not subject.is_speaker
    return any(is_telling(one) for one in rest) or (is_quality and head.word not in words("praise"))


def _is_a_manner_of_speaking(head: Node, rest: list[Node]) -> bool:
    chain = [head, *(one for one in rest if one.is_a("xcomp"))]
    if head.lemma in words("talk") or head.word in words("talk"):
        return True
    if head.lemma in words("only_with_verb") and not head.child("xcomp", "advcl", "ccomp"):
        return True
    if head.child("ccomp") and head.lemma not in words("decisions"):
        return True
    pairs = (f"{one.lemma} {child.lemma}" for one in chain for child in one.children)
    return any(pair in words("idioms") for pair in pairs)


def _may_be_subject(clause: Clause, verb: Verb, rest: list[Node], is_personal: bool) -> bool:
    """A common noun is one where it bears on the speaker, or is a particular thing to which something happens."""
    node = clause.subject
    if not node or not any(is_telling(one) for one in node.subtree()):
        return False
    is_exact = any(one.tag in ("NUM", "PROPN") and one.word != "one" for one in rest)
    is_event = verb.lemma != "be" and (verb.is_past or verb.is_passive)
    return is_personal or ((is_exact or is_event) if node.child("det") else is_exact and is_event)


def is_telling(node: Node) -> bool:
    if node.tag in ("PROPN", "NUM"):
        return node.word != "one"
    if node.tag == "NOUN":
        if node.said("det") & words("pointers") and not node.child("amod", "compound"):
            return False
        return node.lemma not in words("empty", "abstractions") and node.word not in words("empty", "abstractions")
    if node.tag == "VERB":
        return (node.form == "VBG" and node.word in listed("hobbies")) or node.lemma in words("events")
    return node.tag == "ADJ" and node.word in words("states")
