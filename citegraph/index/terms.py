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
# Most words are like this, and need no folding.
_PLAIN_WORD = re.compile(rf"([A-Za-z0-9]{{1,{_LONGEST_TERM}}})[.,;:!?]*")
_CLITIC = re.compile(r"(?<=\w)'(?:s|d|m|ll|re|ve)\b")
_STOP_WORDS = """a about after all also am an and any are as at be been before being both but by can could did do does
    during for from had has have he her hers him his how i if in into is it its me might my of on or our she should so
    some than that the their them then there these they this those to us was we were what when where which while who
    whom whose why with would you your"""
_STOP = frozenset(_STOP_WORDS.split())
# A query is too short to tell its language, so the script decides.
_LANGUAGES = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "TAMIL": "tamil",
}
# Arabic and Hebrew join "and", "in" and "the" to the next word, whose own first letter may look the same.
_PREFIX = re.compile("(?:ال|لل|[وفبكل]|[ובכלמשה])(?=...)")
_MOST_PREFIXES = 3
_FOLDED_SHORT_I = re.compile("(?<=[аеиоуыэюя])и")


class _Stemmers(threading.local):
    """A stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)
        self.by_script = {script: Stemmer.Stemmer(language, 0) for script, language in _LANGUAGES.items()}


_stemmers = _Stemmers()


def terms(text: str) -> list[str]:
    """Stems of words. A run in an unspaced script gives each character, and each pair of them."""
    if plain := _PLAIN_WORD.fullmatch(text):
        return _forms(plain[1].lower())
    found = []
    for run, word in _TOKEN.findall(_folded(text)):
        if word:
            found += _forms(word[:_LONGEST_TERM])
        else:
            found += [run[at : at + size] for size in (2, 1) for at in range(len(run) - size + 1)]
    return found


def _forms(word: str) -> list[str]:
    if word.isascii():
        return [_stemmers.english.stemWord(word)]
    script = unicodedata.name(word[0], "").partition(" ")[0]
    forms = [word]
    while len(forms) <= _MOST_PREFIXES and (prefix := _PREFIX.match(forms[-1])):
        forms.append(forms[-1][prefix.end() :])
    if not (stemmer := _stemmers.by_script.get(script)):
        return list(map(_stemmers.english.stemWord, forms))
    # Folding took the mark off й, which Russian endings need.
    stems = [stemmer.stemWord(_FOLDED_SHORT_I.sub("й", form)) for form in forms]
    # A name may be cut as if it had an ending, while its other cases are cut to the name: Киев, Киеве.
    return list(dict.fromkeys(filter(None, [word, *stems])))


def query_terms(query: str) -> list[str]:
    """The distinct terms, without function words unless there is nothing else. "IT" and vitamin "A" stay."""
    telling = [word for word in query.split() if not _is_function_word(word)]
    return list(dict.fromkeys(terms(" ".join(telling)) or terms(query)))[:_MOST_QUERY_TERMS]


def _is_function_word(word: str) -> bool:
    return _folded(word).strip("?!.,;:\"'()") in _STOP and not word.isupper()


def _folded(text: str) -> str:
    """To a search, unlike a name, "CO₂" is "CO2"."""
    return _CLITIC.sub("", fold(unicodedata.normalize("NFKC", text)))
