"""Whose an unread record is. It may be the only copy of another person's, so in doubt it is left and listed."""

import re
from collections.abc import Iterator

from citegraph.erase.recognition import Verdict
from citegraph.erase.row_holders import Cells, may_be_a_number, speakers, unexplained
from citegraph.erase.subject import Person
from citegraph.extract.local.lexicon import lemmas
from citegraph.read.fhir.patients import PATIENT_ID
from citegraph.resolve.given_names import is_given_name

_ABOUT = re.compile(r'"about"\s*:\s*"([^"]+)"')
_PATIENT = r'"reference"\s*:\s*"(?:urn:uuid:|([^"]*Patient/))([^"/]+)'
_ANY_PATIENT = re.compile(_PATIENT)
_OWN_PATIENT = re.compile(r'"(?:subject|patient|beneficiary|for)"\s*:\s*\{[^{}]*' + _PATIENT)
_TWO_WORDS = re.compile(r"(?<!Dr )(?<!Dr\. )\b(?=(([^\W\d_]{3,})(?: |[,;\t] ?)([^\W\d_]{2,})))")


def named_in(person: Person, text: str) -> Verdict:
    """Also by a FHIR reference, however short the id."""
    return "theirs" if any(_are_theirs(person, _ANY_PATIENT, text)) else person.named_in(text)


def owner_of(person: Person, text: str, cells: Cells, *, is_one_record: bool) -> Verdict:
    """A record is about whom it says, else it is its speaker's, else about whom it names first.

    Of any other text, all names count.
    """
    if not (verdict := named_in(person, text)):
        return None
    patients = list(_are_theirs(person, _OWN_PATIENT, text))
    if stated := patients or [bool(person.named_in(name)) for name in _ABOUT.findall(text)]:
        return verdict if all(stated) else "either"
    holder = person.holder(cells)
    is_spoken_by_another = not all(map(person.named_in, speakers(cells)))
    if holder != "theirs" and (holder or is_spoken_by_another):
        return "either"
    if not holder and not speakers(cells) and _may_be_anothers(person, unexplained(cells)):
        return "either"
    other = first_other_name(person, text)
    is_first = other is None or (is_one_record and named_in(person, text[:other]) == "theirs")
    return verdict if is_first else "either"


def _may_be_anothers(person: Person, values: list[str]) -> bool:
    """No label says whose the record is. Another number may be its patient's, and a bare name its nurse's."""
    if not {value.lower() for _, value in person.identifiers}.isdisjoint(map(str.lower, values)):
        return False
    return any(may_be_a_number(value) or person.is_party(value, None) for value in values)


def first_other_name(person: Person, text: str) -> int | None:
    """Where it starts. Someone whose only record could not be read is not in the graph, so this goes by the words."""
    for pair in _TWO_WORDS.finditer(text):
        first, last = pair[2].lower(), pair[3].lower()
        if not (pair[2].istitle() and pair[3].istitle()) or person.named_in(pair[1]):
            continue
        if is_given_name(first) or not (lemmas(first) or lemmas(last)):
            return pair.start()
    return None


def _are_theirs(person: Person, references: re.Pattern[str], text: str) -> Iterator[bool]:
    ids = {value for predicate, value in person.identifiers if predicate == PATIENT_ID}
    return (not ids.isdisjoint((key, base + key)) for base, key in (references.findall(text) if ids else ()))
