"""The steps that go by what is known of a mention: decisions and identifiers."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import combinations

from citegraph.resolve.clusters import BINDING, PERSONAL, Clusters, Group, Part
from citegraph.resolve.doubts import Doubt
from citegraph.resolve.short_forms import have_a_word_alike, is_code, may_be_one_person

_MOST_UNRELATED_NAMES = 3
"""A person may have a nickname, a married name and a typing error. An identifier with more names is a stand-in."""


def holders(parts: Sequence[Part], *kinds: str) -> dict[tuple[str, str, str], list[Part]]:
    """The parts by namespace, predicate and value, for each trait of these kinds."""
    found = defaultdict(list)
    for part in parts:
        for (kind, predicate), values in part.traits.items():
            if kind in kinds:
                for value in sorted(values):
                    found[part.namespace, predicate, value].append(part)
    return found


def join_decided(clusters: Clusters, parts: Sequence[Part], decided_at: Mapping[str, datetime]) -> None:
    """A merge overrides the splits made before it, by making one side of those that it touches."""
    merges = sorted(holders(parts, "merge").items(), key=lambda merge: decided_at[merge[0][1]])
    sides = holders(parts, "split")
    for (namespace, merge_id, _), merged in merges:
        touched: dict[str, set[str]] = defaultdict(set)
        for _, split_id, side in holders(merged, "split"):
            if decided_at[split_id] < decided_at[merge_id]:
                touched[split_id].add(side)
        for split_id, (kept, *dropped) in ((key, sorted(values)) for key, values in touched.items()):
            for part in (part for side in dropped for part in sides.pop((namespace, split_id, side))):
                part.traits["split", split_id] = part.traits["split", split_id].difference(dropped) | {kept}
                sides[namespace, split_id, kept].append(part)
    for (_, merge_id, _), merged in merges:
        clusters.join([Group(merged, f"merge {merge_id}")], "decision", BINDING)


def join_identified(clusters: Clusters, parts: Sequence[Part], shared: Collection[str]) -> list[Doubt]:
    """`shared` are the predicates whose values several people may use, as a household does a mailbox."""
    doubts, exclusive, own, common = [], list[Group](), list[Group](), list[Group]()
    for kind, groups in (("exclusive", exclusive), ("identifier", own)):
        for (_, predicate, value), holding in holders(parts, kind).items():
            if len(holding) < 2:
                continue
            is_shared = kind == "identifier" and predicate in shared
            joining = _without_spouses(holding) if is_shared else holding
            evidence, forms = f"{predicate}={value}", {part.form for part in joining}
            if is_shared and not all(may_be_one_person(*pair) for pair in combinations(forms, 2)):
                common.extend(Group(named, evidence) for named in _by_name(holding))
            elif _unrelated_names(forms) > _MOST_UNRELATED_NAMES:
                groups.extend(Group(named, evidence) for named in _by_name(holding))
            else:
                (common if is_shared else groups).append(Group(joining, evidence))
            reason = f"both have {evidence}, but something else about them differs"
            doubts.append(Doubt(holding, holding, "identifier", reason, PERSONAL if is_shared else BINDING))
    clusters.join(exclusive, "identifier", BINDING)
    clusters.join(own, "identifier", BINDING)
    clusters.join(common, "identifier", PERSONAL | {"title"})
    return doubts


def _without_spouses(parts: list[Part]) -> list[Part]:
    """The "Mrs Hale" at John Hale's mailbox is not he. She is the one whose full name has that title too."""
    titles = {part.title for part in parts if " " in part.form}
    if not titles:
        return parts
    return [part for part in parts if part.title in ("", *titles) or ("title", "sex") not in part.traits]


def _unrelated_names(forms: Collection[str]) -> int:
    unrelated: list[str] = []
    for form in sorted(forms) if len(forms) > _MOST_UNRELATED_NAMES else ():
        if form and not is_code(form) and not any(have_a_word_alike(form, each) for each in unrelated):
            unrelated.append(form)
    return len(unrelated)


def _by_name(parts: Sequence[Part]) -> Iterator[list[Part]]:
    named = defaultdict(list)
    for part in parts:
        if part.form:
            named[part.form].append(part)
    return iter(named.values())
