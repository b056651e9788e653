"""Names that may mean the same thing. This only ever makes an answer unknown, so it leans towards yes."""

import re

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

# "penicilin" scores 95 against "penicillin", and "ampicillin" 80.
_LEAST_SCORE = 82
_LETTERS_A_SLIP = 3
_MOST_SLIPS = 2
_SHORTEST_PART = 3


def look_alike(one: str, other: str) -> bool:
    """A slip of the pen, or a longer name for what may be the same: "penicillin V", "peanut oil" and "peanuts".

    Both are given as `name_key` makes them.
    """
    words, others = re.findall(r"\w+", one), re.findall(r"\w+", other)
    return _within(words, others) or _within(others, words) or fuzz.ratio(one, other) >= _LEAST_SCORE


def _within(words: list[str], others: list[str]) -> bool:
    return bool(words) and all(any(_similar(word, each) for each in others) for word in words)


def _similar(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    slips = min(_MOST_SLIPS, len(longer) // _LETTERS_A_SLIP) if len(shorter) > _LETTERS_A_SLIP else 0
    # "nuts" is a part of "peanut", and "fish" of "shellfish".
    part = shorter.removesuffix("s")
    is_part = part in longer and (len(part) >= _SHORTEST_PART or not part.isascii())
    return is_part or OSA.distance(one, other) <= slips or fuzz.ratio(one, other) >= _LEAST_SCORE
