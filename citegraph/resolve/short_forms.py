"""The shorter ways to write a name, and whether two names could be one person's. All take normal forms."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

if TYPE_CHECKING:
    from nicknames import NickNamer

MINOR_WORDS = ("of", "the", "and", "for", "in", "on", "at", "to", "de", "la", "du", "der", "für")
"""An acronym leaves these out."""

_GENERATIONS = frozenset({"jr", "sr", "ii", "iii", "iv"})
_PARTICLES = frozenset({"van", "von", "de", "der", "den", "di", "da", "del", "du", "la", "le", "al", "el", "bin", "st"})
_DESIGNATORS = {
    "organization": re.compile(r"(.+) (?:group|holdings|international|records|fc|club|party|magazine)|(\S+ .+?) of .+"),
    "location": re.compile(r"([^,]+?) ?,.+|(?:.+ )?(?:republic|kingdom|province|city|town) of (.+)"),
}
"""Each group is what is left of a name without its designator: "Supreme Court" of "Supreme Court of Ghana"."""
_MOST_GIVEN_NAMES = 4


def is_code(form: str) -> bool:
    """A record's id or a mailbox, standing in for a name."""
    return "@" in form or any(map(str.isdigit, form))


def split_name(form: str) -> tuple[list[str], str, str]:
    """A person's given names, surname and generation: ["anna"], "van dijk", " jr"."""
    words = form.split()
    generation = f" {words.pop()}" if len(words) > 2 and words[-1] in _GENERATIONS else ""
    start = len(words) - 1
    while start > 1 and words[start - 1] in _PARTICLES:
        start -= 1
    return words[:start], " ".join(words[start:]), generation


def forms_anywhere(family: str, form: str) -> set[str]:
    """Short forms that are distinctive enough to stand for the name in any episode: "j smith", "bob smith"."""
    if family != "person" or is_code(form):
        return set()
    given, surname, generation = split_name(form)
    if not 0 < len(given) <= _MOST_GIVEN_NAMES:
        return set()
    first = (given[0], given[0][0], *(nick for nick in _nicknames(given[0]) if len(nick) < len(given[0])))
    middle = [(f" {name}", f" {name[0]}", "") for name in given[1:]]
    return {f"{''.join(names)} {surname}{generation}" for names in product(first, *middle)} - {form}


def forms_in_thread(family: str, form: str) -> Iterator[str]:
    """Short forms that stand for the name only beside it: a surname, an acronym, a name without its designator."""
    words = form.split()
    if len(words) < 2:
        return
    if family == "person" and not is_code(form):
        given, surname, _ = split_name(form)
        double = {" ".join([*given[-1:], surname]), " ".join(given)} if len(given) > 1 else set()
        yield from sorted({surname, surname.split()[-1], *double} - {form, *given})
    elif family in _DESIGNATORS:
        yield from _acronyms(words)
        if found := _DESIGNATORS[family].fullmatch(form):
            yield next(filter(None, found.groups()))


def _acronyms(words: list[str]) -> set[str]:
    """A long name may give only its first words, and a "C" may stand for the "Corporation" that its form lacks."""
    major = "".join(word[0] for word in words if word not in MINOR_WORDS)
    acronyms = {"".join(word[0] for word in words), major, f"{major}c", *(major[:end] for end in range(3, len(major)))}
    return {spelling for acronym in acronyms if len(acronym) > 1 for spelling in (acronym, ".".join(acronym))}


def forms_in_doubt(family: str, form: str) -> Iterator[str]:
    """Short forms that may mean the name, but too often mean a relative or someone else."""
    if family == "person" and " " in form and not is_code(form):
        given, surname, generation = split_name(form)
        yield given[0]
        if generation:
            yield " ".join([*given, surname])


def may_be_one_person(form: str, other: str) -> bool:
    """Their first names agree, since a surname changes and a household shares one. A lone word may be either name."""
    if not form or not other or is_code(form) or is_code(other):
        return True
    shorter, longer = sorted((form.split(), other.split()), key=len)
    return any(_same_given_name(shorter[0], word) for word in (longer if len(shorter) == 1 else longer[:1]))


def have_a_word_alike(form: str, other: str) -> bool:
    return may_be_one_person(form, other) or any(
        OSA.normalized_similarity(word, each) >= 2 / 3
        for word in (*form.split(), form)
        for each in (*other.split(), other)
    )


def _same_given_name(word: str, other: str) -> bool:
    return word in (other, other[0]) or other == word[0] or word in _nicknames(other) or other in _nicknames(word)


def is_given_name(word: str) -> bool:
    return bool(_nicknames(word) or _nick_namer().canonicals_of(word))


def _nicknames(name: str) -> set[str]:
    return _nick_namer().nicknames_of(name)


@cache
def _nick_namer() -> "NickNamer":
    from nicknames import NickNamer

    return NickNamer()
