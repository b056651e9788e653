"""The fuzzy step: people whose birth date, first name and other facts agree, despite a typing error.

The first name is never matched fuzzily, since twins share all the rest.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product

from rapidfuzz.distance import OSA

from citegraph.resolve.clusters import BINDING, Clusters, Group, Part
from citegraph.resolve.doubts import Doubt
from citegraph.resolve.given_names import LEADING_SURNAMES, is_given_name
from citegraph.resolve.short_forms import is_code, ordinals

_MOST_COMPARED = 50
"""Records are compared in pairs only where this few share a birth date and a word of their names."""
_LEAST_FOR_A_TYPO = 6
"""Shorter text has too little in it: one edit makes another name or postcode."""


@dataclass(eq=False)
class _Record:
    """What is known of one cluster."""

    root: Part
    forms: set[str] = field(default_factory=set)
    attributes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


def join_similar_records(clusters: Clusters, parts: Sequence[Part], rare: frozenset[str]) -> list[Doubt]:
    """`rare` are the predicates whose values few people share, such as a street address."""
    groups, doubts = [], []
    for birth, one, other in _candidates(clusters, parts):
        agreeing = _agreeing(one, other)
        shares_a_home = not rare.isdisjoint(agreeing)
        if any(_is_enough(*forms, len(agreeing), shares_a_home) for forms in product(one.forms, other.forms)):
            groups.append(Group((one.root, other.root), f"{birth}, the name and {', '.join(agreeing)} agree"))
        elif any(_first(form) == _first(each) for form, each in product(one.forms, other.forms)) and len(agreeing) > 1:
            reason = f"their first names, {birth} and {', '.join(agreeing)} agree"
            doubts.append(Doubt([one.root], [other.root], "spelling", reason))
    clusters.join(groups, "similar_record", BINDING | {"title"})
    return doubts


def _candidates(clusters: Clusters, parts: Sequence[Part]) -> Iterator[tuple[str, _Record, _Record]]:
    records: dict[Part, _Record] = {}
    for part in parts:
        if part.attributes and part.family == "person" and not part.is_stand_in:
            root = clusters.root(part)
            record = records.setdefault(root, _Record(root))
            if part.form and not is_code(part.form):
                record.forms.add(part.form)
            for predicate, value in part.attributes:
                record.attributes[predicate].add(value)
    blocks = defaultdict(list)
    for root, record in records.items():
        words = sorted({word for form in record.forms for word in form.split()})
        for (kind, predicate), values in sorted(clusters.traits(root).items()):
            if kind == "unchanging":
                for value, word in product(sorted(values), words):
                    blocks[root.namespace, f"{predicate}={value}", word].append(record)
    found: dict[tuple[_Record, _Record], str] = {}
    for (_, birth, _), block in blocks.items():
        for pair in combinations(block if len(block) <= _MOST_COMPARED else (), 2):
            found.setdefault(pair, birth)
    return ((birth, *pair) for pair, birth in found.items())


def _is_enough(form: str, other: str, agreeing: int, shares_a_home: bool) -> bool:
    words, others = form.split(), other.split()
    if len(words) > 1 and (sorted(words) == sorted(others) or "".join(words) == "".join(others)):
        return agreeing >= (1 if form == other else 2)
    # Twins may differ only in a second given name.
    if words[0] != others[0] or (min(len(words), len(others)) > 2 and words[1:-1] != others[1:-1]):
        return False
    if _letters(words) != _letters(others) or ordinals(form) != ordinals(other):
        return False
    if words[-1] != others[-1] and is_given_name(words[-1]) and is_given_name(others[-1]):
        return False
    # Where the surname is written first, as in "Wang Wei" and "Wang Wen", it is the last word that tells twins apart.
    if words[0] in LEADING_SURNAMES:
        return False
    is_surname_last = is_given_name(words[0])
    if OSA.distance(form, other) <= 2 and (
        is_surname_last or max(len(words[-1]), len(others[-1])) >= _LEAST_FOR_A_TYPO
    ):
        return agreeing >= 2
    # The surname changed, or is missing.
    return is_surname_last and shares_a_home and agreeing >= 3 and max(len(words), len(others)) == 2


def _letters(words: list[str]) -> list[str]:
    """A middle initial, or the "A" and "B" of newborn twins."""
    return [word for word in words if len(word) == 1]


def _agreeing(one: _Record, other: _Record) -> list[str]:
    return sorted(
        predicate
        for predicate, values in one.attributes.items()
        if predicate in other.attributes and _have_a_value_alike(values, other.attributes[predicate])
    )


def _have_a_value_alike(values: set[str], others: set[str]) -> bool:
    if not values.isdisjoint(others):
        return True
    return len(values) * len(others) <= _MOST_COMPARED and any(
        min(len(value), len(each)) >= _LEAST_FOR_A_TYPO and OSA.distance(value, each) <= 1
        for value, each in product(values, others)
    )


def _first(form: str) -> str:
    return form.partition(" ")[0]
