"""The notation of `grammar.toml`, and matching it against a sentence."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from citegraph.extract.local.lexicon import data, lemmas, listed
from citegraph.extract.local.objects import Item, Reading
from citegraph.extract.local.tokens import Sentence

_PIECE = re.compile(r"\{[^}]*\}|[()\[\]|]|[^\s()\[\]|{]+")
_ENDS = {"", ".", ",", ";", "!", "-", ")", ":", "and", "but", "so", "because", "though", "as", "since"}


@dataclass(frozen=True)
class Slot:
    kind: str
    predicate: str | None = None
    negated: bool = False
    inverse: bool = False
    """What fills the slot is the triple's subject."""
    is_exception: bool = False
    """Holds even in a negated clause."""


@dataclass(frozen=True)
class _Choice:
    words: frozenset[str]
    """The options of one word, which are most, and quick to try."""
    longer: tuple[tuple["_Node", ...], ...] = ()


_Node = _Choice | Slot | str
Filled = tuple[tuple[Slot, tuple[Item, ...]], ...]


@dataclass(frozen=True)
class Rule:
    nodes: tuple[_Node, ...]
    group: str
    after_be: bool
    """Written with "be" in front, for which any form of it may stand, or none in a note."""

    @cached_property
    def starts_with_slot(self) -> bool:
        return None in _first_words(self.nodes)

    @cached_property
    def needs(self) -> list[set[str | None]]:
        """It can match only a sentence that has a word from each of these sets."""
        return [words for node in self.nodes if None not in (words := _first_words((node,)))]


class Rules:
    """Rules, looked up by their first word."""

    def __init__(self, groups: dict[str, Iterable[str]]) -> None:
        self._by_word: defaultdict[str | None, list[tuple[int, Rule]]] = defaultdict(list)
        self._merged: dict[tuple[str | None, ...], list[Rule]] = {}
        lines = [(group, line) for group, group_lines in groups.items() for line in group_lines]
        for order, (group, line) in enumerate(lines):
            nodes = _parse(line.removeprefix("be "))
            rule = Rule(nodes, group, line.startswith("be "))
            for word in _first_words(nodes):
                self._by_word[word].append((order, rule))

    def starting_with(self, word: str, or_a_slot: bool = True) -> list[Rule]:
        keys = (*_spellings(word), None) if or_a_slot else _spellings(word)
        keys = tuple(key for key in keys if key in self._by_word)
        if keys not in self._merged:
            found = {order: rule for key in keys for order, rule in self._by_word[key]}
            self._merged[keys] = [found[order] for order in sorted(found)]
        return self._merged[keys]


class Matcher:
    def __init__(self, sentence: Sentence, fill: Callable[[Slot, int], Reading | None]) -> None:
        """`fill` reads a slot at a token, and says where it ends."""
        self._sentence, self._fill = sentence, fill
        self._spellings = [_spellings(word) for word in sentence.words]
        self._present = {spelling for spellings in self._spellings for spelling in spellings}

    def longest(self, rules: Iterable[Rule], start: int) -> tuple[int, Rule, Filled] | None:
        """The match that covers most, and of those the first."""
        possible = (rule for rule in rules if not any(map(self._present.isdisjoint, rule.needs)))
        matches = ((end, rule, filled) for rule in possible for end, filled in self._match(rule.nodes, start, ()))
        return max(matches, key=lambda match: match[0], default=None)

    def _match(self, nodes: tuple[_Node, ...], at: int, filled: Filled) -> Iterator[tuple[int, Filled]]:
        if not nodes:
            yield at, filled
            return
        node, rest, sentence = nodes[0], nodes[1:], self._sentence
        if isinstance(node, _Choice):
            for index in range(at, min(sentence.past_asides(at) + 1, len(sentence))):
                if not node.words.isdisjoint(self._spellings[index]):
                    yield from self._match(rest, index + 1, filled)
                    break
            for option in node.longer:
                yield from self._match(option + rest, at, filled)
        elif isinstance(node, Slot):
            if found := self._fill(node, at):
                yield from self._match(rest, found[0], (*filled, (node, found[1])))
        elif sentence[at].word in _ENDS or sentence[sentence.past_asides(at)].word in _ENDS:
            yield from self._match(rest, at, filled)


@lru_cache(maxsize=50_000)
def _spellings(word: str) -> tuple[str, ...]:
    return (word, *(f"{base}~" for base in lemmas(word).get("VERB", ())))


def _parse(text: str) -> tuple[_Node, ...]:
    return _options(iter(_PIECE.findall(text)))[0]


def _options(pieces: Iterator[str]) -> list[tuple[_Node, ...]]:
    """Reads up to the closing bracket."""
    options: list[tuple[_Node, ...]] = [()]
    for piece in pieces:
        if piece in ")]":
            break
        if piece == "|":
            options.append(())
        else:
            options[-1] += (_node(piece, pieces),)
    return options


def _node(piece: str, pieces: Iterator[str]) -> _Node:
    if piece in "([":
        return _choice([*_options(pieces), *([()] if piece == "[" else [])])
    if piece.startswith("@"):
        return _macro(piece[1:])
    if piece.startswith("{"):
        kind, _, predicate = piece[1:-1].partition(" ")
        return Slot(kind, predicate.lstrip("!<+") or None, "!" in predicate, "<" in predicate, "+" in predicate)
    return piece if piece == "$" else _Choice(frozenset([piece]))


@cache
def _macro(name: str) -> _Choice:
    text = data("grammar")["macros"].get(name) or " | ".join(sorted(listed(name)))
    return _choice(_options(iter(_PIECE.findall(text))))


def _choice(options: list[tuple[_Node, ...]]) -> _Choice:
    words: set[str] = set()
    longer: list[tuple[_Node, ...]] = []
    for option in options:
        if len(option) == 1 and isinstance(option[0], _Choice):
            words |= option[0].words
            longer += option[0].longer
        else:
            longer.append(option)
    return _Choice(frozenset(words), tuple(longer))


def _first_words(nodes: tuple[_Node, ...]) -> set[str | None]:
    """None stands for any word."""
    if not nodes or not isinstance(first := nodes[0], _Choice):
        return {None}
    return {*first.words, *(word for option in first.longer for word in _first_words(option + nodes[1:]))}
