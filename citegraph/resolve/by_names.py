"""The steps that go by names: equal ones, and short forms. Longer names are settled first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, groupby

from citegraph.resolve.by_traits import holders
from citegraph.resolve.clusters import TELLING, Clusters, Group, Part
from citegraph.resolve.contrasts import Contrasts
from citegraph.resolve.doubts import Doubt
from citegraph.resolve.given_names import mens_names
from citegraph.resolve.short_forms import forms_anywhere, forms_in_doubt, forms_in_thread

_MOST_GUESSES = 5
"""A surname or a first name alone that fits more people than this, in other threads, points to none of them."""


@dataclass(eq=False, slots=True)
class Name:
    """The parts of one normal form, and the longer names that it may be short for."""

    form: str
    title: str
    parts: list[Part] = field(default_factory=list)
    anywhere: list["Name"] = field(default_factory=list)
    in_thread: list["Name"] = field(default_factory=list)
    in_doubt: list["Name"] = field(default_factory=list)

    @property
    def is_stand_in(self) -> bool:
        return self.parts[0].is_stand_in


def join_named(clusters: Clusters, parts: Sequence[Part], contrasts: Contrasts) -> tuple[list[Part], list[Doubt]]:
    """Returns the parts as they now are, since a name that fits several entities is divided by scope."""
    names = _index(parts, contrasts)
    step = _NameStep(clusters, count(len(parts)))
    for _, equally_long in groupby(sorted(names, key=lambda name: -len(name.form)), lambda name: len(name.form)):
        step.settle([name for name in equally_long if len(name.parts) > 1 or _longer(name) or name.is_stand_in])
    return [*(part for name in names for part in name.parts), *(part for part in parts if not part.form)], step.doubts


def _index(parts: Sequence[Part], contrasts: Contrasts) -> list[Name]:
    names: dict[tuple[str, str, str], dict[str, Name]] = defaultdict(dict)
    for part in parts:
        if part.form:
            title = part.title if _needs_its_title(part) else ""
            titled = names[part.namespace, part.family, part.form]
            (titled.get(title) or titled.setdefault(title, Name(part.form, title))).parts.append(part)
    for (namespace, family, form), titled in names.items():
        if " " not in form:
            continue
        for long in (name for name in titled.values() if name.parts[0].has_short_forms):
            for kind, forms in (
                ("anywhere", forms_anywhere),
                ("in_thread", forms_in_thread),
                ("in_doubt", forms_in_doubt),
            ):
                for short in forms(family, form):
                    for name in names.get((namespace, family, short), {}).values():
                        if name.parts[0].has_short_forms:
                            is_another = contrasts.tell_apart(namespace, family, short, form)
                            getattr(name, "in_doubt" if is_another else kind).append(long)
    for (_, _, form), titled in names.items():
        for name in titled.values():
            if name.title and " " in form and "" in titled and not name.anywhere:
                name.in_doubt.append(titled[""])
    return [name for titled in names.values() for name in titled.values()]


def _needs_its_title(part: Part) -> bool:
    """Dr Hale is not Mrs Hale. Mrs John Hale is John Hale's wife, and Dr J. Hale may be his doctor."""
    first, _, rest = part.form.partition(" ")
    if len(first) == 1 and rest:
        return part.title not in ("mr", "ms", "miss", "mx")
    return not rest or (part.title == "mrs" and first in mens_names())


def _longer(name: Name) -> list[Name]:
    return [*name.anywhere, *name.in_thread, *name.in_doubt]


def _parts_of(names: Iterable[Name]) -> list[Part]:
    return [part for name in names for part in name.parts]


def _by_scope(parts: Iterable[Part]) -> dict[int, list[Part]]:
    found = defaultdict(list)
    for part in parts:
        for scope in part.scopes:
            found[scope].append(part)
    return found


@dataclass
class _NameStep:
    clusters: Clusters
    numbers: Iterator[int]
    doubts: list[Doubt] = field(default_factory=list)

    def settle(self, names: list[Name]) -> None:
        """Names of one length are never short for each other, so they are settled together."""
        clusters = self.clusters
        clusters.join((group for name in names for group in self._with_a_trait_in_common(name)), "same_name", TELLING)
        plain, contested = list[Name](), list[Name]()
        for name in names:
            (contested if self._is_contested(name) else plain).append(name)
        clusters.join((_equal(name, name.parts) for name in plain), "same_name", TELLING)
        clusters.join(
            (_short(name, name.parts[0], name.anywhere[0].parts[0]) for name in plain if name.anywhere),
            "short_form",
            TELLING,
        )
        for name in contested:
            name.parts = [each for part in name.parts for each in self._divided(part)]
        clusters.join((group for name in contested for group in self._in_one_thread(name)), "same_thread", TELLING)
        clusters.join((group for name in contested for group in self._beside_longer(name)), "short_form", TELLING)
        clusters.join([group for name in contested for group in self._left_over(name)], "same_name", TELLING)
        for name in names:
            self._doubt(name)

    def _is_contested(self, name: Name) -> bool:
        """Whether what the name means may depend on where it is used."""
        if name.is_stand_in:
            return True
        longer = _parts_of([*name.anywhere, *name.in_doubt]) if name.anywhere else []
        if name.title and longer and all(part.title != name.title for part in longer):
            return True
        if len(self.clusters.roots(longer)) > 1 or self.clusters.clash([*name.parts, *longer], TELLING):
            return True
        scopes = {scope for part in name.parts for scope in part.scopes} if name.in_thread else set()
        return any(not scopes.isdisjoint(part.scopes) for part in _parts_of(name.in_thread))

    def _divided(self, part: Part) -> list[Part]:
        if not part.is_bare:
            return [part]
        return [replace(part, number=next(self.numbers), scope=scope, scopes=(scope,)) for scope in sorted(part.scopes)]

    def _with_a_trait_in_common(self, name: Name) -> Iterator[Group]:
        """Among namesakes, a birth date or a side of a split says which one is meant. Unnamed twins share the first."""
        if len(name.parts) > 1:
            kinds = ("split",) if name.is_stand_in else ("unchanging", "split")
            for parts in holders(name.parts, *kinds).values():
                yield _equal(name, parts)

    def _in_one_thread(self, name: Name) -> Iterator[Group]:
        for parts in _by_scope(name.parts).values():
            if len(parts) > 1:
                yield Group(parts, "the name fits several entities, but only one in this thread")

    def _beside_longer(self, name: Name) -> Iterator[Group]:
        """A short form joins the one longer name that is in its thread, or on its side of a split."""
        longer = _parts_of([*name.anywhere, *name.in_thread])
        if not longer:
            return
        in_scope, on_side = _by_scope([*longer, *_parts_of(name.in_doubt)]), holders(longer, "split")
        joinable = {part for part in longer if name.title in ("", part.title)}
        taken = set(self.clusters.roots(longer))
        for part in name.parts:
            if self.clusters.root(part) in taken:
                continue
            fitting = [each for side in holders([part], "split") for each in on_side.get(side, ())] or [
                each for scope in part.scopes for each in in_scope.get(scope, ())
            ]
            if len(self.clusters.roots(fitting)) == 1 and (long := next(filter(joinable.__contains__, fitting), None)):
                yield _short(name, part, long)

    def _left_over(self, name: Name) -> Iterator[Group]:
        """A surname or an acronym that meant one entity in some threads is still one name in the others."""
        taken = set(self.clusters.roots(_parts_of(_longer(name))))
        meant = taken.intersection(self.clusters.roots(name.parts))
        if (
            not name.anywhere
            and not name.is_stand_in
            and len(meant) < 2
            and not self.clusters.clash(name.parts, TELLING)
        ):
            beside = _by_scope(_parts_of(name.in_thread))
            left = [part for part in name.parts if self.clusters.root(part) not in taken and part.scope not in beside]
            yield _equal(name, left)

    def _doubt(self, name: Name) -> None:
        clusters = self.clusters
        if len(clusters.roots(name.parts)) > 1:
            known = [part for part in name.parts if clusters.traits(part) or name.is_stand_in]
            self.doubts.append(Doubt(name.parts, known, "namesake", "they have one name, which several entities share"))
        longer = _parts_of(_longer(name))
        taken = set(clusters.roots(longer))
        if not (left := [part for part in name.parts if longer and clusters.root(part) not in taken]):
            return
        reason = "one name may be short for the other, but nothing shows that it is"
        self.doubts.append(
            Doubt(left, longer if len(taken) <= _MOST_GUESSES else _parts_of(name.anywhere), "short_form", reason)
        )
        if len(taken) > _MOST_GUESSES:
            in_scope = _by_scope(longer)
            for scope, parts in _by_scope(left).items():
                if scope in in_scope:
                    self.doubts.append(Doubt(parts, in_scope[scope], "short_form", reason))


def _equal(name: Name, parts: list[Part]) -> Group:
    return Group(parts, f'both read as "{name.form}"')


def _short(name: Name, part: Part, long: Part) -> Group:
    return Group((long, part), f'"{name.form}" is short for "{long.form}", and fits no other')
