"""Finding a quote or a name in a text, as a reader would: whatever the case, spacing or Unicode normal form."""

import unicodedata
from collections.abc import Iterator
from functools import cached_property

import regex

_SPACE_OR_CHARACTER = regex.compile(r"\s+|\X")
_PLAIN_MARKS = str.maketrans("‘’“”‐‑–", "''\"\"---")
# These scripts put no space between words, or write particles onto a name.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
# Arabic and Hebrew write "and", "in" and "to" onto the front of a word.
_AFTER_PARTICLE = rf"(?<=(?<!{_LETTER})[وفبلكובלמהשכ]{{1,2}})"
_WITHIN_WORD = regex.compile(rf"(?V1)(?=\p{{M}})|(?<={_LETTER})(?={_LETTER})(?!{_AFTER_PARTICLE})")
WORD_START = rf"(?:(?<!{_LETTER})|(?!{_LETTER})|{_AFTER_PARTICLE})"
WORD_END = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
_JOINER = r"[-.+_@/]"
_WITHIN_CODE = regex.compile(rf"(?V1)(?<={_LETTER})(?={_JOINER}{_LETTER})|(?<={_LETTER}{_JOINER})(?={_LETTER})")

Span = tuple[int, int]


def fold(text: str) -> str:
    return " ".join(_fold_character(text).split())


def _fold_character(text: str) -> str:
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", text).casefold()).translate(_PLAIN_MARKS)


class Text:
    def __init__(self, text: str) -> None:
        self.text = text

    def find(self, words: str, start: int = 0, *, as_code: bool = False) -> Span | None:
        """Where `words` first stand, from `start` on, as whole words. An exact spelling is preferred.

        With `as_code` they must not be part of a longer code either, as 17 is of 17-204.
        """
        borders = (_WITHIN_WORD, _WITHIN_CODE) if as_code else (_WITHIN_WORD,)
        for span in self._occurrences(words.strip(), start) if words.strip() else ():
            # By default `regex` gives up the interpreter's lock at each call, which costs more than the match.
            if not any(within.match(self.text, edge, concurrent=False) for within in borders for edge in span):
                return span
        return None

    def _occurrences(self, words: str, start: int) -> Iterator[Span]:
        for at in _positions(self.text, words, start):
            yield at, at + len(words)
        folded, offsets = self._folded
        wanted = fold(words)
        for at in _positions(folded, wanted, 0):
            if at in offsets and at + len(wanted) in offsets and offsets[at] >= start:
                yield offsets[at], offsets[at + len(wanted)]

    @cached_property
    def _folded(self) -> tuple[str, dict[int, int]]:
        """The folded text, and for each border between its characters the same border in the original."""
        parts, offsets, length = [], {}, 0
        for match in _SPACE_OR_CHARACTER.finditer(self.text, concurrent=False):
            offsets[length] = match.start()
            parts.append(" " if match[0].isspace() else _fold_character(match[0]))
            length += len(parts[-1])
        return "".join(parts), offsets | {length: len(self.text)}


def _positions(text: str, part: str, start: int) -> Iterator[int]:
    at = text.find(part, start)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)
