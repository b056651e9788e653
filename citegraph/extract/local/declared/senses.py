"""One form for the ways to say a relation: "founded", "was founded by" and "the founder of" have one sense."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from citegraph.extract.local.lexicon import data, lemmas, listed, verb_form, word_lists

Kind = Literal["date", "amount", "name"]
KINDS: tuple[Kind, ...] = ("date", "amount", "name")
DOES, HAS = "does", "has"
_ENDING = re.compile(r"(?<=\w{3})(?:ation|ion|ment|ence|ship|ing|ee|er|or)$")
words = word_lists("declared/words")


@dataclass(frozen=True)
class Sense:
    stems: frozenset[str]
    link: str
    """DOES for a verb and its object, HAS for a noun and its owner, or else a preposition."""


@dataclass(frozen=True)
class Wording:
    """A sense in which a predicate may be said."""

    sense: Sense
    is_inverse: bool = False
    kind: Kind | None = None
    needs_subject: bool = False
    """Who "plays for" a club is the verb's subject, whereas what was "founded in" a year is its object."""


def base(word: str, tag: str = "VERB") -> str:
    word = word.removeprefix("co-")
    forms = lemmas(word)
    return word if word == "born" else (forms.get(tag) or forms.get("NOUN") or forms.get("VERB") or (word,))[0]


def _usual(word: str) -> str:
    return str(data("declared/words")["same"].get(word, word))


@lru_cache(maxsize=10_000)
def _verb_of(noun: str) -> str | None:
    """ "Create" for "creator" and "creation"."""
    root = _ENDING.sub("", noun)
    spellings = (root + "e", root, root + "ate", root[:-1] + "y" * root.endswith("i")) if root != noun else ()
    return next((one for one in spellings if one in lemmas(one).get("VERB", ())), None)


def sense(bases: list[str], link: str) -> Sense:
    stems = frozenset(_verb_of(_usual(one)) or _usual(one) for one in _usual(" ".join(bases)).split())
    return Sense(stems, data("declared/words")["prepositions"].get(link, link))


def noun_sense(bases: list[str]) -> tuple[Sense, bool]:
    """That of "its N is", and whether it runs from the value to the owner, as a founder's deed does."""
    noun = _usual(bases[-1])
    is_doer = noun in words("doers") or (noun.endswith(("er", "or")) and _verb_of(noun) is not None)
    is_done_to = noun.endswith("ee") and _verb_of(noun) is not None
    return sense(bases, DOES if is_doer or is_done_to else HAS), is_doer


def parts(phrase: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", phrase.lower()) if word != "co"]


def wordings(phrase: str) -> Iterator[Wording]:
    """Those of a predicate's name or phrase."""
    said = parts(phrase)
    link = said.pop() if len(said) > 1 and said[-1] in listed("prepositions") else None
    opening = said[0] if len(said) > 1 and said[0] in listed("be", "have") else None
    said = [word for word in said[bool(opening) :] if word not in ("a", "an", "the", "of", "to", "been")]
    if not said:
        return
    form = "past" if said[0] == "born" else verb_form(said[0])
    is_owned = opening in listed("have") and form != "past"
    bases = [base(word) for word in said]
    if link == "by":
        yield Wording(sense(bases, DOES), is_inverse=True)
    elif link and link not in ("of", "as") and is_owned:
        yield Wording(sense(["have", *bases], link), needs_subject=True)
        return
    elif link and link != "of" and not is_owned:
        yield Wording(sense(bases, link), needs_subject=form != "past")
    elif form in ("s", "past", "ing") and not is_owned and not (link and "NOUN" in lemmas(said[0])):
        yield Wording(sense(bases, link or DOES), needs_subject=True)
        if form == "past":  # `established`, of a year
            yield Wording(sense(bases, "in"), kind="date")
    if (is_owned or link in (None, "of", "for", "at")) and set(lemmas(said[-1])) != {"VERB"}:
        yield from _as_a_noun([base(word, "NOUN") for word in said], is_inverse=bool(link) and not is_owned)


def _as_a_noun(bases: list[str], *, is_inverse: bool) -> Iterator[Wording]:
    meaning, from_value = noun_sense(bases)
    yield Wording(meaning, is_inverse != from_value)
    kind = next((kind for kind in KINDS if words(kind).intersection(bases)), None)
    kind = "name" if bases == ["birthplace"] else kind
    core = [one for one in bases if one not in words(*KINDS, "idle")]
    if not core or is_inverse:
        return
    if core != bases and kind in (None, "amount"):
        meaning, from_value = noun_sense(core)
        yield Wording(meaning, from_value, kind)
    if kind in ("date", "name"):  # `birth_place`
        yield Wording(sense(core, "in"), kind=kind)
    elif meaning.link == HAS:
        yield Wording(sense(core, DOES), kind="amount")  # `cost`
        links = ("in", "to", "with") if _verb_of(core[-1]) else ()  # `location`
        yield from (Wording(sense(core, link), kind="name") for link in links)
