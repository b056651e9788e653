"""Finding a person's names and identifiers in text, as people write them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import dropwhile, pairwise

from citegraph.core.names import TITLES, WORD, fold, unaccented

Words = tuple[str, ...]
Span = tuple[int, int]

_BETWEEN_WORDS = r"(?:\.?\s+|[_.'’-]?)"
_NUMBER_LABEL = "mrn|id|no|nr|number|record|patient|account|#"
_AFTER_LABEL = r"""(?:[\s_]?(?:no|nr|number|is))?[\s"':=#._-]{0,5}"""


def words_of(name: str) -> Words:
    """Without case, accents or titles, and with "Smith, John" turned round."""
    last, comma, first = fold(name).partition(",")
    words = WORD.findall(f"{first} {last}" if comma else last)
    # A title comes first. Later it is a surname, as in "Ann Nurse".
    untitled = dropwhile(TITLES.__contains__, words)
    return tuple([word for word in untitled if word not in ("jr", "sr")] or words)


def fits(short: Words, full: Words) -> bool:
    """Whether a name could be a way of writing another: each of its words, in order, is a word or an initial of it."""
    rest = iter(full)
    return all(any(word in (each, each[0]) for each in rest) for word in short)


def spellings(words: Words) -> set[Words]:
    """A full name, and the same without its middle names or with an initial."""
    if len(words) < 2:
        return {words}
    return {words, (words[0], words[-1]), (words[0][0], words[-1])}


@lru_cache(maxsize=4096)
def name_pattern(words: Words) -> re.Pattern[str]:
    """For unaccented text. It also finds "Smith, John", "john_smith.pdf" and "John Q. Smith"."""
    escaped = [re.escape(word) for word in words]
    # Run together, an initial and a surname would spell other words: "A. Long".
    between = _BETWEEN_WORDS if all(len(word) > 1 for word in words) else r"(?:\.\s*|[\s_]+)"
    forms = [between.join(escaped)]
    if len(words) > 1 and len(words[0]) > 1:
        forms.append(rf"{escaped[-1]}(?:,\s*|[_^-]){between.join(escaped[:-1])}")
        forms.append(rf"{escaped[0]}\s+\w\.?\s+{escaped[-1]}")
    return _whole_words("|".join(forms), "".join(words))


def identifier_pattern(predicate: str, value: str) -> re.Pattern[str]:
    """A short one counts only after its own label, since 17 is also a dose and a date."""
    return _whole_value(_labelled(_label_of(predicate), value))


def numbered_pattern(value: str) -> re.Pattern[str]:
    """After a label that any number may have: "record 17" may be a patient's, and "bed no. 17" is not."""
    return _whole_value(_labelled(_NUMBER_LABEL, value))


def identifier_needle(predicate: str, value: str) -> str:
    """What both of those patterns contain, in a syntax that DuckDB reads too. For text in lower case."""
    return _labelled(f"{_NUMBER_LABEL}|{_label_of(predicate)}", fold(value))


def as_written(text: str, spans: Iterable[Span]) -> list[Span]:
    """Spans of `unaccented(text)` as spans of the text, in order, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    if text.isascii() or not joined:
        return joined
    starts = [at for at, letter in enumerate(text) if not at or not _joins_the_last(letter)]
    origins = [(start, end) for start, end in pairwise([*starts, len(text)]) for _ in unaccented(text[start:end])]
    return [(origins[start][0], origins[end - 1][1]) for start, end in joined]


def _joins_the_last(letter: str) -> bool:
    """A mark, or the vowel or last consonant of a decomposed Korean syllable."""
    return unicodedata.category(letter).startswith("M") or "\u1160" <= letter <= "\u11ff"


def without(text: str, patterns: Iterable[re.Pattern[str]]) -> str:
    for pattern in patterns:
        text = pattern.sub("…", text)
    return text


def _label_of(predicate: str) -> str:
    return re.escape(predicate.removeprefix("has_")).replace("_", ".")


def _labelled(label: str, value: str) -> str:
    is_short = len(value) < (7 if value.isdigit() else 5)
    return rf"(?:{label}){_AFTER_LABEL}" * is_short + r"\s+".join(map(re.escape, unaccented(value).split()))


def _whole_value(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?<![\w][.@]){pattern}(?![^\W_])(?![.,/-]\d)", re.IGNORECASE)


def _whole_words(pattern: str, letters: str) -> re.Pattern[str]:
    """Chinese, Japanese and Korean put no space after a name."""
    if any(unicodedata.east_asian_width(letter) == "W" for letter in letters):
        return re.compile(pattern, re.IGNORECASE)
    letter = r"(?:[^\W_\u2e80-\ud7ff]|[\u0900-\u0963\u0966-\u0dff])"
    return re.compile(rf"(?<!{letter})(?:{pattern})(?!{letter})", re.IGNORECASE)
