"""What a phrase is as a subject or an object: a name, a date, an amount or a described thing."""

import re
from dataclasses import dataclass

from citegraph.core.config.ontology import VALUE
from citegraph.extract.local.declared.senses import Kind, words
from citegraph.extract.local.lexicon import CLOSED, is_role, lemmas, listed
from citegraph.extract.local.open.referents import Referent, Referents, named
from citegraph.extract.local.open.tree import Node, in_order
from citegraph.extract.local.open.worth import is_telling
from citegraph.extract.local.scene import Scene

_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")


@dataclass(frozen=True)
class Argument:
    referent: Referent
    kind: Kind | None
    """None for a thing that is only described: "the parser"."""
    number: str = ""
    """An amount without what it counts."""
    counted: Node | None = None


class Arguments:
    """Those of one sentence."""

    def __init__(self, scene: Scene, tree: list[Node], referents: Referents) -> None:
        self._content, self._tree, self._referents = scene.sentence.content, tree, referents

    def all(self, node: Node | None) -> list[Argument]:
        """One for each member of a list. "Ann or Bo" is sure of neither."""
        others = [one for part in (node, *node.all("flat", "appos")) for one in part.all("conj")] if node else []
        members = [node, *(one for one in others if not one.is_clause)]
        if any(one and "or" in one.said("cc") for one in members):
            return []
        found = [self.one(member) for member in members]
        return [one for one in found if one and found[0] and one.kind == found[0].kind]

    def one(self, node: Node | None) -> Argument | None:
        if node and node.unsure:
            return None
        if node and node.time:
            return self._date(node)
        if node and node.tag != "PRON":
            beside = (*node.all("appos", "flat"), *self._tree[node.index + 1 : node.index + 2])
            is_a_title = node.text.islower() and node.tag == "NOUN"  # "the bakery Pellam"
            titled = next((one for one in beside if is_a_title and is_of_a_name(one)), node)
            return self._name(titled) or self._amount(node) or self._described(node)
        referent = self._referents.subject(node)
        return Argument(referent, "name") if referent and not (referent.is_group and referent.is_speaker) else None

    def _described(self, node: Node) -> Argument | None:
        """ "The billing service", "olive oil". What needs more words than those is left to an open statement."""
        parts = in_order([node, *(one for child in node.all("det", "amod", "compound") for one in child.subtree())])
        if node.tag not in ("NOUN", "PROPN") or not is_telling(node) or node.said("det") - {"the"}:
            return None
        if node.child("nmod:poss") or any("of" in one.said("case") for one in node.all("nmod")):
            return None
        if node.child("det") and len(parts) == 2 and node.lemma in listed("firms"):
            return None  # "The company" would join every company.
        is_particular = node.child("det") and len(parts) > 2
        parts = parts[1:] if is_particular and is_of_a_name(parts[1]) else parts
        return Argument(Referent(self._text(parts), "Thing" if is_particular else VALUE), None)

    def _date(self, node: Node) -> Argument | None:
        """Only one with its year, which will read the same later."""
        time = node.time
        span = [one for one in self._tree if one.time is time and one.tag != "PUNCT"]
        while span and span[0].word in (*(time.lead.split() if time else ()), "the"):
            span.pop(0)
        text = self._text(span) if span else ""
        return Argument(Referent(text, "Date"), "date") if _YEAR.search(text) else None

    def _name(self, node: Node) -> Argument | None:
        """Capitals show where a name ends more surely than the tree does."""
        if node.text.isdecimal() and node.previous and is_of_a_name(node.previous) and not node.child("case"):
            node = node.previous  # "Kestrel 2"
        first, last = self._reach(node, -1), self._reach(node, 1)
        if not is_of_a_name(node) or (
            first is last and not node.previous and node.tag != "PROPN" and lemmas(node.word)
        ):
            return None
        known, name = named(node), self._text([first, last])
        if name.lower() in listed("not_names") or is_role(name.lower()):
            return None
        kind = known.type if known and known.name == name else "Thing"
        area = next((one for one in node.all("appos") if is_of_a_name(one) and not one.child("det")), None)
        if area and kind != "Person" and self._reach(area, -1).index == last.index + 2 and not node.child("conj"):
            is_after_comma = self._tree[last.index + 1].text == ","  # "Austin, Texas"
            end = self._reach(area, 1)
            if (
                is_after_comma
                and not is_role(area.word)
                and not is_a_country(self._text(self._tree[last.index + 2 : end.index + 1]))
            ):
                name = self._text([first, end])
        return Argument(Referent(name, kind), "name")

    def _reach(self, node: Node, step: int) -> Node:
        """The last word of its name in that direction."""
        while True:
            beyond = [self._tree[at] for at in (node.index + step, node.index + 2 * step) if 0 <= at < len(self._tree)]
            is_within_a_word = len(beyond) == 2 and beyond[0].text in ("-", "/", ".") and beyond[0].is_joined
            if is_within_a_word and beyond[1].text[0].isalnum():
                node = beyond[1]
                continue
            if len(beyond) == 2 and _joins(beyond[0]) and is_of_a_name(beyond[1]):
                beyond.pop(0)
            if not beyond or is_role(beyond[0].word) or beyond[0].time:
                return node
            other = beyond[0]
            is_number = other.text.isdecimal() and (step > 0 or not other.previous or other.head is node)
            is_capital = is_of_a_name(other) and (other.previous or other.tag in ("PROPN", "NOUN", "ADJ"))
            is_article = step < 0 and other.text in ("A", "The") and (other.previous or other.text == "A")
            if not (is_number or is_capital or is_article):
                return node
            node = other

    def _amount(self, node: Node) -> Argument | None:
        is_number = node.tag in ("NUM", "SYM")
        figures = [one for one in ([node] if is_number else node.all("nummod")) if one.word != "one"]
        if not figures:
            return None
        if is_number and _YEAR.fullmatch(node.text) and node.said("case") == {"in"}:
            return Argument(Referent(node.text, "Date"), "date")
        first = last = figures[0]
        while first.previous and (
            first.previous.tag in ("NUM", "SYM") or first.previous.word in words("approximations")
        ):
            first = first.previous
        while first.word in ("to", "at") and self._tree[first.index + 1].word != "least":
            first = self._tree[first.index + 1]
        for one in self._tree[last.index + 1 :]:
            if one.time or not (one.tag in ("NUM", "SYM") or one.word in words("multiples")):
                break
            last = one
        number = self._text(self._tree[first.index : last.index + 1])
        whole = self._text(self._tree[first.index : max(last.index, node.index) + 1])
        return Argument(Referent(whole, VALUE), "amount", number, None if whole == number else node)

    def _text(self, nodes: list[Node]) -> str:
        return " ".join(self._content[nodes[0].start : nodes[-1].end].split())


def is_of_a_name(node: Node) -> bool:
    is_capital = node.text != node.text.lower() and node.text[0] not in "$£€"
    return is_capital and (node.word not in CLOSED or node.tag == "PROPN") and not node.time


def is_a_country(name: str) -> bool:
    return name.lower().replace(".", "").replace(" ", "_") in words("countries")


def _joins(node: Node) -> bool:
    """ "Bank of Leeds" is one name, and "Otto Reeve of Pellam" is two."""
    noun = node.previous
    if node.word != "of" or not noun:
        return node.word in words("joiners")
    is_surname = noun.is_a("flat") or (noun.previous is not None and noun.previous.word in listed("given_names"))
    return "NOUN" in lemmas(noun.word) and not is_role(noun.word) and not is_surname
