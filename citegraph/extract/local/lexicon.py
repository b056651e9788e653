"""What the extractor knows about single words: the lists beside this file, and a dictionary of English."""

import gzip
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lemminflect import config
from lemminflect.codecs.InflectionLUCodec import InflectionLUCodec
from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec
from lemminflect.codecs.OverridesCodec import OverridesCodec

_LONGEST_ENTRY = 4
_overrides = cache(OverridesCodec.load)
_AUXILIARY_FORMS = InflectionLUCodec.updateForAuxMod({})
_STANDS_IN = {"VBD": "VBN", "VBN": "VBD"}


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text("utf-8"))


@cache
def listed(*names: str) -> frozenset[str]:
    """The entries of those lists, together."""
    lists = data("words") | data("health") | data("world")
    return frozenset(entry.replace("'s", " 's").replace("_", " ") for name in names for entry in lists[name].split())


def word_lists(file: str) -> Callable[..., frozenset[str]]:
    """What gives the entries of that file's lists, together, and as they are written."""
    return cache(lambda *names: frozenset(entry for name in names for entry in data(file)[name].split()))


@cache
def endings(name: str) -> tuple[str, ...]:
    return tuple(listed(name))


def has_ending(word: str, name: str) -> bool:
    """Whether the word is a stem of two letters or more, and then an ending from that list."""
    return word[2:].endswith(endings(name))


def entry_length(words: Sequence[str], start: int, entries: frozenset[str]) -> int:
    """How many words from `start` make the longest entry, singular or plural; 0 if none does."""
    for length in range(min(_LONGEST_ENTRY, len(words) - start), 0, -1):
        if among(" ".join(words[start : start + length]), entries):
            return length
    return 0


def among(word: str, entries: frozenset[str]) -> bool:
    return word in entries or (len(word) > 3 and word[-1] == "s" and word[:-1] in entries)


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """A lower-case word's base forms by part of speech (NOUN, VERB, ADJ, ADV). Empty for names and unknown words."""
    if not word.islower():
        return {}
    rows = map(LemmaLUCodec.fromString, _rows(config.lemma_lu_fn, word))
    found = {part.upper(): tuple(map(str.lower, bases)) for _, part, bases in rows}
    return {**found, **_overrides(config.lemma_overrides_fn).get(word, {})}


def inflect(lemma: str, form: str) -> str:
    """A lower-case verb as VBD, VBN or VBZ. An unknown one is taken to be regular."""
    rows = map(InflectionLUCodec.fromString, _rows(config.inflection_lu_fn, lemma))
    verb: dict[str, tuple[str, ...]] = next((forms for _, part, forms in rows if part == "verb"), {})
    # "Can" and "will" are asked for as main verbs: she canned, and not she could, the tomatoes.
    forms = (verb or _AUXILIARY_FORMS.get(lemma, {})) | _overrides(config.infl_overrides_fn).get(lemma, {})
    known = forms.get(form) or forms.get(_STANDS_IN.get(form))
    return str(known[0]).lower() if known else lemma + ("s" if form == "VBZ" else "ed")


def _rows(path: str, word: str) -> list[str]:
    """A word's rows in one of lemminflect's tables. Its own look-ups parse every row first, and so start slowly."""
    rows = _table(path)
    # "-" is the character after the comma that ends a row's word.
    return [] if "," in word else rows[bisect_left(rows, f"{word},") : bisect_left(rows, f"{word}-")]


@cache
def _table(path: str) -> list[str]:
    return sorted(gzip.decompress(Path(path).read_bytes()).decode().splitlines())


def verb_base(word: str) -> str:
    return lemmas(word).get("VERB", (word,))[0]


@lru_cache(maxsize=50_000)
def verb_form(word: str) -> str | None:
    """`base`, `s`, `ing` or `past`, if the word can be a verb."""
    bases = lemmas(word).get("VERB")
    if not bases:
        return "past" if word.endswith("ed") and len(word) > 5 and not lemmas(word) else None
    if word in listed("unchanged_past"):
        return "past"
    if all(base == word for base in bases):
        return "base"
    return "ing" if word.endswith("ing") else "s" if word.endswith("s") and word != "was" else "past"


def is_drug(word: str) -> bool:
    return among(word, listed("drugs")) or (has_ending(word.removesuffix("s"), "drug_endings") and word != "everyone")


def is_condition(word: str) -> bool:
    if word in listed("not_conditions"):
        return False
    return among(word, listed("conditions")) or has_ending(word, "condition_endings")


def is_symptom(word: str) -> bool:
    return among(word, listed("symptoms")) or has_ending(word, "symptom_endings")


def is_role(word: str) -> bool:
    return word in listed("roles") or has_ending(word, "role_endings")


def is_person_noun(word: str) -> bool:
    return among(word, listed("women", "men", "companions", "clinicians"))


def has_person_noun(words: Sequence[str]) -> bool:
    """Whether they speak of someone, as "rash as a child" does not."""
    return any(is_person_noun(word) and "as" not in words[max(at - 2, 0) : at] for at, word in enumerate(words))


AUXILIARIES = listed("be", "have", "do", "modals")
CLOSED = (
    AUXILIARIES
    | listed("determiners", "possessives", "pronouns", "prepositions", "conjunctions", "negations", "interjections")
) - {"one"}
