"""Erasure never joins entities that were apart, and leaves no link that only the erased episode made."""

from citegraph.erase.scan import find_text
from citegraph.resolve.decisions import merge
from tests.resolve.notes import Resolved, doubts, grouping, note, numbered, subjects
from tests.support import triple

NAMESAKES = (note("John Smith", mrn="17"), note("John Smith", mrn="52"), note("John Smith"))


def test_a_link_and_a_name_go_with_their_episode(clinic):
    link = note("Robert Quillon Hale", mrn="9", email="rh@x.org")
    clinic.build(*numbered(note("Bobby", email="rh@x.org"), note("Robert Hale", mrn="9"), link))
    assert (grouping(clinic), clinic.sql("SELECT DISTINCT name FROM entities WHERE type = 'Person'")) == (
        "abc",
        [("Robert Quillon Hale",)],
    )
    clinic.erase(episodes=["c"])
    assert grouping(clinic) == "a b"
    assert find_text(clinic.store.folder, "Quillon") == []


def test_a_bare_namesake_is_not_handed_to_the_one_who_is_left(clinic):
    clinic.build(*numbered(*NAMESAKES, note("Johnny", mrn="17")))
    clinic.erase(episodes=["b"])
    assert (grouping(clinic), doubts(clinic)) == ("ad c", "ad?c")

    revised = numbered(note("Smith, John", also=[triple("Smith, John", "takes", "aspirin")]), start=2)
    clinic.build(*revised, *numbered(note("John Smith", mrn="17"), start=4))
    assert grouping(clinic) == "ade c"

    merge(clinic.store, "has_mrn=17", subjects(clinic)["c"])
    merged = Resolved(clinic)
    assert (grouping(merged), doubts(merged)) == ("acde", "")


def test_a_retraction_leaves_no_split(clinic):
    clinic.build(*numbered(*NAMESAKES))
    clinic.erase(episodes=["b"], retract=True)
    assert (grouping(clinic), clinic.sql("FROM decisions")) == ("ac", [])


def test_neither_side_is_shattered(clinic):
    beside = [note(name, thread="t") for name in ("John Smith", "J. Smith", "Smith")]
    untyped = [note("Lumet", kind) for kind in ("Company", "City", None, None)]
    clinic.build(*numbered(*NAMESAKES[:2], *beside, note("J. Smith", mrn="17"), *untyped))
    assert grouping(clinic) == "af b cde g h ij"
    clinic.erase(episodes=["b", "g"])
    assert grouping(clinic) == "af cde h ij"
