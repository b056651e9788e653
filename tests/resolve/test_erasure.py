"""Erasure never joins entities that were apart, and leaves no link that only the erased episode made."""

import pytest

from citegraph.erase.scan import find_text
from citegraph.review.decisions import merge
from tests.resolve.notes import Resolved, doubts, grouping, note, numbered, subjects
from tests.support import Clinic, triple

GONE = {"source": "gone"}
NAMESAKES = (note("John Smith", mrn="17"), note("John Smith", mrn="52", **GONE), note("John Smith"))
CASES = {
    "link": (
        note("Bobby", email="rh@x.org"),
        note("Robert Hale", mrn="9"),
        note("Robert Quillon Hale", mrn="9", email="rh@x.org", **GONE),
    ),
    "namesake": (*NAMESAKES, note("Johnny", mrn="17")),
    "sides": (
        *NAMESAKES[:2],
        *(note(name, thread="t") for name in ("John Smith", "J. Smith", "Smith")),
        note("J. Smith", mrn="17"),
        note("Lumet", "Company", **GONE),
        *(note("Lumet", kind) for kind in ("City", None, None)),
    ),
}


@pytest.fixture(scope="module")
def erased(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("erased"))
    clinic.build(*(each for case, notes in CASES.items() for each in numbered(*notes, namespace=case)))
    clinic.before = {case: grouping(clinic, case) for case in CASES}
    clinic.erase(**GONE)
    return clinic


def test_a_link_and_a_name_go_with_their_episode(erased):
    assert (erased.before["link"], grouping(erased, "link")) == ("abc", "a b")
    assert find_text(erased.store.folder, "Quillon") == []


def test_neither_side_is_shattered(erased):
    assert (erased.before["sides"], grouping(erased, "sides")) == ("af b cde g h ij", "af cde h ij")


def test_a_bare_namesake_is_not_handed_to_the_one_who_is_left(erased):
    here = {"namespace": "namesake"}
    assert (grouping(erased, **here), doubts(erased, **here)) == ("ad c", "ad?c")

    revised = numbered(note("Smith, John", also=[triple("Smith, John", "takes", "aspirin")]), start=2, **here)
    erased.build(*revised, *numbered(note("John Smith", mrn="17"), start=4, **here))
    assert grouping(erased, **here) == "ade c"

    merge(erased.store, "has_mrn=17", subjects(erased, **here)["c"], **here)
    merged = Resolved(erased)
    assert (grouping(merged, **here), doubts(merged, **here)) == ("acde", "")


def test_a_retraction_leaves_no_split(clinic):
    clinic.build(*numbered(*NAMESAKES))
    clinic.erase(**GONE, retract=True)
    assert (grouping(clinic), clinic.sql("FROM decisions")) == ("ac", [])
