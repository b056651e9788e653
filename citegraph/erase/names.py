"""Patterns for a person's names and identifiers, as people write them. All are for unaccented text."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import dropwhile, pairwise

from citegraph.core.names import TITLES, WORD, fold, unaccented

Words = tuple[str, ...]
Span = tuple[int, int]
Identifier = tuple[str, str]
"""A predicate and its value."""

NOTHING = re.compile(r"(?!)")
_LETTER = r"(?:[^\W_\u0e00-\u0e7f\u2e80-\ud7ff]|[\u0900-\u0963\u0966-\u0dff])"
# A space or one line break, perhaps quoted or in bold; or what a file name, an address or a bad decoding makes of it.
_BETWEEN_WORDS = r"(?:[^\S\n]*\n[> \t]*|\**[^\S\n]+\**|%20|=20|&nbsp;|[_.'+?\ufffd\u200b・·-]?)"
_AFTER_INITIAL = r"(?:\.\s*|[\s_]+|')"
_LOST_LETTER = r"[?\ufffd]{1,2}"
_NUMBER_LABEL = "mrn|id|no|nr|number|record|patient|account|#"
_AFTER_LABEL = r"""(?:[\s_]?(?:no|nr|number|is))?[\s"':=#._/*-]{0,5}"""
_SPELT_OUT = {"@": r"(?:@|%40|\s(?:at|@)\s|\s?[(\[]at[)\]]\s?)", ".": r"(?:\.|\sdot\s|\s?[(\[]dot[)\]]\s?)"}


def words_of(name: str) -> Words:
    """Without case, accents, titles or a remark in brackets, and with "Smith, John" turned round."""
    last, comma, first = fold(name.partition(" (")[0]).partition(",")
    words = WORD.findall(f"{first} {last}" if comma else last)
    # A title comes first. Later it is a surname, as in "Ann Nurse".
    untitled = dropwhile(TITLES.__contains__, words)
    return tuple([word for word in untitled if word not in ("jr", "sr")] or words)


def fits(short: Words, full: Words) -> bool:
    """Whether a name could be a way of writing another: each of its words, in order, is a word or an initial of it."""
    rest = iter(full)
    return all(any(word in (each, each[0]) for each in rest) for word in short)


def is_unspaced(word: str) -> bool:
    """Chinese, Japanese, Korean and Thai put no space after a name."""
    return unicodedata.east_asian_width(word[0]) == "W" or "\u0e00" <= word[0] <= "\u0e7f"


def is_initial(word: str) -> bool:
    return len(word) == 1 and not is_unspaced(word)


def spellings(words: Words) -> set[Words]:
    """A full name, and the same without its middle names or with an initial."""
    if len(words) < 2 or is_unspaced(words[0]):
        return {words}
    return {words, (words[0], words[-1]), (words[0][0], words[-1])}


@lru_cache(maxsize=4096)
def name_pattern(words: Words) -> re.Pattern[str]:
    """It also finds "Smith, John", "SMITH John", "john_smith.pdf" and "John Q. Smith"."""
    forms = [_in_order(words) + r"(?:\d{1,4}(?=@))?"]
    if len(words) > 1 and len(words[0]) > 1:
        forms.append(rf"{re.escape(words[0])}\s+\w\.?\s+{re.escape(words[-1])}")
        # A single letter before the surname is a middle initial, or the O of O'Neill.
        for at in (-1, -2) if len(words) > 2 and is_initial(words[-2]) else (-1,):
            given, surname = _in_order(words[:at]), _in_order(words[at:])
            forms.append(rf"{surname}(?:, ?|[_^.-]){given}")
            in_capitals = _in_order(tuple(word.upper() for word in words[at:]))
            forms += [rf"(?-i:{in_capitals}) {given}"] * (in_capitals != surname)
    return _whole_words("|".join(forms), words[0])


def _in_order(words: Words) -> str:
    pattern = re.escape(words[0])
    for at, pair in enumerate(pairwise(words)):
        # Run together, a first initial and a surname would spell other words: "A. Long".
        is_apart = is_initial(pair[1]) or (is_initial(pair[0]) and not at)
        gap = _AFTER_INITIAL if is_apart else rf"\.?{_BETWEEN_WORDS}" if is_initial(pair[0]) else _BETWEEN_WORDS
        pattern += gap + re.escape(pair[1])
    return pattern


def parts_pattern(parts: Iterable[str], initials: Iterable[str]) -> re.Pattern[str]:
    """Any run of these words, perhaps with an initial after it: "Ana", "Ana García", "Ana G"."""
    if not (parts := sorted(parts, key=lambda part: (-len(part), part))):
        return NOTHING
    part = "|".join(each if is_unspaced(each) else rf"(?<!{_LETTER}){each}(?!{_LETTER})" for each in parts)
    initial = "|".join(initials).upper() or NOTHING.pattern
    # Looking at the first letter first makes the search several times quicker.
    first = "".join(each[0] for each in parts)
    return re.compile(rf"(?=[{first}])(?:{part})(?:[ -](?:{part}))*(?: (?-i:{initial})(?![\w']))?", re.IGNORECASE)


def stem(word: str) -> str:
    """What stays of a name in every case of its declension."""
    return word[: max(3, len(word.removesuffix("s").rstrip("aeiouy")) if word.isascii() else len(word) - 2)]


def stem_needle(word: str) -> str:
    """For folded text, in which Müller may also be "mueller"."""
    return rf"\b{word}\b" if len(word) < 3 and word.isascii() else re.sub("(?<=[aou])", "e?", stem(word))


def near_pattern(words: Words) -> re.Pattern[str]:
    """The name inflected ("Ивана Петрова"), with an umlaut spelt out ("Juergen"), or with a letter lost ("Andr?")."""

    def near(word: str) -> str:
        letters = "".join(rf"(?:{letter}{'e?' * (letter in 'aou')}|{_LOST_LETTER})" for letter in stem(word))
        prefix = r"\w{0,2}" * (unicodedata.bidirectional(word[0]) in ("R", "AL"))  # Hebrew and Arabic prepositions.
        return rf"{prefix}{letters}(?:{_LETTER}|[?\ufffd]){{0,{4 if word.isascii() else 8}}}"

    return _whole_words(r"\s+".join(map(near, words)), words[0])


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


def _label_of(predicate: str) -> str:
    return "patient(?:.id)?" if "patient" in predicate else re.escape(predicate.removeprefix("has_")).replace("_", ".")


def _labelled(label: str, value: str) -> str:
    value = unaccented(value)
    if "@" in value[1:]:
        return "".join(_SPELT_OUT.get(letter) or re.escape(letter) for letter in value)
    if re.fullmatch(r"[+(]*(?:\d[ ().-]*){9,}", value):  # A telephone number is grouped in many ways.
        return r"[ ().-]{0,2}".join(filter(str.isdigit, value))
    is_short = len(value) < (7 if value.isdigit() else 5)
    return rf"(?:{label}){_AFTER_LABEL}" * is_short + r"\s+".join(map(re.escape, value.split()))


def _whole_value(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?<![\w][.@]){pattern}(?![^\W_])(?![.,/-]\d)", re.IGNORECASE)


def _whole_words(pattern: str, first_word: str) -> re.Pattern[str]:
    return re.compile(pattern if is_unspaced(first_word) else rf"(?<!{_LETTER})(?:{pattern})(?!{_LETTER})", re.I)
