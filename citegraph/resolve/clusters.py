"""Parts, the clusters that they form, and the one way in which clusters join.

A step of the cascade proposes groups. Groups that overlap are joined all together or not at all, so the order in which
they are proposed can't matter, and no chain of joins gets round a conflict.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from citegraph.core.disjoint_sets import find

Traits = dict[tuple[str, str], frozenset[str]]
"""Values by kind and predicate. The kinds are those of `stated_traits.sql`, and `title` for what a name implies."""

BINDING = frozenset({"exclusive", "split"})
"""Kinds of trait whose different values keep apart, whatever else agrees."""
PERSONAL = BINDING | {"unchanging"}
TELLING = PERSONAL | {"identifier", "title"}
"""Kinds of trait whose different values make a name insufficient."""


@dataclass(eq=False, slots=True)
class Part:
    """The mentions of a profile or, if `scope` is not 0, those of them in one scope."""

    number: int
    profile: int
    namespace: str
    family: str
    form: str
    """The name's normal form. Empty for a placeholder."""
    title: str
    scopes: Sequence[int]
    traits: Traits
    attributes: Sequence[tuple[str, str]] = ()
    is_stand_in: bool = False
    """A name such as "John Doe", which says nothing beyond its thread."""
    has_short_forms: bool = True
    scope: int = 0

    @property
    def is_bare(self) -> bool:
        return all(kind == "title" for kind, _ in self.traits)


class Group(NamedTuple):
    parts: Sequence[Part]
    evidence: str


class Link(NamedTuple):
    part: Part
    other: Part
    rule: str
    evidence: str


@dataclass
class Clusters:
    links: list[Link] = field(default_factory=list)
    _parents: dict[Part, Part] = field(default_factory=dict)
    _traits: dict[Part, Traits] = field(default_factory=dict)

    def root(self, part: Part) -> Part:
        """The part that stands for a part's cluster."""
        return find(self._parents, part)

    def roots(self, parts: Iterable[Part]) -> list[Part]:
        return list(dict.fromkeys(map(self.root, parts)))

    def traits(self, part: Part) -> Traits:
        root = self.root(part)
        return self._traits.get(root, root.traits)

    def clash(self, parts: Iterable[Part], kinds: frozenset[str]) -> bool:
        """Whether there is a trait of these kinds for which the clusters that have it share no value."""
        common: Traits = {}
        for root in self.roots(parts):
            for key, values in self.traits(root).items():
                if key[0] in kinds:
                    common[key] = common.get(key, values) & values
                    if not common[key]:
                        return True
        return False

    def join(self, groups: Iterable[Group], rule: str, kinds: frozenset[str]) -> None:
        """Where traits of these kinds clash, only the parts of a group that have the very same ones are joined."""
        sound: list[Group] = []
        for group in groups:
            if len(self.roots(group.parts)) > 1:
                sound.extend(self._of_equal_traits(group, kinds) if self.clash(group.parts, kinds) else [group])
        accepted: list[Group] = []
        for overlapping in self._overlapping(sound):
            if len(overlapping) > 1 and self.clash((part for group in overlapping for part in group.parts), kinds):
                accepted.extend(each for group in overlapping for each in self._of_equal_traits(group, kinds))
            else:
                accepted.extend(overlapping)
        for (first, *rest), evidence in accepted:
            for part in rest:
                self._unite(Link(part, first, rule, evidence))

    def _of_equal_traits(self, group: Group, kinds: frozenset[str]) -> Iterator[Group]:
        alike = defaultdict(list)
        for part in group.parts:
            alike[frozenset(item for item in self.traits(part).items() if item[0][0] in kinds)].append(part)
        return (Group(parts, group.evidence) for parts in alike.values() if len(parts) > 1)

    def _overlapping(self, groups: list[Group]) -> Iterable[list[Group]]:
        parents: dict[Part, Part] = {}
        for group in groups:
            first, *rest = dict.fromkeys(find(parents, root) for root in self.roots(group.parts))
            parents.update(dict.fromkeys(rest, first))
        components = defaultdict(list)
        for group in groups:
            components[find(parents, self.root(group.parts[0]))].append(group)
        return components.values()

    def _unite(self, link: Link) -> None:
        root, kept = self.root(link.part), self.root(link.other)
        if root is kept:
            return
        if added := self.traits(root):
            traits = self._traits.setdefault(kept, dict(kept.traits))
            for key, values in added.items():
                # A mention with two record numbers keeps only the one by which it joined, and so bridges nothing.
                known = traits.get(key, values)
                traits[key] = known & values if key[0] in BINDING else known | values
        self._parents[root] = kept
        self.links.append(link)
