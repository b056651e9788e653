"""The shorter ways to write a name, and whether two names could be one person's. All take normal forms."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import product

from rapidfuzz.distance import OSA

from citegraph.resolve.given_names import (
    LEADING_SURNAMES,
    is_given_name,
    mens_names,
    related_names,
    same_given_name,
    sure_nicknames,
)

MINOR_WORDS = ("of", "the", "and", "for", "in", "on", "at", "to", "de", "la", "du", "der", "für")
"""An acronym leaves these out."""

_NUMERAL = re.compile(r"(?=.)x{0,3}(?:ix|iv|v?i{0,3})")
_PARTICLES = frozenset({"van", "von", "de", "der", "den", "di", "da", "del", "du", "la", "le", "al", "el", "bin", "st"})
_GENERATIONS = frozenset({"jr", "sr", "fils", "pere", "filho", "neto"})
DESCRIPTION = re.compile(
    r"(?:^| )(?:of|and|&|baby|infant|newborn|twin|family|(?:grand|step)?(?:mother|father|daughter)|(?:grand|step)son"
    r"|mum|mom|dad|wife|husband|spouse|partner|widow|sister|brother|aunt|uncle|cousin|niece|nephew)(?: |$)"
    r"| the | son$|^(?:child|lady|madame|mme|frau|senora|sra|big|little|old|young) \S+ |^child "
)
"""A part of such a name may be someone else's: "Baby of Ida Roy", "Mme Ned Roy". DuckDB reads the pattern too."""
_RANKS = frozenset({"saint", "st", "king", "queen", "prince", "princess", "emperor", "empress", "pope"})
"""What follows one of these is a given name, and no surname."""
_KINDS_OF_BODY = (
    "army|navy|agency|assembly|association|authority|commission|committee|congress|council|court|foundation|fund|house"
    "|institute|legislature|parliament|senate|society|trust"
)
_DESIGNATORS = {
    "person": [re.compile(r"(.+?) (?:of|the(?! elder| younger)) .+")],
    "organization": [
        re.compile(r"(.+) (?:associates|records|fc|club|party|magazine)"),
        re.compile(r"(.+) (?:university|college|hospital|clinic|hotel)"),
        re.compile(r"university of (.+)"),
        re.compile(r"(\S+ .+?) of .+"),
        # A public body goes by its kind, and a team by its plural.
        re.compile(rf".+ ({_KINDS_OF_BODY})"),
        re.compile(rf"({_KINDS_OF_BODY}) (?:of|for|on|against) .+"),
        re.compile(r"(?!.* (?:of|for|and) ).+ ([a-z]+[^cs]s)"),
    ],
    "location": [
        re.compile(r"([^,]+?) ?,.+"),
        re.compile(r"(?:[^,]+ )?(?:republic|town) of ([^,]+)"),
    ],
}
"""Each group is what is left of a name without its designator: "Supreme Court" of "Supreme Court of Ghana"."""
_DOUBTFUL_DESIGNATORS = {
    "person": [re.compile(r"(.+) the (?:elder|younger)"), re.compile(r"(?:madame|mme|frau|senora|sra|lady) (.+)")],
    "organization": [re.compile(r"(.+) (?:group|holdings|international)")],
    "location": [re.compile(r"(?:[^,]+ )?(?:kingdom|province|city) of ([^,]+)")],
}
"""What is left is as often another thing: a son, a subsidiary, a later state, the province's chief town."""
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
        if word in _GENERATIONS or (_NUMERAL.fullmatch(word) and (len(word) > 1 or following in ("of", "the")))
    ]


def _is_plain(form: str) -> bool:
    """False for a code, and for "Baby of Ida Roy" or "Ida and Ned Roy", of which a part names someone else."""
    return " " in form and not is_code(form) and not DESCRIPTION.search(form)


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
    # Middle names go all together or not at all: "Evan W. Roy" is how a son is told from "Evan H. W. Roy".
    middle = _split_name(form)[0][1:]
    lengths = (form.count(" "), form.count(" ") - len(middle))
    return {
        short
        for short in _shortened(form, sure_nicknames)
        if short.count(" ") in lengths and (not keeps_middle or short.split()[1:] == form.split()[1:])
    }


def _shortened(form: str, nicknames: Callable[[str], Iterable[str]]) -> set[str]:
    given, surname, generation = _split_name(form)
    if not 0 < len(given) <= _MOST_GIVEN_NAMES:
        return set()
    first = (given[0], given[0][0], *(nick for nick in nicknames(given[0]) if len(nick) < len(given[0])))
    middle = [[f" {name}", f" {name[0]}", ""] for name in given[1:]]
    return {f"{''.join(names)} {surname}{generation}" for names in product(first, *middle)} - {form}


def forms_in_thread(family: str, form: str) -> Iterator[str]:
    """Short forms that stand for the name only beside it: a surname, an acronym, a name without its designator."""
    words = form.split()
    if len(words) < 2:
        return
    if family == "person" and _is_plain(form):
        given, surname, _ = _split_name(form)
        if given and not (len(given) == 1 and given[0] in _RANKS):
            double = _halves(given, surname) if _may_have_two_surnames(given) else ()
            yield from sorted({surname, surname.split()[-1], *double} - {form, *given})
            yield from LEADING_SURNAMES.intersection(words[:1])
    elif family in _DESIGNATORS:
        if family != "person":
            yield from _acronyms(words)
        yield from _undesignated(_DESIGNATORS[family], form)
    elif family == "thing" and len(words) > 2:
        yield from sorted({"".join(word[0] for word in words if word not in minor) for minor in ((), MINOR_WORDS)})


def _undesignated(patterns: Iterable[re.Pattern[str]], form: str) -> list[str]:
    return [found[1] for pattern in patterns if (found := pattern.fullmatch(form))]


def _may_have_two_surnames(given: list[str]) -> bool:
    """The "Ann Roy" beside "Mary Ann Roy" may be her sister, and the "W. Roy" beside "Evan W. Roy" his son."""
    return len(given[-1]) > 1 and not all(is_given_name(word) or word in mens_names() for word in (given[0], given[-1]))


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
        return set(_undesignated(_DOUBTFUL_DESIGNATORS.get(family, ()), form))
    given, surname, generation = _split_name(form)
    forms = {*given[:1], surname, *_halves(given, surname), *_shortened(form, related_names)}
    if generation:
        plain = " ".join([*given, surname])
        forms |= {plain, *forms_anywhere(family, plain)}
    return forms - {form}


def may_be_one_person(form: str, other: str) -> bool:
    """Their given names agree, since a surname changes and a household shares one. A lone word may be either name."""
    if not form or not other or is_code(form) or is_code(other) or form == other:
        return True
    if DESCRIPTION.search(form) or DESCRIPTION.search(other) or ordinals(form) != ordinals(other):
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
