"""Whether two values of one predicate are rivals. Being different entities doesn't show that."""

import re
from datetime import datetime
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple

from dateutil import parser

from citegraph.deconflict.places import Gazetteer
from citegraph.deconflict.wording import words
from citegraph.store import Session

Relation = Literal["rivals", "compatible", "doubtful", "alike"]
"""Compatible values hold together. Doubtful ones dispute each other, as do alike ones unless a source means two."""

_DATE = re.compile(r"\b\d{4}\b|^\d{8}$|^\d\d?\W\w+\W\d\d$")
_LINKING_WORDS = {"of", "and", "the", "for"}


class Value(NamedTuple):
    name: str
    type: str
    family: str | None
    """Null if its type says nothing: Thing, or one that the ontology lacks."""
    expected_family: str | None
    unchanging: bool

    @property
    def is_place(self) -> bool:
        return (self.expected_family or self.family) == "location"

    @property
    def may_be_place(self) -> bool:
        return self.is_place or not (self.expected_family or self.family)


def relate_values(session: Session, pairs_view: str) -> None:
    """Leaves `relations`: those pairs of values in the view that are not plain rivals, both ways round."""
    distinct = f"""SELECT DISTINCT least(value, other_value), greatest(value, other_value) FROM {pairs_view}
        WHERE value IS NOT NULL AND other_value IS NOT NULL"""
    pairs = session.db.execute(distinct).fetchall()
    rows = session.db.execute("FROM stated_values").fetchall() if pairs else []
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
    if _is_of_another_kind(one) or _is_of_another_kind(other):
        return "compatible"
    if one.unchanging and _may_be_one_date(one.name, other.name):
        return "compatible"
    are_known_places = False
    if one.may_be_place and other.may_be_place:
        are_known_places = gazetteer.knows(one.name) and gazetteer.knows(other.name)
        ways = ((one, other), (other, one))
        if any(gazetteer.is_within(a.name, b.name) for a, b in ways):
            return "compatible"
        if (one.is_place or are_known_places) and any(gazetteer.may_be_within(a.name, b.name, b.type) for a, b in ways):
            return "doubtful"
    if are_known_places and "," not in one.name + other.name:
        return "rivals"
    if one.expected_family and one.type != other.type and not (_may_fit(one) and _may_fit(other)):
        return "doubtful"
    return "alike" if _shortens(one.name, other.name) or _shortens(other.name, one.name) else "rivals"


def _is_of_another_kind(value: Value) -> bool:
    return bool(value.family and value.expected_family) and value.family != value.expected_family


def _may_fit(value: Value) -> bool:
    """A type that the ontology lacks may be a Project as well as a School."""
    return value.family is not None or value.type.lower() == "thing"


def _shortens(short: str, long: str) -> bool:
    """Each of its words is in the longer name, whole or abbreviated; or it is that name's initials."""
    few, many = words(short), words(long)
    if not few or len(few) > len(many):
        return len(many) > 0 and "".join(few) == "".join(many)
    if all(word in many or any(_abbreviates(word, whole) for whole in many) for word in few):
        return True
    return len(many) > 1 and few[0][0] == many[0][0] and "".join(few) in _initials(many)


def _abbreviates(word: str, whole: str) -> bool:
    """As "Univ" does "University", and "Rd" does "Road"."""
    return word[0] == whole[0] and whole.isalpha() and (whole.startswith(word) or word == whole[0] + whole[-1])


def _initials(name: tuple[str, ...]) -> set[str]:
    return {"".join(word[0] for word in name if word not in skipped) for skipped in (set(), _LINKING_WORDS)}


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
