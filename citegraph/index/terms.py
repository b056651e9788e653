"""From text to the terms that are indexed and looked up. A space always parts two terms, which indexing relies on."""

import re
import threading
import unicodedata

import Stemmer  # type: ignore[import-not-found]

from citegraph.core.names import fold

_MOST_QUERY_TERMS = 48
_LONGEST_TERM = 64
# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces between words, and Hangul joins particles to them.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # Their vowel signs are not letters to `\w`.
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_INDIC}])+|[{_EMOJI}])")
_CLITIC = re.compile(r"(?<=\w)'(?:s|d|m|ll|re|ve)\b")
_STOP_WORDS = """a about after all also am an and any are as at be been before being both but by can could did do does
    during for from had has have he her hers him his how i if in into is it its me might my of on or our she should so
    some than that the their them then there these they this those to us was we were what when where which while who
    whom whose why with would you your"""
_STOP = frozenset(_STOP_WORDS.split())


class _Stemmers(threading.local):
    """A stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)


_stemmers = _Stemmers()


def terms(text: str) -> list[str]:
    """Stems of words. A run in an unspaced script gives each character, and each pair of them."""
    found = []
    for run, word in _TOKEN.findall(_folded(text)):
        if word:
            found.append(_stemmers.english.stemWord(word[:_LONGEST_TERM]))
        else:
            found += [run[at : at + size] for size in (2, 1) for at in range(len(run) - size + 1)]
    return found


def query_terms(query: str) -> list[str]:
    """The distinct terms, without function words unless there is nothing else. "IT" and vitamin "A" stay."""
    telling = [word for word in query.split() if not _is_function_word(word)]
    return list(dict.fromkeys(terms(" ".join(telling)) or terms(query)))[:_MOST_QUERY_TERMS]


def _is_function_word(word: str) -> bool:
    return _folded(word).strip("?!.,;:\"'()") in _STOP and not word.isupper()


def _folded(text: str) -> str:
    """To a search, unlike a name, "CO₂" is "CO2"."""
    return _CLITIC.sub("", fold(unicodedata.normalize("NFKC", text)))
