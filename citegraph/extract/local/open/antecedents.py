"""What "it" or "they" stands for: the last subject, or else the only thing that was just spoken of."""

from citegraph.extract.local.lexicon import is_person_noun, is_role
from citegraph.extract.local.open.tree import Node, words

_PLURAL = ("NNS", "NNPS")


def is_anaphoric(pronoun: Node) -> bool:
    """False of "it is hard to say", "it was a long day" and "we made it", which point at nothing that has a name."""
    verb = pronoun.head
    if not verb or pronoun.word not in ("it", "they"):
        return False
    if pronoun.is_a("obj"):
        return verb.lemma in words("handlings")
    if not pronoun.is_a("nsubj") or verb.child("csubj") or verb.lemma in words("impersonal"):
        return False
    is_exact = any(one.tag in ("NUM", "PROPN") or one.word == "my" for one in (verb, *verb.children))
    return verb.is_verb or (is_exact and verb.tag != "ADJ")


def things_in(nodes: list[Node], pronoun: Node) -> list[Node]:
    """The phrases among those words that it could mean. Only an object or a name is a rival to a subject."""
    things = [one for one in nodes if _may_be_meant(one, pronoun)]
    subjects = [one for one in things if one.is_a("nsubj", "csubj") and one.head and one.head.is_a("root", "conj")]
    if not pronoun.is_a("nsubj"):
        return [one for one in things if one not in subjects]
    rivals = [one for one in things if one not in subjects and (one.is_a("obj") or one.tag == "PROPN")]
    return subjects + rivals if subjects else things


def has_a_name_to_give(thing: Node, pronoun: Node) -> bool:
    is_vague = thing.tag == "PRON" or thing.unsure or thing.lemma in words("empty", "abstractions")
    return not is_vague and (pronoun.word == "it" or thing.form == "NNS")


def _may_be_meant(node: Node, pronoun: Node) -> bool:
    if node.tag == "PRON":
        return node.word in ("it", "this", "that", "they")  # It has no name to give, but it is a rival.
    is_activity = node.form == "VBG" and node.is_a("csubj", "xcomp")
    if node.time or not (
        is_activity or (node.tag in ("NOUN", "PROPN") and node.is_a("nsubj", "obj", "obl", "nmod", "conj"))
    ):
        return False
    if pronoun.word == "they":
        return node.form in _PLURAL or node.tag == "PROPN"
    is_person = is_person_noun(node.word) or is_role(node.word) or (node.person and node.person.type == "Person")
    return node.form not in _PLURAL and not is_person and node.relation != "nmod:poss"
