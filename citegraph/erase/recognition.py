"""Where a text names a person, given the others whom it could mean.

`Recognizer.hits` reads one text alone. Whether a lone "Tom" is theirs depends on who else is in its record and thread,
so a `Company` gathers that, and then decides.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from citegraph.core.names import WORD, fold, unaccented
from citegraph.erase.garbling import is_garbled, mended, mended_with_origins
from citegraph.erase.handles import HANDLE, handle_pattern, tied_to, with_address
from citegraph.erase.names import (
    Identifier,
    Span,
    Words,
    fits,
    identifier_needle,
    identifier_pattern,
    is_initial,
    is_unspaced,
    name_pattern,
    near_pattern,
    numbered_pattern,
    parts_pattern,
    spellings,
    stem_needle,
)
from citegraph.erase.usage import (
    Use,
    generation_at,
    is_ordinary,
    name_around,
    neighbours,
    use_of_full_name,
    use_of_part,
)
from citegraph.extract.local.lexicon import listed
from citegraph.resolve.given_names import sure_nicknames

Verdict = Literal["theirs", "either"] | None

_SURROUNDINGS = 100


def strongest(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return "theirs" if "theirs" in found else "either" if "either" in found else None


class Hit(NamedTuple):
    span: Span
    """In the unaccented text."""
    use: Use | Literal["another"]
    words: Words = ()
    """The name as it stands there. For `another`, it is the other person's."""


def _apart(hits: list[Hit]) -> list[Hit]:
    """Without those that overlap an earlier one."""
    kept, taken = [], set[int]()
    for hit in hits:
        if taken.isdisjoint(range(*hit.span)):
            taken.update(range(*hit.span))
            kept.append(hit)
    return kept


@dataclass
class Company:
    """Who is in a record, or a thread."""

    has_them: bool = False
    others: set[Words] = field(default_factory=set)

    def meet(self, hits: Iterable[Hit]) -> None:
        for hit in hits:
            self.has_them |= hit.use == "sure"
            if hit.use == "another":
                self.others.add(hit.words)

    def verdict(self, hit: Hit) -> Verdict:
        if hit.use != "likely":
            is_listed = hit.use == "doubtful" or (hit.use == "faint" and self.has_them)
            return "theirs" if hit.use == "sure" else "either" if is_listed else None
        if any(fits(hit.words, other) for other in self.others):
            return "either" if self.has_them or len(hit.words) > 1 else None
        return "theirs" if self.has_them else "either"


@dataclass(frozen=True)
class Names:
    """How one person is written."""

    aliases: set[Words]
    identifiers: set[Identifier]
    generations: set[str] = field(default_factory=set)
    """Such as "jr", if one of their names has it."""

    @cached_property
    def parts(self) -> set[str]:
        """First names and surnames, and any name of one word. "Ann Lee's sister" and "Patient 17" have none."""
        plain = [words for words in self.aliases if "s" not in words[1:] and not any(map(str.isdigit, words))]
        parts = {word for words in plain if len(words) > 1 for word in words if len(word) > 1}
        return parts - listed("name_particles") | {word for word in self.mononyms if not is_unspaced(word)}

    @cached_property
    def mononyms(self) -> set[str]:
        """Names of one word that are no part of a longer one: "Zuzu"."""
        of_longer = {word for words in self.aliases if len(words) > 1 for word in words}
        return {words[0] for words in self.aliases if len(words) == 1} - of_longer

    @cached_property
    def first_names(self) -> set[str]:
        return {words[0] for words in self.aliases if len(words) > 1} | self.mononyms

    @cached_property
    def in_full(self) -> list[Words]:
        """Longest first."""
        forms = {form for words in self.aliases if len(words) > 1 for form in spellings(words)}
        forms |= {(word,) for word in self.mononyms if is_unspaced(word)}
        return sorted(forms, key=lambda form: (-len("".join(form)), form))

    @cached_property
    def spaced(self) -> list[Words]:
        """山田太郎 is also written 山田 太郎."""
        short = sorted(word for word in self.mononyms if is_unspaced(word) and len(word) <= 6)
        return [(word[:at], word[at:]) for word in short for at in range(1, len(word) - 1)]

    @cached_property
    def nicknamed(self) -> list[Words]:
        return sorted({(nick, form[-1]) for form in self.in_full for nick in sure_nicknames(form[0])} - {*self.in_full})

    @cached_property
    def needle(self) -> re.Pattern[str]:
        """A text without it, once folded, can't name them. DuckDB reads it too."""
        return re.compile(self.needle_without(""))

    def needle_without(self, first_name: str) -> str:
        words = self.parts - {first_name} | {form[-1] for form in self.in_full}
        stems = {*map(stem_needle, words), *map(" ".join, self.spaced)}
        values = {re.escape(each[1]) if each[0] == HANDLE else identifier_needle(*each) for each in self.identifiers}
        return "|".join(sorted(stems | values)) or r"\b\B"

    def passages(self, text: str) -> Iterator[str]:
        """The stretches of a long text that may name them, each needle with its surroundings."""
        for reading in map(unaccented, dict.fromkeys((text, mended(text)))):
            start = end = 0
            for hit in self.needle.finditer(fold(reading)):
                if hit.start() - _SURROUNDINGS > end:
                    yield reading[start:end]
                    start = hit.start() - _SURROUNDINGS
                end = hit.end() + _SURROUNDINGS
            yield reading[start:end]

    def are_within(self, other: Words) -> bool:
        text = " ".join(other)
        return any(form[-1] in text and name_pattern(form).search(text) for form in self.in_full)

    def own(self, other: Words) -> bool:
        """Whether another entity's name is theirs in the possessive: "Ann Lee's sister"."""
        return "s" in other and any(fits(other[: other.index("s")], words) for words in self.aliases)

    def could_be_namesake(self, other: Words, is_person: bool) -> bool:
        """What is only named after them, such as "Ann Lee Ltd", is not. Nor is an "Ann" whom identity left alone."""
        is_named_after = not is_person and other not in self.aliases and self.are_within(other)
        is_part = len(other) == 1 and other[0] in self.parts - self.mononyms
        return bool(other) and not is_named_after and not is_part and not self.own(other)


class Recognizer:
    """`others` pairs other entities' names with whether each is a person's."""

    def __init__(self, names: Names, others: set[tuple[Words, bool]], shared_identifiers: set[Identifier]) -> None:
        self.names = names
        self.sure_identifiers = names.identifiers - shared_identifiers
        forms = [*names.in_full, *((word,) for word in names.mononyms)]
        last_words = {form[-1] for form in forms}
        near = [
            (other, is_person) for other, is_person in others if any(word in " ".join(other) for word in last_words)
        ]
        namesakes = [other for other, is_person in near if names.could_be_namesake(other, is_person)]
        self.shared = {form for form in forms if any(fits(form, other) for other in namesakes)}
        self._longer = [(other, is_person) for other, is_person in sorted(near) if self._is_longer(other)]
        self._pairs = {pair for other, is_person in others if is_person for pair in pairwise(other)}
        self._identifiers = [*self._identifier_patterns(shared_identifiers)]
        self._numbers = [numbered_pattern(value) for kind, value in self.sure_identifiers if kind != HANDLE]
        inflected = [form for form in names.in_full if len(form) > 1 and min(map(len, form)) > 1]
        inflected += [(word,) for word in sorted(names.parts) if not word.isascii() and not is_unspaced(word)]
        self._near = [(form, near_pattern(form)) for form in (*inflected, *names.spaced)]
        self._parts = parts_pattern(names.parts, {form[-1][0] for form in names.in_full})

    def hits(self, text: str, is_label: bool = False) -> list[Hit]:
        """Of two readings of the same words, the first that is found stands."""
        garbled, text = [*self._garbled_hits(text, is_label)], unaccented(text)
        found = self._readings(text, is_label)
        if garbled:
            sure = [hit for hit in _apart(found) if hit.use == "sure"]
            found = [*(hit for hit in garbled if hit.use == "sure"), *sure, *garbled, *found]
        hits = _apart(found)
        numbers = [each.span() for pattern in self._numbers for each in pattern.finditer(text)]
        numbers = [span for span in numbers if not any(hit.span[0] < span[1] <= hit.span[1] for hit in hits)]
        if numbers and any(hit.use == "likely" for hit in hits):  # "Ann, record 17": each confirms the other.
            hits = [hit._replace(use="sure") if hit.use == "likely" else hit for hit in hits]
        is_named = any(hit.use == "sure" and hit.words for hit in hits)
        return hits + [Hit(span, "sure" if is_named else "doubtful") for span in numbers]

    def ties(self, text: str) -> Iterator[Identifier]:
        """The handles and addresses that stand beside their full name."""
        text = unaccented(text)
        for form in self.names.in_full:
            if form not in self.shared and not is_initial(form[0]):
                for hit in name_pattern(form).finditer(text):
                    if use_of_full_name(hit, form, is_label=False) == "sure":
                        yield from tied_to(text, hit.span(), form)

    def _readings(self, text: str, is_label: bool) -> list[Hit]:
        folded = text.lower().replace("ς", "σ")
        return [
            *(Hit(hit.span(), use) for pattern, use in self._identifiers for hit in pattern.finditer(text)),
            *self._full_names(text, folded, is_label),
            *self._near_names(text, folded),
            *self._lone_names(text),
        ]

    def _garbled_hits(self, text: str, is_label: bool) -> Iterator[Hit]:
        if is_garbled(text):
            meant, origins = mended_with_origins(text)
            for hit in _apart(self._readings(meant, is_label)):
                yield hit._replace(span=(origins[hit.span[0]][0], origins[hit.span[1] - 1][1]))

    def _identifier_patterns(self, shared: set[Identifier]) -> Iterator[tuple[re.Pattern[str], Use]]:
        for kind, value in sorted(self.names.identifiers):
            use: Use = "doubtful" if (kind, value) in shared else "sure"
            if kind == HANDLE:
                yield handle_pattern(value, len(value) < 5 or value in self.names.parts or is_ordinary(value)), use
            else:
                yield identifier_pattern(kind, value), use

    def _full_names(self, text: str, folded: str, is_label: bool) -> Iterator[Hit]:
        forms = [form for form in (*self.names.in_full, *self.names.nicknamed) if form[-1] in folded]
        for other, is_person in self._longer if forms else ():
            for hit in name_pattern(other).finditer(text) if all(word in folded for word in other) else ():
                # 王伟明天 is both "Wang Weiming, day" and "Wang Wei, tomorrow".
                is_ambiguous = is_unspaced(other[0]) and any(self._is_sure(hit, form) for form in forms)
                yield Hit(hit.span(), "another" if is_person and not is_ambiguous else "doubtful", other)
        for form in forms:
            for hit in name_pattern(form).finditer(text):
                if use := use_of_full_name(hit, form, is_label):
                    if generation_at(text, hit.end()) not in (None, *self.names.generations):
                        use = "doubtful"  # It may be their parent, or their child.
                    is_open = use == "sure" and (form in self.shared or form in self.names.nicknamed)
                    yield Hit(with_address(text, hit.span()), "likely" if is_open else use, form)

    def _is_sure(self, longer: re.Match[str], form: Words) -> bool:
        hit = name_pattern(form).match(longer.string, longer.start())
        return bool(hit and len("".join(form)) < 3 and use_of_full_name(hit, form, is_label=False) == "sure")

    def _near_names(self, text: str, folded: str) -> Iterator[Hit]:
        for form, pattern in self._near:
            for hit in pattern.finditer(text) if "?" in text or "\ufffd" in text or form[-1][:2] in folded else ():
                words = tuple(WORD.findall(fold(hit[0])))
                is_prose = any(word.islower() for word in hit[0].split()) or all(map(is_ordinary, words))
                if not is_prose and not self.names.parts.issuperset(words):
                    yield Hit(hit.span(), "doubtful" if len(form) > 1 else "faint", form)

    def _lone_names(self, text: str) -> Iterator[Hit]:
        for hit in self._parts.finditer(text):
            words = tuple(WORD.findall(fold(hit[0])))
            before, after = neighbours(hit)
            pairs = [(fold(before.adjacent), words[0]), (words[-1], fold(after.adjacent))]
            known = next((pair for pair in pairs if pair in self._pairs and not self.names.own(pair)), None)
            if known and not (self.names.are_within(known) or is_initial(known[0]) or all(map(is_ordinary, known))):
                yield Hit(hit.span(), "another", known)
            elif not hit[0].islower() and (
                other := name_around(before, words, after, words[0] in self.names.first_names)
            ):
                yield Hit(hit.span(), "another", other)
            elif use := use_of_part(hit, before, after, self.names.first_names):
                yield Hit(with_address(text, hit.span()), self._as_only_name(words[0], use), words)

    def _as_only_name(self, word: str, use: Use) -> Use:
        """Someone who is known only as "Zuzu" can't be named more fully."""
        if word not in self.names.mononyms or (word,) in self.shared:
            return use
        return "sure" if use == "likely" else "doubtful"

    def _is_longer(self, other: Words) -> bool:
        """The name "Mary Ann Lee" holds "Ann Lee", yet is not our person's."""
        is_theirs = self.names.own(other) or any(fits(other, words) for words in self.names.aliases)
        return not is_theirs and self.names.are_within(other)
