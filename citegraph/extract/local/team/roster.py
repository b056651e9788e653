"""The people present, and the shorter names that each goes by."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from citegraph.extract.interface import Candidate
from citegraph.extract.local.headers import is_surely_a_person
from citegraph.extract.local.lexicon import is_person_noun, lemmas, listed

_WORD = r"[^\W\d_a-z][\w'’-]*\.?"
NAME = rf"{_WORD}(?: (?:(?:{'|'.join(sorted(listed('name_particles')))}) ){{0,2}}{_WORD}){{0,3}}"


class Roster:
    def __init__(self, people: Iterable[tuple[str, str | None]], text: str) -> None:
        """Each with their handle. The text shows who else has one of their first names."""
        self._people: defaultdict[str, set[str]] = defaultdict(set)
        for name, handle in people:
            given = name.partition(", ")[2] or name
            first = next((word for word in given.split() if word.lower().strip(".") not in listed("titles")), name)
            for short in filter(None, (name, first, handle)):
                self._people[short.casefold()].add(name)
        self._shared: set[str] = set()
        for found in re.finditer(rf"\b({_WORD})(?=( {_WORD})?)", text if self._people else ""):
            before = text[max(found.start() - 20, 0) : found.start()].rstrip(", ").rpartition(" ")[2]
            first, following = found[1].rstrip(".").casefold(), found[2] or ""
            surname = re.sub(r"['’]s$", "", following.strip(" .").casefold())
            is_other = len(surname) > 1 and not found[1].endswith(".") and not lemmas(surname) and following.istitle()
            for name in self._people.get(first, ()):
                if is_person_noun(before.lower()) or (is_other and surname not in name.casefold()):
                    self._shared.add(first)

    def full_name(self, name: str) -> str | None:
        """Only where one person fits."""
        fitting = self._people.get(name.casefold(), set())
        return next(iter(fitting)) if len(fitting) == 1 and name.casefold() not in self._shared else None

    def person(self, name: str) -> str | None:
        """The fullest name that is certain, if it is a person's at all."""
        name = name.strip(" .@")
        is_person = name.casefold() in self._people or (re.fullmatch(NAME, name) and is_surely_a_person(name))
        return self.full_name(name) or name if is_person else None

    def resolve(self, triple: Candidate) -> Candidate:
        if triple.subject_type in ("Person", "Thing") and (name := self.full_name(triple.subject)):
            triple = replace(triple, subject=name, subject_type="Person")
        is_person = triple.object_type == "Person" or (triple.object_type == "Thing" and triple.phrase)
        if is_person and (name := self.full_name(triple.object)) and name != triple.subject:
            triple = replace(triple, object=name, object_type="Person")
        return triple
