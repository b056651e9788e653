"""Tells English from text that the extractor can't read. Names, codes and shorthand count for neither side."""

import re
import unicodedata

from citegraph.extract.local.lexicon import CLOSED, lemmas, listed

_SAMPLES, _SAMPLE_LENGTH = 20, 500
_WORD = re.compile(r"(?<![\w@./-])[^\W\d_](?:[^\W\d_]|['’\u0300-\u036f\u0900-\u0e4e])*(?![\w@/])")
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI")
_LONGEST_UNSPACED_NAME = 6


def is_english(content: str) -> bool:
    """False if words that are surely foreign are frequent, and English ones are outweighed."""
    words = _WORD.findall(unicodedata.normalize("NFC", _sample(content)))
    english = foreign = unknown = 0.0
    for word, following in zip(words, [*words[1:], ""], strict=False):
        lower = word.lower().replace("’", "'")
        if lower in listed("foreign") and not (word.isupper() and len(word) > 1):
            is_in_a_name = lower in listed("name_particles") or word[0].isupper()
            foreign += 0 if is_in_a_name and following[:1].isupper() else 0.4 if is_in_a_name else 1
            unknown += 0.6 * (is_in_a_name and following.islower())
        elif lower in listed("only_english") or lower.endswith(("n't", "'m", "'ve")):
            english += 3
        elif lower in CLOSED or lemmas(lower):
            english += 1 if len(word) > 2 else 0.5
        elif word.lower() == word.upper():
            foreign += _weight_without_capitals(word)
        elif word.islower():
            share = 0 if lower.isascii() else 0.3 if "LATIN" in unicodedata.name(word[0], "") else 1
            foreign, unknown = foreign + share, unknown + 1 - share
    is_telling = foreign >= 1 or (foreign >= 0.3 and unknown > 2.5 and not english)
    is_frequent = unknown <= foreign * (6 if foreign >= 2 else 3)  # Misspelt words hit on a foreign one now and then.
    return not (is_telling and is_frequent and foreign + unknown > max(1.5 * english, 1.5))


def _weight_without_capitals(word: str) -> float:
    """In these scripts only length tells a sentence from a name."""
    if unicodedata.name(word[0], "").startswith(_UNSPACED_SCRIPTS):
        return len(word) / 2 if len(word) > _LONGEST_UNSPACED_NAME else 0
    return 0.6


def _sample(content: str) -> str:
    """Even slices from the whole of a long text."""
    step = max(len(content) // _SAMPLES, _SAMPLE_LENGTH)
    return "".join(content[start : start + _SAMPLE_LENGTH] for start in range(0, len(content), step))
