"""Puts right those errors of the parser that give a tree which no English sentence has."""

from itertools import pairwise

from citegraph.extract.local.lexicon import lemmas, verb_form
from citegraph.extract.local.open.tree import Node, in_order


def repair(nodes: list[Node]) -> None:
    for node in nodes:
        subjects = [one for one in node.all("nsubj", "csubj") if one.relation != "nsubj:outer"]
        for first, second in pairwise(subjects):
            if second.tag == "PROPN" and second.first.previous is first and first.tag == "NOUN":
                _attach(second, first, "appos")  # "my colleague Ann"
            elif second.is_set_off or second.word in ("i", "we"):
                first.relation = "dislocated"  # A verb has one subject.
        before, after = node.previous, node.following
        if node.is_a("flat") and before and before.is_a("conj") and before.head is node.head:
            _attach(node, before, "flat")  # "Ann Roe and Bo Ng" has no Ann Roe Ng.
        if node.word == "not" and before and before.is_verb and after and after.word == "to" and after.head:
            _attach(node, after.head, "advmod")  # "decided not to"
        if node.form in ("NN", "NNS") and node.child("det"):
            node.tag = "NOUN"
        if node.tag == "NOUN" and node.text.istitle() and before and (node.form == "NNP" or _ends_a_name(node)):
            for part in (node, *(one for one in node.all("compound") if one.text.istitle())):
                part.tag, part.form = "PROPN", "NNP" + "S" * part.form.endswith("S")
        if node.form == "NN" and node.text.istitle() and not lemmas(node.word) and not node.child("det", "nmod"):
            node.tag, node.form = "PROPN", "NNP"
        if node.is_a("case") and node.head and node.head.is_a("compound") and node.head.head:
            _attach(node, node.head.head, "case")  # A preposition governs the whole name.
        if node.form == "$" and node.is_a("parataxis", "dep") and not node.is_set_off:
            node.relation = "obl"
        if node.is_a("csubj") and after and after.is_a("nsubj") and after.head is node.head:
            for child in list(node.children):
                _attach(child, after, "nmod")
            _attach(node, after, "compound")  # "Operating profit at Varn"
        if before and before.word == "&" and node.is_a("conj") and node.head and node.head.tag == node.tag == "PROPN":
            node.relation = "flat"
        if node.word == "no" and node.is_a("advmod"):
            node.tag = "ADV"
        node.unsure |= after is not None and after.word == "ta"  # "Gotta" is what ought to be.
        if node.text.lower() == "gon":
            node.tag, node.form = "VERB", "VBG"
        if not node.head and not node.is_clause and (verb := _lost_verb(node)):
            node.children.remove(verb)
            verb.head, verb.relation, verb.children = None, "root", in_order([node, *verb.children])
            node.head, node.relation = verb, "nsubj"
        name = node.child("compound")
        if not node.head and not subjects and name and name.tag == "PROPN" and _is_a_verb_after_all(node, nodes):
            node.tag, node.form, name.relation = "VERB", "VBZ", "nsubj"
            for child in node.all("acl", "nmod"):
                child.relation = "xcomp" if child.is_a("acl") else "obl"


def _attach(node: Node, head: Node, relation: str) -> None:
    if not node.head or node in head.upward():
        return
    node.head.children.remove(node)
    node.head, node.relation = head, relation
    head.children = in_order([*head.children, node])


def _ends_a_name(noun: Node) -> bool:
    """ "Works" in "Orlo Works", whose first word is in no dictionary."""
    return any(one.text.istitle() and not lemmas(one.word) for one in noun.all("compound"))


def _lost_verb(noun: Node) -> Node | None:
    """ "Opened", in "Varn, which makes kettles, opened a shop"."""
    verb, aside = noun.child("parataxis"), noun.child("acl:relcl", "appos")
    is_lost = verb and aside and aside.index < verb.index and verb.form in ("VBD", "VBZ") and not verb.child("nsubj")
    return verb if is_lost else None


def _is_a_verb_after_all(root: Node, nodes: list[Node]) -> bool:
    """ "Varn plans to hire." is read as "Varn plans", a noun, though it ends as a sentence does."""
    has_tense = any(one.form in ("VBZ", "VBP", "VBD", "MD") for one in nodes if one is not root)
    is_followed = root.form == "VBZ" or any(one.said("mark") == {"to"} for one in root.all("acl"))
    return verb_form(root.word) == "s" and is_followed and not has_tense and nodes[-1].text == "."
