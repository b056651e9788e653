"""Tells what is worth a note from courtesies, idioms and words that mean nothing alone."""

from citegraph.core.config.ontology import VALUE
from citegraph.extract.local.lexicon import listed
from citegraph.extract.local.open.clauses import Clause
from citegraph.extract.local.open.referents import Referent
from citegraph.extract.local.open.tree import Node, words
from citegraph.extract.local.open.verbs import Verb

_TELLING, _FAINT = 3, 1
_SHORT_SENTENCE, _LONG_SENTENCE = 10, 30
_SPEAKER = ("i", "me", "my", "myself")


def is_worth_a_note(clause: Clause, subject: Referent, verb: Verb, rest: list[Node]) -> bool:
    """Its words must weigh as much as one telling noun. `rest` is what was kept after the verb."""
    head = clause.head
    lacks_object = head.lemma in words("transitive") and not head.child("obj", "xcomp", "ccomp", "compound:prt")
    lacks_object &= not any(one.form == "$" for one in head.children)
    if _is_talk(head) or (lacks_object and not verb.is_passive and not clause.fronted):
        return False
    weight = sum(map(_weight, rest if verb.is_simple_present else {head, *rest}))
    is_exact = any(one.tag in ("NUM", "PROPN") and one.word != "one" for one in rest)
    is_general = verb.is_simple_present and not is_exact and verb.lemma in words("light")
    if subject.is_group and is_general:
        return False  # "We all need a rest" is of anyone.
    if subject.is_speaker or not clause.subject:
        return weight >= _TELLING
    phrase = clause.subject.subtree()
    is_clear = clause.subject.tag == "PRON" or sum(map(_weight, phrase)) > _FAINT
    if any(one.word in _SPEAKER for one in rest):
        return weight >= _TELLING or (is_clear and (weight > 0 or head.lemma not in words("light")))
    if not is_clear or (subject.type == VALUE and not _is_particular(clause.subject, head, verb, is_exact)):
        return False
    is_quality = head.tag == "ADJ" and head.word not in words("praise") and not (subject.type == VALUE and verb.is_past)
    is_a_deed = subject.type != VALUE and head.is_verb and _weight(head) > 0 and not verb.is_simple_present
    return weight >= _TELLING or is_quality or is_a_deed or (rest[0] is head and head.is_verb)


def is_telling(node: Node) -> bool:
    """Whether the word would mean something away from the conversation."""
    return _weight(node) == _TELLING


def _is_particular(noun: Node, state: Node, verb: Verb, is_exact: bool) -> bool:
    """Whether a common noun as subject is one thing that a reader could place. That takes two signs."""
    signs = [
        is_exact,
        noun.child("nummod") is not None,
        "will" in verb.phrase or (verb.is_past and (verb.lemma != "be" or noun.tag == "VERB")),
        "the" in noun.said("det"),
        state.word in words("states") or (verb.is_passive and "being" in verb.phrase),
        noun.child("compound") is not None or any(one.word in _SPEAKER for one in noun.subtree()),
        "the" in noun.said("det") and len(noun.sentence()) <= _SHORT_SENTENCE,
    ]
    return sum(signs) > 1 and len(noun.sentence()) <= _LONG_SENTENCE


def _is_talk(head: Node) -> bool:
    if {head.lemma, head.word} & words("talk") or (head.lemma == "look" and head.said("xcomp") & words("praise")):
        return True
    if head.word == "wait" or (head.lemma == "agree" and head.form == "VBP"):  # "I can't wait", "I agree"
        return True
    if head.lemma in words("only_with_verb") and not head.child("xcomp", "advcl", "ccomp"):
        return True
    return head.child("ccomp") is not None and head.lemma not in words("decisions")


def _weight(node: Node) -> int:
    is_a_language = node.tag == "ADJ" and node.is_a("obj") and node.text.istitle()
    if node.tag in ("PROPN", "NUM") or is_a_language or (node.word == "it" and node.is_a("obj")):
        return _TELLING * (node.word != "one")
    if {node.lemma, node.word} & words("empty", "light", "praise") or (
        node.head and f"{node.head.lemma}_{node.lemma}" in words("idioms")
    ):
        return 0
    if node.tag == "NOUN":
        is_pointed_at = node.said("det") & {"this", "that", "these", "those"} and not node.child("amod", "compound")
        is_abstract = {node.lemma, node.word} & words("abstractions")
        if is_pointed_at and not is_abstract and node.head and node.head.lemma in words("makings"):
            return _TELLING - _FAINT  # "bought these skis"
        return _FAINT if is_abstract or is_pointed_at else _TELLING
    if node.word in words("states") or (
        node.tag == "VERB" and (node.word in listed("hobbies") or node.lemma in words("events"))
    ):
        return _TELLING
    return _FAINT if node.tag in ("VERB", "ADJ") else 0
