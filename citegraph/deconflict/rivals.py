"""Whether two values of one predicate are rivals. Being different entities doesn't show that."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import product
from typing import Literal

from dateutil import parser

from citegraph.deconflict.places import Gazetteer
from citegraph.deconflict.wording import words
from citegraph.store import Session

Relation = Literal["rivals", "compatible", "doubtful", "alike", "district"]
"""Compatible values hold together, and doubtful ones dispute each other. So do alike ones unless a source means two,
and a city and what may be its district unless a move is stated."""

_DATE = re.compile(r"\b\d{4}\b|^\d{8}$|^\d\d?\W\w+\W\d\d$")
_LINKING_WORDS = {"of", "and", "the", "for"}


@dataclass
class Value:
    """Each is compared many times, so what is known of it alone is worked out once."""

    name: str
    type: str
    family: str | None
    """Null if its type says nothing: Thing, or one that the ontology lacks."""
    expected_family: str | None
    unchanging: bool

    def __post_init__(self) -> None:
        self.is_of_another_kind = bool(self.family and self.expected_family) and self.family != self.expected_family
        # A type that the ontology lacks may be a Project as well as a School.
        self.may_fit = not self.expected_family or self.family is not None or self.type.lower() == "thing"
        self.is_place = (self.expected_family or self.family) == "location"
        self.may_be_place = self.is_place or not (self.expected_family or self.family)
        self.words = words(self.name)
        self.outline = {word[0] if word.isalpha() else word for word in self.words}
        self.letters = "".join(self.words)
        self.initials = ["".join(w[0] for w in self.words if w not in skipped) for skipped in ((), _LINKING_WORDS)]

    def shortens(self, other: "Value") -> bool:
        """Each of its words is in the other, whole or abbreviated; or it is the other's initials."""
        if not self.words:
            return False
        if self.letters == other.letters or self.letters in other.initials:
            return True
        may_be = self.outline <= other.outline and len(self.words) <= len(other.words)
        return may_be and all(any(_abbreviates(word, whole) for whole in other.words) for word in self.words)


def relate_values(session: Session, pairs_view: str) -> None:
    """Leaves `relations`: those pairs of values in the view that are not plain rivals, both ways round."""
    distinct = f"""SELECT DISTINCT least(value, other_value), greatest(value, other_value) FROM {pairs_view}
        WHERE value IS NOT NULL AND other_value IS NOT NULL"""
    pairs = session.db.execute(distinct).fetchall()
    wanted = list({number for pair in pairs for number in pair})
    rows = session.db.execute("FROM stated_values WHERE value IN (SELECT unnest(?::BIGINT[]))", [wanted]).fetchall()
    values = {number: Value(*fields) for number, *fields in rows}
    gazetteer = Gazetteer(session.db, (value.name for value in values.values() if value.may_be_place))
    related = [
        {"value": value, "other_value": other_value, "relation": found}
        for one, other in pairs
        if (found := relation(values[one], values[other], gazetteer)) != "rivals"
        for value, other_value in {(one, other), (other, one)}
    ]
    session.load_rows("relations", related, {"value": "BIGINT", "other_value": "BIGINT", "relation": "VARCHAR"})


def relation(one: Value, other: Value, gazetteer: Gazetteer) -> Relation:
    if one.is_of_another_kind or other.is_of_another_kind:
        return "compatible"
    if one.unchanging and _may_be_one_date(one.name, other.name):
        return "compatible"
    if one.may_be_place and other.may_be_place and (found := _relation_of_places(one, other, gazetteer)):
        return found
    if one.type != other.type and not (one.may_fit and other.may_fit):
        return "doubtful"
    if one.shortens(other) or other.shortens(one):
        return "alike"
    return _district_or_rivals(one, other, gazetteer)


def _relation_of_places(one: Value, other: Value, gazetteer: Gazetteer) -> Relation | None:
    are_known = gazetteer.knows(one.name) and gazetteer.knows(other.name)
    if not (are_known or one.is_place):
        return None
    if are_known and (gazetteer.is_within(one.name, other.name) or gazetteer.is_within(other.name, one.name)):
        return "compatible"
    if gazetteer.may_be_within(one.name, other.name, other.type):
        return "doubtful"
    if gazetteer.may_be_within(other.name, one.name, one.type):
        return "doubtful"
    return _district_or_rivals(one, other, gazetteer) if are_known and "," not in one.name + other.name else None


def _district_or_rivals(one: Value, other: Value, gazetteer: Gazetteer) -> Relation:
    pairs = ((one.name, other.name), (other.name, one.name)) if one.is_place and other.is_place else ()
    return "district" if any(gazetteer.may_be_district(*pair) for pair in pairs) else "rivals"


def _abbreviates(word: str, whole: str) -> bool:
    """As "Univ" does "University", and "Rd" does "Road"."""
    return word == whole or (whole.isalpha() and (whole.startswith(word) or word == whole[0] + whole[-1]))


def _may_be_one_date(one: str, other: str) -> bool:
    """One may be less exact, or have day and month either way round. Two of that last kind are read the same way."""
    ones, others = _dates(one), _dates(other)
    both_ambiguous = len(set(ones)) == len(set(others)) == 2
    pairs = zip(ones, others, strict=True) if both_ambiguous else product(ones, others)
    return any(all(a == b or None in (a, b) for a, b in zip(*pair, strict=True)) for pair in pairs)


@lru_cache(maxsize=100_000)
def _dates(text: str) -> list[tuple[int | None, ...]]:
    """Its century, year, month and day, read month first and then day first. What it leaves out is null."""
    if not _DATE.search(text):
        return []
    readings = []
    for day_first in (False, not re.match(r"\d{4}", text)):
        try:
            # A part that follows the default was not in the text.
            defaults = (datetime.min, datetime.min.replace(year=4, month=3, day=2))  # noqa: DTZ901
            a, b = (parser.parse(text, default=each, dayfirst=day_first, ignoretz=True) for each in defaults)
        except (ValueError, OverflowError):
            return []
        century = a.year // 100 if re.search(r"\d{4}", text) else None
        parts = zip((a.year % 100, a.month, a.day), (b.year % 100, b.month, b.day), strict=True)
        readings.append((century, *(x if x == y else None for x, y in parts)))
    return readings
