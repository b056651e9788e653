"""Cues: words that hint at a predicate, whatever an extractor made of them.

A cue is a stem ("allerg") or several in a row ("chang my mind"). `|` parts alternatives, `+` joins parts that must all
be there, and `{object}` stands for a thing that the predicate could have as its object.
"""

import re
from dataclasses import dataclass
from functools import cache

from citegraph.core.names import fold

OBJECT = "{object}"
_LONGEST_WHOLE_WORD = 3
"""As stems, shorter words would match far too much: "ill" is no hint in "illustrate"."""
_NOT = re.compile(r"\b(?:(ca)n(?:'?t|not)|(wo)n't|(do|does|did|is|are|was|has|have|had|would|could|should)n'?t)\b")


@dataclass(frozen=True)
class Cue:
    lead: re.Pattern[str]
    others: tuple[re.Pattern[str], ...]
    needs_object: bool


def plain(text: str) -> str:
    """Text as cues are sought in it: folded, with one space between words, and "not" spelt out."""
    spaced = " ".join(fold(text).replace("_", " ").split())
    return _NOT.sub(lambda found: f"{'can' if found[1] else 'will' if found[2] else found[3]} not", spaced)


@cache
def check_cue(cue: str) -> str:
    lead, *others = _parts(cue)
    if OBJECT in lead or not all(re.search(r"\w", stem) for part in (lead, *others) for stem in part):
        raise ValueError(f'a cue starts with a word, and has no empty part: "rash|itch + {OBJECT}"')
    return cue


@cache
def parse_cue(cue: str) -> Cue:
    lead, *others = _parts(cue)
    return Cue(any_of(lead), tuple(any_of(part) for part in others if part != [OBJECT]), [OBJECT] in others)


@cache
def key_words(cues: tuple[str, ...]) -> re.Pattern[str]:
    """Matches one word of each cue, so it finds every text that could hold one."""
    return any_of([max(re.findall(r"\w+", stems), key=len) for cue in cues for stems in _parts(cue)[0]])


def cue_term(predicate: str) -> str:
    """The term under which the search index lists the passages with a key word. No word gives it."""
    return f"cue:{predicate}"


def any_of(phrases: list[str]) -> re.Pattern[str]:
    patterns = [" ".join(map(_stem, phrase.split())) for phrase in sorted(set(phrases), key=lambda p: (-len(p), p))]
    return re.compile(f"(?<![a-z0-9])(?:{'|'.join(patterns)})" if patterns else "(?!)")


def _parts(cue: str) -> list[list[str]]:
    return [[plain(stems) for stems in part.split("|")] for part in cue.split("+")]


def _stem(word: str) -> str:
    if not word[-1].isalnum():
        return re.escape(word)
    return re.escape(word) + (r"\b" if word.isascii() and len(word) <= _LONGEST_WHOLE_WORD else r"\w*")
