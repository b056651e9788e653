"""Finding a name where grammar has changed it: a model reads "в Москве", and gives "Москва"."""

import tomllib
from pathlib import Path

import regex

from citegraph.extract.spans import fold

_GRAMMAR = tomllib.loads(Path(__file__).with_name("case_endings.toml").read_text("utf-8"))
_SHORTEST_STEM = 3
_ENGLISH_SHARE = 1 / 3
_ENDING = "|".join(_GRAMMAR["endings"].split())
# Arabic and Hebrew write "the", after any "and", "in" or "to", onto the front of a word.
_ARTICLE = "[وفبك]?ال|لل|[ובלמשכ]?ה"


def is_inflected_in(name: str, text: str) -> bool:
    """Whether the text has the name's words in order, each with at most a case ending changed."""
    forms = r"[\s-]+".join(map(_forms, regex.split(r"[\s-]+", _bare(name))))
    if not regex.search(rf"(?<!\w){forms}(?!\w)", _bare(text)):
        return False
    # In English an ending makes another name: Paul and Paula.
    return not (regex.search(r"\p{Latin}", name) and _may_be_english(text, _bare(name)[:_SHORTEST_STEM]))


def _may_be_english(text: str, stem: str) -> bool:
    """By its words other than names. A short text that has none may be."""
    from citegraph.extract.local.lexicon import CLOSED, lemmas

    found = regex.findall(r"^\p{Lu}\p{Ll}{2,}|\b\p{Ll}{3,}", text)
    words = [word.lower() for word in found if not _bare(word).startswith(stem)]
    return sum(bool(word in CLOSED or lemmas(word)) for word in words) >= len(words) * _ENGLISH_SHARE


def _forms(word: str) -> str:
    if not word.isalpha() or len(word) < _SHORTEST_STEM:
        return regex.escape(word)
    stems = {word.removesuffix(ending) for ending in ("", *_GRAMMAR["dropped"].split())}
    stems = {stem for stem in stems if len(stem) >= _SHORTEST_STEM}
    stems |= {
        stem.removesuffix(old) + new
        for stem in stems
        for old, changed in _GRAMMAR["changes"].items()
        for new in changed.split()
        if stem.endswith(old)
    }
    return f"(?:(?:{_ARTICLE})?{word}|(?:{'|'.join(sorted(stems))})(?:{_ENDING}))"


def _bare(text: str) -> str:
    return regex.sub(r"\p{M}", "", fold(text)).replace("σ", "ς").replace("ı", "i")
