"""Tells English from text that the extractor can't read. Names, codes and shorthand count for neither side."""

import re
import unicodedata

from citegraph.extract.local.lexicon import CLOSED, data, lemmas

_SAMPLES, _SAMPLE_LENGTH = 20, 500
_WORD = re.compile(r"(?<![\w@./-])[^\W\d_](?:[^\W\d_]|['’\u0300-\u036f\u0900-\u0e4e])*(?![\w@/])")
_FOREIGN = frozenset(data("words")["foreign"]["words"].split())
# Chinese, Japanese and Thai have no spaces. A run this long is more than a name.
_LONGEST_NAME = 6


def is_english(content: str) -> bool:
    english = foreign = strange = 0.0
    for word in _WORD.findall(_sample(content)):
        lower = unicodedata.normalize("NFC", word.lower().replace("’", "'"))
        if lower in _FOREIGN and not (word.isupper() and len(word) > 1):
            foreign += 1 if word.islower() else 0.5
        elif lower in CLOSED or lemmas(lower) or lower.endswith(("n't", "'m", "'ve", "'s")):
            english += 1 if len(word) > 1 or word == "I" else 0
        elif word.lower() == word.upper():
            is_unspaced = unicodedata.name(word[0], "").startswith(("CJK", "HIRAGANA", "KATAKANA", "THAI"))
            foreign += (len(word) / 2 if len(word) > _LONGEST_NAME else 0) if is_unspaced else 0.7
        elif word.islower():
            strange += 1
            foreign += not lower.isascii()
    return not (foreign >= 1 and foreign + strange >= 1.5 and foreign + strange > 1.2 * english and foreign * 6 >= strange)


def _sample(content: str) -> str:
    """Even slices from the whole of a long text."""
    step = max(len(content) // _SAMPLES, _SAMPLE_LENGTH)
    return "".join(content[start : start + _SAMPLE_LENGTH] for start in range(0, len(content), step))
