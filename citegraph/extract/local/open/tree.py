"""A sentence's dependency tree, marked with what the grammar knows of its times, hedges and people."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from citegraph.extract.local.lexicon import data, lemmas, word_lists
from citegraph.extract.local.people import Person
from citegraph.extract.local.scene import Scene
from citegraph.extract.local.times import Time
from citegraph.models.parser import Parser

_CODE = re.compile(r"://|^www\.|[`=<>{}\\|\[\]*]")
words = word_lists("open/words")


@dataclass(eq=False, slots=True)
class Node:
    index: int
    text: str
    word: str
    """In lower case and in full: "n't" is "not"."""
    start: int
    end: int
    tag: str
    form: str
    relation: str
    head: Node | None = None
    children: list[Node] = field(default_factory=list)
    previous: Node | None = None
    following: Node | None = None
    gap: str = " "
    """The space that follows it."""
    unsure: bool = False
    time: Time | None = None
    person: Person | None = None
    """Whom the name or pronoun that starts here means."""

    @property
    def lemma(self) -> str:
        kind = "VERB" if self.tag in ("VERB", "AUX") else self.tag
        return lemmas(self.word).get(kind, (self.word,))[0]

    @property
    def is_clause(self) -> bool:
        return self.tag == "VERB" or self.child("cop") is not None

    @property
    def is_verb(self) -> bool:
        """False of "win" in "my aim is to win", which is what follows the verb."""
        return self.tag == "VERB" and self.child("cop") is None

    @property
    def first(self) -> Node:
        return next(node for node in self.subtree() if node.tag != "PUNCT" or node is self)

    @property
    def is_set_off(self) -> bool:
        """Whether its phrase follows a comma, a dash or a bracket."""
        before = self.first.previous
        return before is not None and before.is_break

    @property
    def is_code(self) -> bool:
        return bool(_CODE.search(self.text))

    @property
    def is_joined(self) -> bool:
        """With no space on either side, as a hyphen is."""
        return self.previous is not None and not self.previous.gap and not self.gap

    @property
    def is_break(self) -> bool:
        return self.word in words("breaks") and not (self.text == "-" and self.is_joined)

    def is_a(self, *relations: str) -> bool:
        """`obl` stands for its subtypes too."""
        return self.relation in relations or self.relation.partition(":")[0] in relations

    def all(self, *relations: str) -> list[Node]:
        return [child for child in self.children if child.is_a(*relations)]

    def child(self, *relations: str) -> Node | None:
        return next(iter(self.all(*relations)), None)

    def said(self, *relations: str) -> set[str]:
        """The words of those children."""
        return {child.word for child in self.all(*relations)}

    def subtree(self) -> list[Node]:
        found = [self]
        for node in found:
            found.extend(node.children)
        return in_order(found)

    def sentence(self) -> list[Node]:
        return list(self.upward())[-1].subtree()

    def upward(self) -> Iterator[Node]:
        """Itself, its head, and so on to the root."""
        node: Node | None = self
        while node:
            yield node
            node = node.head


def in_order(nodes: list[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: node.index)


def render(nodes: list[Node], said: list[str]) -> str:
    """Joins words with the spacing and the marks that stood between them."""
    text = ""
    for before, node, word in zip([None, *nodes], nodes, said, strict=False):
        if before:
            mark = node.previous
            if mark and mark.previous is before and mark.tag == "PUNCT" and mark.text in ",-/:.&=":
                text += before.gap + mark.text + mark.gap
            elif mark is not before or before.gap or (word != node.text and word[0].isalpha()):
                text += " "
        text += word
    return text


def parse(parser: Parser, scene: Scene) -> list[Node]:
    """The sentence's words in order, with their offsets in the episode."""
    sentence, short = scene.sentence, data("open/words")["in_full"]
    parsed = parser.parse(sentence.content[sentence.start : sentence.end])
    nodes: list[Node] = []
    for word in parsed:
        lower = word.text.lower().replace("’", "'")
        start, end = sentence.start + word.start, sentence.start + word.end
        nodes.append(
            Node(word.index, word.text, short.get(lower, lower), start, end, word.tag, word.form, word.relation)
        )
    for node, word in zip(nodes, parsed, strict=True):
        node.previous = nodes[node.index - 1] if node.index else None
        if node.previous:
            node.previous.following, node.previous.gap = node, " " * (node.previous.end < node.start)
        if word.head >= 0:
            node.head = nodes[word.head]
            node.head.children.append(node)
    _add_marks(nodes, scene)
    _allow_aims(nodes)
    return nodes


def _add_marks(nodes: list[Node], scene: Scene) -> None:
    times = {time.index + at: time for time in scene.times for at in range(len(f"{time.lead} {time.when}".split()))}
    people = scene.mentions.owners | scene.mentions.people
    tokens, index = scene.sentence.tokens, 0
    for node in nodes:
        while index + 1 < len(tokens) and tokens[index].end <= node.start:
            index += 1
        node.unsure, node.time = tokens[index].unsure, times.get(index)
        if index in people and tokens[index].start == node.start:
            node.person = people[index][1]


def _allow_aims(nodes: list[Node]) -> None:
    """The grammar can't use "I hope to adopt", but it is true as it stands, since a statement keeps "hopes to"."""
    is_aim = False
    for node, following in pairwise(nodes):
        if node.unsure and not (node.previous and node.previous.unsure) and not is_aim:
            is_aim = bool({node.word, f"{node.word}_{following.word}"} & words("aims")) and not node.child("ccomp")
            is_aim |= node.word == "claims" and node.tag == "NOUN" and not node.is_a("nsubj", "obj", "obl", "root")
        is_aim &= node.unsure and node.word not in words("hedges")
        node.unsure &= not is_aim
    nodes[-1].unsure &= not is_aim
