"""Whether a text might name someone. This only ever raises a doubt, so it leans towards yes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from citegraph.core.names import TITLES, fold, name_key, unaccented
from citegraph.query.silence.words import words_of

_SHORTEST_WORD = 2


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

    def is_name(self, name: str | None) -> bool:
        return bool(name) and sorted(_name_words(name or "")) in map(sorted, self.full_names)

    def in_full(self, text: str) -> bool:
        return bool(self._full.search(fold(text)))

    def in_text(self, text: str) -> bool:
        """One word counts where it is written as a name, and is not part of another person's."""
        if self.in_full(text):
            return True
        text = unaccented(text)
        return any(self._stands_alone(text, found) for found in self._one_word.finditer(text))

    @cached_property
    def _full(self) -> re.Pattern[str]:
        several = (words for words in self.full_names if len(words) > 1 or not words[0].isascii())
        orders = {tuple(order) for words in several for order in (words, [words[-1], *words[:-1]])}
        names = [r"[\W_]{1,3}".join(map(re.escape, order)) for order in orders]
        alone = [re.escape(words[0]) for words in self.full_names if len(words) == 1 and not self.by_one_word]
        # A number within a date, a time or a decimal is no identifier.
        ids = [rf"(?<!\d[-:./]){re.escape(name_key(each))}(?![-:./]\d)" for each in self.identifiers]
        return _whole([*names, *alone, *ids])

    @cached_property
    def _one_word(self) -> re.Pattern[str]:
        return _whole(map(re.escape, self.words))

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


def _whole(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"(?<![a-z0-9])(?:{'|'.join(patterns) or '(?!)'})(?![a-z0-9])", re.IGNORECASE)
