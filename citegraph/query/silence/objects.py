"""Whether words name an object, or something that could be it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from citegraph.core.config.vocabulary import Vocabulary
from citegraph.core.cues import plain
from citegraph.index.terms import query_terms, terms
from citegraph.query.likeness import look_alike
from citegraph.query.silence.words import listed, words_of


def is_vague(name: str) -> bool:
    return {*words_of(plain(name))} <= listed("vague")


def substances_in(vocabulary: Vocabulary, text: str) -> set[str]:
    """The drugs, foods and the like that the vocabulary knows."""
    words = [word for word in words_of(text) if word not in listed("filler", "vague")]
    return {name for name in (*words, *map(" ".join, pairwise(words))) if vocabulary.kind(name)}


@dataclass(frozen=True)
class Thing:
    """An object under all its names, its synonyms and those of its class. Each method takes `plain` text."""

    names: tuple[str, ...]
    vocabulary: Vocabulary

    @cached_property
    def index_terms(self) -> set[str]:
        return {term for name in (*self._own, *self._kin) for term in name}

    def is_named(self, text: str) -> bool:
        """In full, or by its last word: "the arthroscopy"."""
        found = {*terms(text)}
        return any(name[-1] in found for name in self._own) or any(found.issuperset(name) for name in self._kin)

    def is_hinted(self, text: str) -> bool:
        """By any word, or misspelt."""
        is_part = not {*terms(text)}.isdisjoint(term for name in self._own for term in name)
        return is_part or self.is_named(text) or any(look_alike(plain(name), text) for name in self.names)

    @cached_property
    def _own(self) -> list[list[str]]:
        return _telling_terms(self.names)

    @cached_property
    def _kin(self) -> list[list[str]]:
        kin = (self.vocabulary.synonyms(name) | self.vocabulary.related(name) for name in self.names)
        return [found for name in frozenset().union(*kin) if (found := query_terms(name))]


def _telling_terms(names: Iterable[str]) -> list[list[str]]:
    """Without the words that any object might have, unless there are no others."""
    telling = ([word for word in words_of(plain(name)) if word not in listed("vague")] or [name] for name in names)
    wordy = ([word for word in words if not word[0].isdigit()] or words for words in telling)
    return [found for words in wordy if (found := query_terms(" ".join(words)))]
