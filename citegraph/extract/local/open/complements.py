"""Chooses the words that follow the verb, and words them in the third person."""

import re
from collections.abc import Iterator

from citegraph.extract.local.lexicon import listed
from citegraph.extract.local.open.clauses import Clause
from citegraph.extract.local.open.referents import Referent, Referents
from citegraph.extract.local.open.tree import Node, in_order, words

_OF_THE_CLAUSE = ("nsubj", "csubj", "aux", "cop", "mark", "cc", "expl", "dislocated")
_NEVER = ("discourse", "vocative", "parataxis", "reparandum", "list", "dep", "orphan")
_THIRD_PERSON = {"i": "they", "we": "they", "me": "them", "my": "their", "our": "their", "mine": "theirs"}
_THIRD_PERSON |= {"myself": "themselves", "ourselves": "themselves", "ours": "theirs"}
_CODE = re.compile(r"://|^www\.|[`=<>{}\\|\[\]*]")
_LASTING = re.compile(r"for |every |each |all |\w+days$|weekends|as a |when i ")


class Complement:
    def __init__(self, clause: Clause, subject: Referent, referents: Referents) -> None:
        self._clause, self._subject, self._referents = clause, subject, referents
        self._top = clause.fronted or clause.head
        self.cited: list[Referent] = []
        """Those whom its pronouns stand for."""

    def choose(self, room: int, *, is_negated: bool, keeps_dates: bool) -> list[Node] | None:
        """At most `room` words if it can be cut to that, and None if it can't be understood alone.

        Cutting a denial would widen it: not to work on Sundays is not "not to work".
        """
        kept = in_order([one for one in self._below(self._clause.head, keeps_dates) if one.tag != "PUNCT"])
        while fault := next((one for one in kept if self._is_unclear(one, kept)), None):
            part = next((one for one in fault.upward() if one in kept and self._is_optional(one, kept)), None)
            if not part or is_negated or (part.is_a("obl") and part.head and part.head.lemma in words("placings")):
                return None
            kept = _without(kept, part)
        while not is_negated and len(render(kept, [one.text for one in kept]).split()) > room:
            parts = [one for one in kept if self._is_optional(one, kept)]
            if not parts:
                break
            kept = _without(kept, parts[-1])
        while kept and kept[-1].tag in ("ADP", "CCONJ", "SCONJ", "DET") and kept[-1].is_a("case", "cc", "mark", "det"):
            kept.pop()
        return None if any(_is_cut_short(one, kept) for one in self._clause.head.subtree()) else kept

    def _below(self, node: Node, keeps_dates: bool) -> Iterator[Node]:
        clause = self._clause
        if node is not clause.head or not node.is_verb:
            yield node
        if node is clause.head and clause.fronted:
            yield from self._below(clause.fronted, keeps_dates)
        for child in node.children:
            if not self._is_left_out(child, node) and not (is_a_date(child) and not keeps_dates):
                yield from self._below(child, keeps_dates)

    def _is_left_out(self, child: Node, node: Node) -> bool:
        clause = self._clause
        if child in (clause.head, clause.subject) or child.is_a(*_NEVER):
            return True
        if child.is_a("advmod") and " ".join(one.word for one in child.subtree()) in listed("adverbs") | words(
            "fillers"
        ):
            return not (child.previous and child.previous.word == "not" and node is not clause.head)
        if child.index > node.index and child.is_set_off and child.is_a("acl", "advcl", "ccomp", "advmod", "obl"):
            return True
        if child.is_a("appos", "nmod") and child.first.previous and child.first.previous.word == "(":
            return True
        if child.is_a("conj") and child.is_clause and (node is clause.head or child.child("nsubj")):
            return True
        if child.is_a("acl:relcl") and node.tag == "PROPN":
            return True
        if child.is_a("advcl"):
            return child.index < node.index or bool(child.child("nsubj") and not child.said("mark") & words("limits"))
        if node is clause.fronted:
            return child.is_a(*_OF_THE_CLAUSE, "case", "conj", "advmod", "obl", "acl:relcl")
        if node is not clause.head:
            return False
        if child.word == "to" and child.is_a("mark"):
            return False
        if child.is_a(*_OF_THE_CLAUSE) or (child.is_a("advmod") and child.word in words("negations")):
            return True
        if clause.lacks_be and not node.is_verb:
            return child.is_a("case", "conj", "acl:relcl", "appos")
        verb = node.child("cop") or node
        return child.index < verb.index or child.word in words("kept_adverbs")

    def _is_optional(self, node: Node, kept: list[Node]) -> bool:
        if node is self._top or not node.head:
            return False
        if node.is_a("obl", "advcl"):  # A verb's first complement is needed.
            return any(node.head.index < one.index < node.first.index and one.tag in ("NOUN", "PROPN") for one in kept)
        if node.is_a("nmod"):
            return node.index > node.head.index and node.said("case") != {"of"}
        return node.is_a("acl", "appos", "advmod") or (node.is_a("conj") and "or" not in node.said("cc"))

    def _is_unclear(self, node: Node, kept: list[Node]) -> bool:
        if node.unsure or node.word in words("unclear") or _CODE.search(node.text):
            return True
        if node.word in words("first_person"):
            return not self._referents.pronoun(node) or (node.word == "us" and node.text != "US")
        if node.word in ("he", "she", "him", "his", "her"):
            return not self._referents.pronoun(node)
        if node.word in ("they", "them", "their"):
            return not any(one.form == "NNS" and one.index < node.index for one in (*kept, self._clause.subject) if one)
        is_pointer = node.word in words("pointers") and not node.is_a("det", "mark", "nummod", "expl")
        is_relative = node.word in ("that", "which") and node.head is not None and node.head.is_a("acl:relcl")
        return is_pointer and not is_relative

    def wording(self, kept: list[Node]) -> list[str]:
        """What each word becomes."""
        said: list[str] = []
        meant = self._subject
        for node in kept:
            text = node.word if node.text.lower() != node.word else node.text
            other = self._referents.pronoun(node) if node.tag == "PRON" else None
            if other and other.name != meant.name:
                text = f"{other.name}'s" if node.form == "PRP$" or node.word == "mine" else other.name
                self.cited.append(other)
                meant = other
            elif other:
                text = _THIRD_PERSON.get(node.word, text)
            elif node.word in ("am", "was") and node.previous and node.previous.word == "i":
                text = {"am": "are", "was": "were"}[node.word] if said[-1:] == ["they"] else text
            elif not node.previous and node.tag != "PROPN":
                text = node.word
            said.append(text)
        return said


def is_a_date(node: Node) -> bool:
    """Whether the phrase says when, and nothing more. How long or how often is part of what is said."""
    if not node.time or not node.is_a("obl", "advmod", "nmod", "obj") or _LASTING.match(node.time.when):
        return False
    return all(one.time for one in node.all("case")) and not (node.head and node.head.time is node.time)


def _without(kept: list[Node], part: Node) -> list[Node]:
    gone = set(part.subtree())
    return [one for one in kept if one not in gone]


def render(nodes: list[Node], said: list[str]) -> str:
    """Joins words with the spacing and the marks that stood between them."""
    text = ""
    for before, node, word in zip([None, *nodes], nodes, said, strict=False):
        if before:
            mark = node.previous
            if mark and mark.previous is before and mark.tag == "PUNCT" and mark.text in ",-/:.&":
                text += before.gap + mark.text + mark.gap
            elif mark is not before or before.gap or (word != node.text and word[0].isalpha()):
                text += " "
        text += word
    return text


def _is_cut_short(node: Node, kept: list[Node]) -> bool:
    """Whether it is one end of a word such as "call-out", and the other end is not kept."""
    mark = node.previous
    if not mark or mark.gap or not mark.previous or mark.previous.gap or mark.text not in "-/.":
        return False
    return (node in kept) != (mark.previous in kept)
