"""Whether a text names a person, given the others whom it could mean."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from citegraph.core.names import fold, unaccented
from citegraph.erase.names import (
    Span,
    Words,
    as_written,
    fits,
    identifier_needle,
    identifier_pattern,
    name_pattern,
    numbered_pattern,
    spellings,
    without,
)

Verdict = Literal["theirs", "either"] | None
Identifier = tuple[str, str]
"""A predicate and its value."""

_SURROUNDINGS = 100
_SENTENCE_START = re.compile(r"(?:^|[.!?\n])[\s\"'(]*$")


def strongest(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return "theirs" if "theirs" in found else "either" if "either" in found else None


@dataclass(frozen=True)
class Names:
    """How one person is written."""

    aliases: set[Words]
    identifiers: set[Identifier]

    @cached_property
    def parts(self) -> set[Words]:
        """A first name or a surname alone."""
        singles: set[Words] = {(word,) for words in self.aliases for word in words if len(word) > 2}
        return singles - self.aliases

    @cached_property
    def forms(self) -> set[Words]:
        return {form for words in self.aliases for form in spellings(words)} | self.parts

    @cached_property
    def needle(self) -> re.Pattern[str]:
        """A text without it, once folded, can't name them."""
        words = {re.escape(max(form, key=len)) for form in self.forms}
        return re.compile("|".join(sorted(words | {identifier_needle(*each) for each in self.identifiers})))

    def passages(self, text: str) -> Iterator[str]:
        """The stretches of a long text that may name them, each needle with its surroundings."""
        text = unaccented(text)
        start = end = 0
        for hit in self.needle.finditer(fold(text)):
            if hit.start() - _SURROUNDINGS > end:
                yield text[start:end]
                start = hit.start() - _SURROUNDINGS
            end = hit.end() + _SURROUNDINGS
        yield text[start:end]

    def in_full(self, text: str) -> bool:
        return any(name_pattern(words).search(text) for words in self.aliases if len(words) > 1)

    def own(self, other: Words) -> bool:
        """Whether another entity's name is theirs in the possessive: "Ann Lee's sister"."""
        return any(other[: len(words) + 1] == (*words, "s") for words in self.aliases if len(words) > 1)

    def could_be_namesake(self, other: Words, is_person: bool) -> bool:
        """What is only named after them, such as "Ann Lee Ltd", is not."""
        is_named_after = not is_person and other not in self.aliases and self.in_full(" ".join(other))
        return bool(other) and not is_named_after and not self.own(other)

    def spans(self, text: str) -> list[Span]:
        patterns = [*map(name_pattern, self.forms), *(identifier_pattern(*each) for each in self.identifiers)]
        plain = unaccented(text)
        return as_written(text, (hit.span() for pattern in patterns for hit in pattern.finditer(plain)))

    def redact(self, text: str) -> str:
        patterns = [name_pattern(form) for form in sorted(self.forms, key=len, reverse=True)]
        return without(unaccented(text), [*patterns, *(identifier_pattern(*each) for each in self.identifiers)])


class Recognizer:
    """`others` pairs other entities' names with whether each is a person's. `sample` is others' prose, which shows
    that "will" is an ordinary word.
    """

    def __init__(
        self, names: Names, others: set[tuple[Words, bool]], shared_identifiers: set[Identifier], sample: Iterable[str]
    ) -> None:
        self._names = names
        namesakes = [other for other, is_person in others if names.could_be_namesake(other, is_person)]
        self.shared = {form for form in names.forms if any(fits(form, other) for other in namesakes)}
        # Each is filed under a word of its own, so that a text is not searched for hundreds of other Johns.
        self._longer = [
            (max(other, key=lambda word: ((word,) not in names.forms, len(word))), other)
            for other in sorted({other for other, _ in others}, key=lambda other: (-len(other), other))
            if self._contains_ours(other)
        ]
        self._sure_identifiers = [identifier_pattern(*each) for each in names.identifiers - shared_identifiers]
        self._shared_identifiers = [identifier_pattern(*each) for each in shared_identifiers]
        self._numbers = [numbered_pattern(value) for _, value in names.identifiers - shared_identifiers]
        text = unaccented("\n".join(sample))
        self._ordinary_words = {
            form
            for form in names.forms
            if len(form) == 1 and any(hit[0].islower() for hit in name_pattern(form).finditer(text))
        }

    def judge(self, prose: str, labels: str = "", in_their_thread: bool = False) -> Verdict:
        """`labels` are fields such as the speaker, in which a word is a name whatever its case."""
        prose, labels = unaccented(prose), unaccented(labels)
        whole = f"{prose}\n{labels}"
        folded = fold(whole)
        if any(pattern.search(whole) for pattern in self._sure_identifiers):
            return "theirs"
        longer = [name_pattern(other) for word, other in self._longer if word in folded]
        by_name = self._by_name(without(prose, longer), without(labels, longer), in_their_thread)
        by_number = any(pattern.search(whole) for pattern in self._numbers)
        if by_name == "theirs" or (by_name and by_number):
            return "theirs"
        # A longer name that holds all of theirs, "Ann Lee Ltd", may well be about them.
        might_be = by_name or by_number or (longer and self._names.in_full(whole))
        return "either" if might_be or any(pattern.search(whole) for pattern in self._shared_identifiers) else None

    def _by_name(self, prose: str, labels: str, in_their_thread: bool) -> Verdict:
        verdict: Verdict = None
        for form in self._names.forms:
            hits = list(name_pattern(form).finditer(prose))
            as_a_name = name_pattern(form).search(labels) or any(self._reads_as_name(form, hit) for hit in hits)
            if as_a_name and (in_their_thread or (form not in self.shared and form not in self._names.parts)):
                return "theirs"
            if as_a_name or (hits and form in self._names.aliases):
                verdict = "either"
        return verdict

    def _reads_as_name(self, form: Words, hit: re.Match[str]) -> bool:
        """The words in "I will", "Will you?" and "a long way" name no one."""
        if len(form) > 1 and len(form[0]) > 1:
            return True
        if hit[0].islower():
            return False
        before = hit.string[max(0, hit.start() - 20) : hit.start()]
        return form not in self._ordinary_words or not _SENTENCE_START.search(before)

    def _contains_ours(self, other: Words) -> bool:
        """The name "John Doe" holds "John", and "Mary Ann Lee" holds "Ann Lee", yet neither is our person's."""
        if len(other) < 2 or self._names.own(other) or any(fits(other, words) for words in self._names.aliases):
            return False
        return any(name_pattern(form).search(" ".join(other)) for form in self._names.forms)
