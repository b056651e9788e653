"""Synonyms and classes of objects, for policies. The built-in ones are data, in `vocabulary.toml`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from citegraph.core.names import fold
from citegraph.core.records import Strict

_KINDS = ("drug", "food")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_PLURAL = re.compile(r"(?<=\w\w[^su])s$|(?:(?<=[cs]h)|(?<=\w\wo))es$")
_STEM = re.compile(r"\*\w+|\w+\*")


def _entry(text: str) -> str:
    if not all(_WORD.search(name) for name in text.split("=")):
        raise ValueError(f'{text!r} has an empty name; write "a name" or "a name = its synonym"')
    if "*" in text and not _STEM.fullmatch(text):
        raise ValueError(f'{text!r} is no stem; write one word, such as "*cillin" or "cef*"')
    return text


Entry = Annotated[str, AfterValidator(_entry)]
"""A name, or several of one thing: "paracetamol = acetaminophen"."""


class Vocabulary(Strict):
    """What the config adds to the built-in vocabulary, and the look-ups over both.

    A name may be in any case, plural, and have a dose or form round it.
    """

    same: list[Entry] = Field(default_factory=list, alias="synonyms")
    classes: dict[Entry, list[Entry]] = Field(default_factory=dict)
    """Members are related to their class and to each other."""
    groups: dict[Entry, list[Entry]] = Field(default_factory=dict)
    """Members are related to their group, and not to each other."""
    ingredients: dict[Entry, list[Entry]] = Field(default_factory=dict)

    def synonyms(self, name: str) -> frozenset[str]:
        """The lower-case names of the same thing, this one included."""
        return self._index.names_of([self._index.read(name).thing]) | {name.strip().lower()}

    def related(self, name: str) -> frozenset[str]:
        """Its synonyms, and the names of its classes, its members, and whatever shares a class or ingredient."""
        index, reading = self._index, self._index.read(name)
        below = (thing for each in reading.classes for thing in index.members.get(each, ()))
        return index.names_of([*reading.classes, *reading.groups, *below]) | self.synonyms(name)

    def are_synonyms(self, name: str, other: str) -> bool:
        return self._index.read(name).thing == self._index.read(other).thing

    def are_related(self, name: str, other: str) -> bool:
        """True of synonyms too. Unlike a look-up in `related`, it works when neither is written as it is listed."""
        one, two = self._index.read(name), self._index.read(other)
        return bool(one.classes & (two.classes | two.groups) or one.groups & two.classes)

    def kind(self, name: str) -> str | None:
        """Whether it is a "drug" or a "food". None if it is neither, both, or not known."""
        return self._index.read(name).kind

    @cached_property
    def _index(self) -> "_Index":
        return _index_with(self.model_dump_json(by_alias=True))


class _Reading(NamedTuple):
    thing: str
    """Equal for synonyms."""
    classes: frozenset[str]
    """The thing, the things named within its name, and all their classes and ingredients."""
    groups: frozenset[str]
    kind: str | None


class _Index:
    def __init__(self, added: Vocabulary) -> None:
        data = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
        self._fillers, self._forms = (set(_key(data.pop(name)).split()) for name in ("fillers", "forms"))
        kinds = data.pop("kinds")
        self._things: dict[str, str] = {}
        self._names: dict[str, set[str]] = defaultdict(set)
        links: list[tuple[str, str, str]] = []
        for each in (Vocabulary.model_validate(data), added):
            for entry in each.same:
                self._add(entry)
            links += [("class", one, name) for name, members in each.classes.items() for one in members]
            links += [("class", name, one) for name, parts in each.ingredients.items() for one in parts]
            links += [("group", one, name) for name, members in each.groups.items() for one in members]
        links += [("kind", one, name) for name, members in kinds.items() for one in [name, *members]]
        keyed = [(relation, self._add(lower), self._add(upper)) for relation, lower, upper in links]
        self._above: dict[tuple[str, str], set[str]] = defaultdict(set)
        for relation, lower, upper in keyed:
            self._above[relation, self._things[lower]].add(self._things[upper])
        # A stem needs three more letters, so that April is no "-pril".
        self._stems = {key: re.compile(key.replace("*", r"\w{3,}")) for key in self._things if "*" in key}
        self._most_words = max(key.count(" ") for key in self._things) + 1
        self.members: dict[str, set[str]] = defaultdict(set)
        for thing in self._names:
            for each_class in self._reach({thing}, "class", "group"):
                self.members[each_class].add(thing)

    def names_of(self, things: Iterable[str]) -> frozenset[str]:
        return frozenset(name for thing in set(things) for name in self._names.get(thing, ()))

    def read(self, name: str) -> _Reading:
        words = _key(name).split()
        named, rest = self._things_in(words)
        stems = {stem for word in rest for stem, pattern in self._stems.items() if pattern.fullmatch(word)}
        classes = self._reach(named | stems, "class")
        groups = self._reach(classes, "group") - classes
        above = self._reach(classes | groups, "kind")
        kinds = [kind for kind in _KINDS if self._things[kind] in above]
        # Only a drug has a dose or form: "oral surgery" is not a way to say "surgery".
        rest = [word for word in rest if not (kinds == ["drug"] and (word in self._forms or word.isdigit()))]
        thing = min(named) if len(named) == 1 and not rest else " ".join(words) or name
        return _Reading(thing, frozenset({thing, *classes}), frozenset(groups), kinds[0] if len(kinds) == 1 else None)

    def _things_in(self, words: list[str]) -> tuple[set[str], list[str]]:
        """The things that the words name, longest name first, and the words left over."""
        found, rest, start = [], [], 0
        while start < len(words):
            ends = range(min(len(words), start + self._most_words), start, -1)
            key = next((key for end in ends if (key := " ".join(words[start:end])) in self._things), None)
            if key:
                found.append(key)
            elif words[start] not in self._fillers:
                rest.append(words[start])
            start += key.count(" ") + 1 if key else 1
        # Beside a drug, "cream" is its form and no food.
        if any(key not in self._forms for key in found):
            rest += [key for key in found if key in self._forms]
            found = [key for key in found if key not in self._forms]
        return {self._things[key] for key in found}, rest

    def _add(self, entry: str) -> str:
        """Makes one thing of its names, and of whatever they named before. Returns the key of one."""
        if "*" in entry:
            stem = fold(entry).replace("ph", "f")
            return self._things.setdefault(stem, stem)
        names = {name.strip().lower(): _key(name) for name in entry.split("=")}
        thing, *others = dict.fromkeys(self._things.get(key, key) for key in names.values())
        joined = {name for other in others for name in self._names.pop(other, ())}
        self._names[thing] |= joined | set(names)
        self._things.update(dict.fromkeys([*names.values(), *map(_key, joined)], thing))
        return thing

    def _reach(self, things: set[str], *relations: str) -> set[str]:
        reached, new = set(things), things
        while new := {up for each in new for by in relations for up in self._above.get((by, each), ())} - reached:
            reached |= new
        return reached


@lru_cache(maxsize=8)
def _index_with(added: str) -> _Index:
    """Cached by content, since the config is read afresh for each answer."""
    return _Index(Vocabulary.model_validate_json(added))


def _key(name: str) -> str:
    """Without case, punctuation or plurals, and with one spelling of sulpha and sulfa, cephalexin and cefalexin."""
    words = _WORD.findall(fold(name).replace("ph", "f"))
    return " ".join(_PLURAL.sub("", word[:-3] + "y" if word.endswith("ies") else word) for word in words)
