"""The shorter ways to write a name, and whether two names could be one person's. All take normal forms."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import product

from rapidfuzz.distance import OSA

from citegraph.resolve.given_names import (
    LEADING_SURNAMES,
    is_given_name,
    related_names,
    same_given_name,
    sure_nicknames,
)

MINOR_WORDS = ("of", "the", "and", "for", "in", "on", "at", "to", "de", "la", "du", "der", "für")
"""An acronym leaves these out."""

_NUMERAL = re.compile(r"(?=.)x{0,3}(?:ix|iv|v?i{0,3})")
_PARTICLES = frozenset({"van", "von", "de", "der", "den", "di", "da", "del", "du", "la", "le", "al", "el", "bin", "st"})
# The same as `is_description` in normal_forms.sql.
_DESCRIPTION = re.compile(
    r"(?:^| )(?:of|and|&|baby|infant|newborn|twin|family|mother|father|wife|husband|daughter|sister|brother|aunt|uncle)"
    r"(?: |$)| the | son$"
)
_DESIGNATORS = {
    "person": [re.compile(r"(.+?) (?:of|the) .+")],
    "organization": [
        re.compile(r"(.+) (?:group|holdings|international|associates|records|fc|club|party|magazine)"),
        re.compile(r"(.+) (?:university|college|hospital|clinic|hotel)"),
        re.compile(r"university of (.+)"),
        re.compile(r"(\S+ .+?) of .+"),
        # A public body goes by its kind, and a team by its plural.
        re.compile(r".+ (army|navy|agency|authority|commission|council|congress|legislature|parliament|fund|trust)"),
        re.compile(r"(?!.* (?:of|for|and) ).+ ([a-z]+[^cs]s)"),
    ],
    "location": [
        re.compile(r"([^,]+?) ?,.+"),
        re.compile(r"(?:[^,]+ )?(?:republic|kingdom|province|city|town) of ([^,]+)"),
    ],
}
"""Each group is what is left of a name without its designator: "Supreme Court" of "Supreme Court of Ghana"."""
_MOST_GIVEN_NAMES = 4


def is_code(form: str) -> bool:
    """A record's id or a mailbox, standing in for a name."""
    return "@" in form or any(map(str.isdigit, form))


def ordinals(form: str) -> list[str]:
    """What tells a father from his son, or one king from the next. A lone "v" within a name is an initial."""
    words = form.split()
    return [
        word
        for word, following in zip(words[1:], [*words[2:], "of"], strict=False)
        if word in ("jr", "sr") or (_NUMERAL.fullmatch(word) and (len(word) > 1 or following in ("of", "the")))
    ]


def _is_plain(form: str) -> bool:
    """False for a code, and for "Baby of Ida Roy" or "Ida and Ned Roy", of which a part names someone else."""
    return " " in form and not is_code(form) and not _DESCRIPTION.search(form)


def _split_name(form: str) -> tuple[list[str], str, str]:
    """A person's given names, surname and generation: ["anna"], "van dijk", " jr"."""
    words = form.split()
    generation = f" {words.pop()}" if words[-1:] == ordinals(form)[-1:] else ""
    start = len(words) - 1
    while start > 1 and words[start - 1] in _PARTICLES:
        start -= 1
    return words[:start], " ".join(words[start:]), generation


def forms_anywhere(family: str, form: str) -> set[str]:
    """Short forms that are distinctive enough to stand for the name in any episode: "j smith", "bob smith"."""
    if family != "person" or not _is_plain(form):
        return set()
    # "Pope John Paul II" is not "Pope Paul II", nor "Otto II Lind" "Otto I Lind", nor "Wu Xiao Lan" "Wu Lan".
    keeps_middle = any(map(_NUMERAL.fullmatch, ordinals(form))) or form.split()[0] in LEADING_SURNAMES
    return _shortened(form, sure_nicknames, keeps_middle=keeps_middle)


def _shortened(form: str, nicknames: Callable[[str], Iterable[str]], *, keeps_middle: bool = False) -> set[str]:
    given, surname, generation = _split_name(form)
    if not 0 < len(given) <= _MOST_GIVEN_NAMES:
        return set()
    first = (given[0], given[0][0], *(nick for nick in nicknames(given[0]) if len(nick) < len(given[0])))
    middle = [[f" {name}"] if keeps_middle else [f" {name}", f" {name[0]}", ""] for name in given[1:]]
    return {f"{''.join(names)} {surname}{generation}" for names in product(first, *middle)} - {form}


def forms_in_thread(family: str, form: str) -> Iterator[str]:
    """Short forms that stand for the name only beside it: a surname, an acronym, a name without its designator."""
    words = form.split()
    if len(words) < 2:
        return
    if family == "person" and _is_plain(form):
        given, surname, _ = _split_name(form)
        if given:
            # The "Ann Roy" beside "Mary Ann Roy" may be her sister.
            double = () if is_given_name(given[0]) and is_given_name(given[-1]) else _halves(given, surname)
            yield from sorted({surname, surname.split()[-1], *double} - {form, *given})
            yield from LEADING_SURNAMES.intersection(words[:1])
    elif family in _DESIGNATORS:
        if family != "person":
            yield from _acronyms(words)
        yield from (found[1] for pattern in _DESIGNATORS[family] if (found := pattern.fullmatch(form)))


def _halves(given: list[str], surname: str) -> list[str]:
    """The last word but one may be the first of two surnames."""
    return [f"{given[-1]} {surname}", " ".join(given)] if len(given) > 1 else []


def _acronyms(words: list[str]) -> set[str]:
    """A long name may give only its first words, and a "C" may stand for the "Corporation" that its form lacks."""
    major = "".join(word[0] for word in words if word not in MINOR_WORDS)
    acronyms = {"".join(word[0] for word in words), major, f"{major}c", *(major[:end] for end in range(3, len(major)))}
    return {spelling for acronym in acronyms if len(acronym) > 1 for spelling in (acronym, ".".join(acronym))}


def forms_in_doubt(family: str, form: str) -> set[str]:
    """Short forms that may mean the name, but too often mean a relative or someone else. Sure ones may recur."""
    if family != "person" or not _is_plain(form):
        return set()
    given, surname, generation = _split_name(form)
    forms = {*given[:1], *_halves(given, surname), *_shortened(form, related_names)}
    if generation:
        plain = " ".join([*given, surname])
        forms |= {plain, *forms_anywhere(family, plain)}
    return forms


def may_be_one_person(form: str, other: str) -> bool:
    """Their given names agree, since a surname changes and a household shares one. A lone word may be either name."""
    if not form or not other or is_code(form) or is_code(other) or form == other:
        return True
    if _DESCRIPTION.search(form) or _DESCRIPTION.search(other) or ordinals(form) != ordinals(other):
        return False
    shorter, longer = sorted((form.split(), other.split()), key=len)
    if len(shorter) == 1:
        return any(same_given_name(shorter[0], word) for word in longer)
    compared = len(shorter) if shorter[0] in LEADING_SURNAMES else len(shorter) - 1
    return all(map(same_given_name, shorter[:compared], longer))


def have_a_word_alike(form: str, other: str) -> bool:
    return may_be_one_person(form, other) or any(
        OSA.normalized_similarity(word, each) >= 2 / 3
        for word in (*form.split(), form)
        for each in (*other.split(), other)
    )
