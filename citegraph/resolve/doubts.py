"""The pairs that stay apart until someone reviews them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, product, starmap
from typing import NamedTuple

from rapidfuzz.distance import OSA

from citegraph.resolve.clusters import BINDING, Clusters, Part
from citegraph.resolve.given_names import related_names
from citegraph.resolve.short_forms import is_code

_MOST_LOOK_ALIKES = 20
_PAIRS_PER_DOUBT = 20_000
_LEAST_FOR_A_TYPO = 8
_CROWD = "so many entities go by this name that only some of the pairs are listed"


class Doubt(NamedTuple):
    """Any of `parts` may be any of `others`."""

    parts: Sequence[Part]
    others: Sequence[Part]
    kind: str
    reason: str
    ruled_out_by: frozenset[str] = BINDING
    despite: frozenset[str] = frozenset()
    """Splits that don't rule it out."""


Pairs = dict[tuple[Part, Part], Doubt]
"""By the roots of two clusters, the earlier first."""


def misspellings(parts: Iterable[Part]) -> Iterator[Doubt]:
    """People's names that are one edit apart. Two such names are equal once a letter is dropped from each."""
    named = defaultdict(list)
    for part in parts:
        is_a_full_name = part.family == "person" and len(part.form) >= _LEAST_FOR_A_TYPO and not is_code(part.form)
        # Two initials that differ are no slip of the pen.
        if is_a_full_name and part.form[1] != " ":
            named[part.namespace, part.form].append(part)
    blocks: dict[tuple[str, str], list[str]] = defaultdict(list)
    for namespace, form in named:
        near = set()
        for shortened in {form, *(form[:index] + form[index + 1 :] for index in range(len(form)))}:
            block = blocks[namespace, shortened]
            near.update(block[:_MOST_LOOK_ALIKES])
            block.append(form)
        for other in sorted(near):
            if OSA.distance(form, other) == 1:
                yield Doubt(
                    named[namespace, form], named[namespace, other], "spelling", "their names differ by a letter"
                )


def variants(parts: Iterable[Part]) -> Iterator[Doubt]:
    """People's names that differ in a nickname, as "Bob Roy" and "Rob Roy" do, or in the order of their words."""
    named = defaultdict(list)
    for part in parts:
        if part.family == "person" and " " in part.form:
            named[part.namespace, part.form].append(part)
    for (namespace, form), own in named.items():
        first, rest = form.split(" ", 1)
        for others, reason in (
            (sorted(f"{name} {rest}" for name in related_names(first)), "one first name may be a form of the other"),
            ([f"{rest} {first}"], "their names have the same words, in another order"),
        ):
            yield from (
                Doubt(own, named[namespace, each], "spelling", reason) for each in others if (namespace, each) in named
            )


def doubtful_pairs(clusters: Clusters, doubts: Iterable[Doubt], urgent: Callable[[], Collection[Part]]) -> Pairs:
    """`urgent` gives the clusters to list first where not all can be. The first doubt about a pair is its reason."""
    pairs: Pairs = {}
    for doubt in doubts:
        candidates, is_cut = _bounded(clusters, doubt, urgent)
        is_crowd = is_cut and doubt.kind not in ("erasure", "identifier")
        listed = doubt._replace(kind="crowd", reason=_CROWD) if is_crowd else doubt
        for one, other in candidates:
            pair = ordered(one, other)
            if one is not other and pair not in pairs and not _ruled_out(clusters, one, other, doubt):
                pairs[pair] = listed
    return pairs


def ordered(one: Part, other: Part) -> tuple[Part, Part]:
    return (one, other) if one.number < other.number else (other, one)


def _bounded(
    clusters: Clusters, doubt: Doubt, urgent: Callable[[], Collection[Part]]
) -> tuple[Iterable[tuple[Part, Part]], bool]:
    """Every pair if there are few, else each cluster with the first few of the other side. Also whether any is lost."""
    roots, others = clusters.roots(doubt.parts), clusters.roots(doubt.others)
    few = max(2, min(_MOST_LOOK_ALIKES, _PAIRS_PER_DOUBT // max(1, len(roots) + len(others))))
    if min(len(roots), len(others)) <= few:
        return product(roots, others), False
    first = urgent()

    def rank(root: Part) -> tuple[bool, bool]:
        """Those with a record number come last, since most of their pairs are ruled out."""
        return any(kind == "exclusive" for kind, _ in clusters.traits(root)), root not in first

    roots, others = sorted(roots, key=rank), sorted(others, key=rank)
    next_in_line = chain(product([roots[few]], others[few:]), product(roots[few:], [others[few]]))
    is_cut = any(one is not other and not _ruled_out(clusters, one, other, doubt) for one, other in next_in_line)
    return chain(product(roots, others[:few]), product(roots[:few], others[few:])), is_cut


def _ruled_out(clusters: Clusters, one: Part, other: Part, doubt: Doubt) -> bool:
    theirs = clusters.traits(other)
    for key, values in clusters.traits(one).items():
        if key in theirs and values.isdisjoint(theirs[key]):
            if key[0] in doubt.ruled_out_by and key[1] not in doubt.despite:
                return True
            is_excused = doubt.kind == "identifier" or any(starmap(_may_be_a_slip, product(values, theirs[key])))
            if key[0] == "unchanging" and not is_excused:
                return True
    return False


def _may_be_a_slip(value: str, other: str) -> bool:
    """One edit, a year alone, or the same digits in another order, as when the day and the month are swapped."""
    digits, others = (sorted(filter(str.isdigit, text.replace("0", ""))) for text in (value, other))
    return OSA.distance(value, other) <= 1 or value in other or other in value or (bool(digits) and digits == others)
