"""Chooses the words that follow the verb, and words them in the third person."""

from collections.abc import Iterator

from citegraph.extract.local.lexicon import is_person_noun, listed
from citegraph.extract.local.open.clauses import Clause
from citegraph.extract.local.open.dates import is_a_date
from citegraph.extract.local.open.referents import Referent, Referents
from citegraph.extract.local.open.tree import Node, in_order, render, words

_OF_THE_CLAUSE = ("nsubj", "csubj", "aux", "cop", "mark", "cc", "expl", "dislocated")
_NEVER = ("discourse", "vocative", "parataxis", "reparandum", "list", "dep", "orphan")
_THIRD_PERSON = {"i": "they", "we": "they", "me": "them", "my": "their", "our": "their", "mine": "theirs"}
_THIRD_PERSON |= {"myself": "themselves", "ourselves": "themselves", "ours": "theirs"}
_DASHES = ("-", "--", "–", "—")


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
        is_negated |= any(one.word in ("not", "never") and one.head and one.head.is_a("xcomp", "ccomp") for one in kept)
        after = self._top.sentence()[self._top.index :]
        if not is_negated and (dash := next((one for one in after if one.is_break and one.word in _DASHES), None)):
            kept = [one for one in kept if one.index < dash.index]  # What follows is an afterthought.
        while fault := next((one for one in kept if self._is_unclear(one, kept)), None):
            part = next((one for one in fault.upward() if one in kept and self._is_optional(one, kept)), None)
            if not part or is_negated:
                return None
            kept = _without(kept, part)
        while not is_negated and len(render(kept, [one.text for one in kept]).split()) > room:
            parts = [one for one in kept if self._is_optional(one, kept)]
            if not parts:
                break
            kept = _without(kept, parts[-1])
        while kept and _dangles(kept[-1]):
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
        if child in (clause.head, clause.subject) or child.is_a(*_NEVER) or child.tag == "INTJ":
            return True
        if child.is_a("advmod") and _is_filler(child):
            return not (child.previous and child.previous.word == "not" and node is not clause.head)
        if child.index > node.index and child.is_set_off:
            is_listed = child.first.previous is not None and child.first.previous.word in ",:"
            if child.is_a("acl", "advcl", "ccomp", "advmod", "obl") or (child.is_a("appos", "nmod") and not is_listed):
                return True
        if child.is_a("conj"):
            is_a_clause = child.is_clause and (node is clause.head or child.child("nsubj") is not None)
            if is_a_clause or child.said("cc") == {"but"}:
                return True
        if child.is_a("acl:relcl") and node.tag == "PROPN":
            return True
        if child.is_a("advcl"):
            is_bound = child.said("mark") & words("limits") or child.said("mark") == {"for", "to"}
            return child.index < node.index or bool(child.child("nsubj") and not is_bound)
        if node is clause.fronted:
            return child.is_a(*_OF_THE_CLAUSE, "case", "conj", "advmod", "obl", "acl:relcl")
        if node is not clause.head:
            return False
        if child.word in ("to", "about") and child.is_a("mark") and not node.is_verb:
            return False
        if child.is_a(*_OF_THE_CLAUSE) or (child.is_a("advmod") and child.word in words("negations")):
            return True
        if clause.lacks_be and not node.is_verb:
            return child.is_a("case", "conj", "acl:relcl", "appos")
        verb = node.child("cop") or node
        return child.index < verb.index or child.word in words("kept_adverbs")

    def _is_optional(self, node: Node, kept: list[Node]) -> bool:
        if node is self._top or not node.head or node.word in words("negations", "kept_adverbs"):
            return False
        if node.head.lemma in words("placings") and (node.word in ("here", "there") or node is node.head.child("obl")):
            return False
        if node.is_a("obl", "advcl"):  # A verb's first complement is needed.
            return any(node.head.index < one.index < node.first.index and one.tag in ("NOUN", "PROPN") for one in kept)
        if node.is_a("nmod"):
            return node.index > node.head.index and node.said("case") != {"of"}
        if node.is_a("acl") and "the" in node.head.said("det"):
            return False  # It tells which one is meant.
        return node.is_a("acl", "appos", "advmod") or (node.is_a("conj") and "or" not in node.said("cc"))

    def _is_unclear(self, node: Node, kept: list[Node]) -> bool:
        if node.unsure or node.word in words("unclear") or node.is_code:
            return True
        if node.form in ("VBZ", "VBP") and node.tag == "VERB" and not node.child("nsubj") and not node.is_a("conj"):
            return True  # The tree is wrong here.
        if node.is_a("acl") and node is kept[-1] and node.child("obj", "ccomp", "advcl", "xcomp"):
            return node.subtree()[-1].index > node.index  # "a note that covers"
        if node.word == "other" and node.previous and node.previous.word == "each" and self._subject.is_speaker:
            return True  # "We" has become one name.
        if node.word in ("i", "we") and not self._subject.is_speaker and node.head and node.head.form != "VBD":
            # It would become a name, with which the verb does not agree.
            return not any(one.word in ("me", "my") and one.index < node.index for one in kept)
        if node.word in words("first_person"):
            return not self._referents.pronoun(node) or (node.word == "us" and node.text != "US")
        if node.word in ("he", "she", "him", "his", "her"):
            is_own = node.form == "PRP$" and self._clause.subject and is_person_noun(self._clause.subject.word)
            return not (is_own or self._referents.pronoun(node))
        if node.word == "it":
            return not self._referents.pronoun(node)
        if node.word in ("they", "them", "their"):
            return not any(one.form == "NNS" and one.index < node.index for one in (*kept, self._clause.subject) if one)
        modifies = node.is_a("det", "mark", "nummod", "expl") or (
            node.word == "few" and node.head is not None and node.head.tag == "NOUN"
        )
        is_pointer = node.word in words("pointers") and not modifies and not node.child("nmod")
        is_relative = node.word in ("that", "which") and node.head is not None and node.head.is_a("acl:relcl")
        return is_pointer and not is_relative

    def wording(self, kept: list[Node]) -> list[str]:
        """What each word becomes."""
        said: list[str] = []
        meant = self._subject
        for node in kept:
            text = node.word if node.text.lower() != node.word else node.text
            other = self._referents.pronoun(node) if node.tag == "PRON" and node.word != "they" else None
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


def _dangles(last: Node) -> bool:
    """Whether it only led up to words that were left out, as "starting" does to a date."""
    is_a_link = last.tag in ("ADP", "CCONJ", "SCONJ", "DET") and last.is_a("case", "cc", "mark", "det")
    return is_a_link or last.word in ("starting", "beginning")


def _is_filler(node: Node) -> bool:
    phrase = " ".join(one.word for one in node.subtree())
    return phrase in listed("adverbs") or phrase.replace(" ", "_") in words("fillers")


def _without(kept: list[Node], part: Node) -> list[Node]:
    gone = set(part.subtree())
    return [one for one in kept if one not in gone]


def _is_cut_short(node: Node, kept: list[Node]) -> bool:
    """Whether it is one end of a word such as "call-out", and the other end is not kept."""
    mark = node.previous
    if not mark or not mark.is_joined:
        return False
    if mark.text in "(?" and mark.previous in kept:
        return node.text != ")"  # A call with arguments: "sort(x)".
    return mark.text in "-/." and (node in kept) != (mark.previous in kept)
