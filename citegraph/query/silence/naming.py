"""Whether a text might name someone. This only ever raises a doubt, so it leans towards yes."""

import re
from dataclasses import dataclass
from functools import cached_property

from citegraph.core.names import TITLES, WORD, fold, name_key, unaccented
from citegraph.query.silence.words import words_of

_SHORTEST_WORD = 2
_LONGEST_SHORT_IDENTIFIER = 5
# A short identifier needs a label or a field of its own, and is no part of a date, a time or a decimal.
_SHORT_IDENTIFIER = re.compile(
    r"""(?:\b(?:mrn|patient|pt|id|no|number|record|chart)\W{0,4}|^|[\n\t"\[#=|,;])(?=(\w[\w-]*\b(?![:./]\d)))"""
)


@dataclass(frozen=True)
class Naming:
    names: frozenset[str]
    identifiers: frozenset[str] = frozenset()
    by_one_word: bool = True
    """Whether a first name or a surname alone will do."""

    @cached_property
    def full_names(self) -> list[list[str]]:
        return [words for name in self.names if (words := _name_words(name))]

    @cached_property
    def words(self) -> set[str]:
        return {word for words in self.full_names for word in words} if self.by_one_word else set()

    @cached_property
    def long_identifiers(self) -> frozenset[str]:
        return frozenset(each for each in self.identifiers if len(each) > _LONGEST_SHORT_IDENTIFIER)

    def is_name(self, name: str | None) -> bool:
        return bool(name) and sorted(_name_words(name or "")) in map(sorted, self.full_names)

    def in_full(self, text: str) -> bool:
        folded = fold(text)
        spaced = _spaced(folded)
        if any(phrase in spaced for phrase in self._phrases):
            return True
        short = {*map(name_key, self.identifiers - self.long_identifiers)}
        return any(each in folded for each in short) and not short.isdisjoint(_SHORT_IDENTIFIER.findall(folded))

    def in_text(self, text: str) -> bool:
        """One word counts where it is written as a name, and is not part of another person's."""
        if self.in_full(text):
            return True
        text = unaccented(text)
        folded = fold(text)
        words = WORD.finditer(text) if any(word in folded for word in self.words) else ()
        return any(fold(found[0]) in self.words and self._stands_alone(text, found) for found in words)

    @cached_property
    def _phrases(self) -> set[str]:
        """Names in either order, and long identifiers. In other scripts a name may run on into the next word."""
        names = [words for words in self.full_names if len(words) > 1 or not (words[0].isascii() and self.by_one_word)]
        orders = (" ".join(order) for words in names for order in (words, [words[-1], *words[:-1]]))
        phrases = {_spaced(fold(each)) for each in (*orders, *self.long_identifiers)}
        return {phrase if phrase.isascii() else phrase.strip() for phrase in phrases if phrase.strip()}

    def _stands_alone(self, text: str, found: re.Match[str]) -> bool:
        if found[0].islower():
            return text.islower()
        before = re.search(r"[a-z,] ([A-Z][a-z]+) \Z", text[max(0, found.start() - 30) : found.start()])
        after = re.match(r" ([A-Z][a-z]+)", text[found.end() : found.end() + 30])
        is_first_name = any(words[0] == fold(found[0]) for words in self.full_names if len(words) > 1)
        beside = after if is_first_name else before
        return not beside or beside[1].lower() in (*self.words, *TITLES)


def _name_words(name: str) -> list[str]:
    words = [word for word in words_of(fold(name)) if word not in (*TITLES, "the")]
    return [word for word in words if len(word) >= _SHORTEST_WORD or not word.isascii()]


def _spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "
