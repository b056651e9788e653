"""Erasing a person takes all that is theirs, and nothing that is a namesake's."""

import pytest

from citegraph import CitegraphError
from citegraph.erase.plan import plan
from citegraph.erase.requests import Request
from citegraph.erase.scan import find_text
from tests.erase.namespaces import erase_each, hand_over, left, lines, note, within
from tests.support import Clinic, episode, triple


def smith(id, number):
    return note(id, "John Smith is well.", about="John Smith", about_id={"has_mrn": number})


CASES = {
    "everywhere": [
        episode("fact", "2020-01-01", triple("Zoë Brandt", "likes", "tea"), triple("Zoë Brandt", "has_mrn", "4471")),
        episode("alias", "2020-01-02", triple("Zuzu", "has_mrn", "4471")),
        episode("other's fact", "2020-01-03", triple("Ivo Lund", "married_to", "Zoë Brandt")),
        episode("her party", "2020-01-03", triple("Ivo Lund", "attended", "Zoë Brandt's party")),
        episode("firm", "2020-01-03", triple("Ivo Lund", "works_at", "Zoë Brandt Tiles", object_type="Organization")),
        note("spoke", "Hello.", speaker="Zoe Brandt", thread="t"),
        note("first name, in her thread", "Hello, Zoë.", speaker="Ivo Lund", thread="t"),
        note("about", "Resting.", about="Brandt, Zoë"),
        note("named", "Rang ZOE\nBRANDT twice."),
        note("by alias", "Saw Zuzu at the fair."),
        note("by initial", "Z. Brandt is late."),
        note("by number", "Results for MRN: 4471 are in."),
        note("tagged", "Filed.", tags={"owner": "zoe.brandt"}),
        note("dose", "Give 4471 units."),
        note("invoice", "Ivo Lund paid invoice no. 4471."),
        note("her child", "Zoë Brandt Jr. has measles."),
        note("longer name", "Zoe Brandtley came."),
        note("first name, elsewhere", "Zoë says hello."),
        episode("unrelated", "2020-01-04", triple("Ivo Lund", "likes", "tea")),
    ],
    "namesakes": [
        smith("17", "17"),
        smith("52", "52"),
        episode("bare", "2020-01-01", triple("John Smith", "likes", "tea")),
        note("passing", "John Smith rang."),
        note("numbered", "John Smith, record 17, rang."),
    ],
    "former namesake": [smith("17", "17"), smith("bed", "52"), note("bed", "The bed is free.")],
    "word": [
        note("spoke", "Hi.", speaker="Will"),
        note("named", "I met Will today."),
        note("verb", "I will go."),
        note("question", "Will you come?"),
    ],
    "no spaces": [note("hers", "林若溪住在青岚镇。"), note("other", "青岚镇很安静。"), note("spaced", "林 若溪 病了")],
    "corrected": [note("n", "Wren Askew has gout."), note("n", "Ivo Lund has gout.")],
    "phone": [
        episode("card", "2020-01-01", triple("Una Holm", "has_phone", "+353 87 555 0192", object_type="Identifier")),
        note("unnamed", "Ring +353875550192 about the debt."),
        note("another", "Ring +353875550193."),
    ],
    "just in": [note("passing", "Tamsin Orr rang.")],
}
SUBJECTS = {
    "everywhere": "Zoë Brandt",
    "namesakes": "has_mrn=17",
    "former namesake": "has_mrn=17",
    "word": "Will",
    "no spaces": "林若溪",
    "corrected": "Wren Askew",
    "phone": "Una Holm",
    "just in": "has_mrn=88",
}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("people"))
    clinic.build(*within(CASES))
    request = Request(subject="has_mrn=4471", namespace="everywhere")
    clinic.preview = plan(clinic.store, request, with_preview=True).preview
    with pytest.raises(CitegraphError, match="fits 3 entities"):
        clinic.erase(subject="John Smith", namespace="namesakes")
    numbered = episode("card", None, triple("Tamsin Orr", "has_mrn", "88"), namespace="just in")
    hand_over(clinic, "ward/new.jsonl", lines(numbered))
    reference = "T-17, for WREN ASKEW (4471)"
    clinic.receipts = erase_each(clinic, {case: {"subject": SUBJECTS[case], "reference": reference} for case in CASES})
    return clinic


def test_all_that_is_theirs_goes_whether_or_not_a_fact_came_of_it(clinic):
    doubtful = {"longer name", "first name, elsewhere", "invoice", "firm", "her child"}
    assert {row["id"] for row in clinic.preview.uncertain} == doubtful
    assert left(clinic, "everywhere") == {"dose", "unrelated", "tagged", "first name, in her thread", *doubtful}


def test_the_preview_lists_the_facts_about_others_that_go(clinic):
    assert [fact["statement"] for fact in clinic.preview.facts_of_others] == [
        "Ivo Lund attended Zoë Brandt's party",
        "Ivo Lund is married to Zoë Brandt",
    ]


def test_a_namesake_is_never_taken_and_a_doubtful_hit_is_listed(clinic):
    assert clinic.receipts["namesakes"].counts["left_uncertain"] == 2
    assert left(clinic, "namesakes") == {"52", "bare", "passing"}


def test_a_namesake_who_is_only_in_an_old_revision_is_not_taken(clinic):
    counts = clinic.receipts["former namesake"].counts
    assert (counts["episodes"], counts["left_uncertain"]) == (1, 1)


def test_their_telephone_number_is_listed(clinic):
    assert clinic.receipts["phone"].counts["left_uncertain"] == 1
    assert left(clinic, "phone") == {"unnamed", "another"}


def test_a_name_that_is_also_a_word(clinic):
    assert left(clinic, "word") == {"verb", "question"}


def test_a_name_without_spaces_around_it(clinic):
    assert left(clinic, "no spaces") == {"other", "spaced"}
    assert clinic.receipts["no spaces"].counts["left_uncertain"] == 1


def test_a_name_that_is_still_in_the_inbox_counts(clinic):
    assert left(clinic, "just in") == set()


def test_a_reference_loses_their_name_and_number_and_keeps_the_rest(clinic):
    assert [clinic.receipts[case].reference for case in ("everywhere", "corrected", "namesakes")] == [
        "T-17, for WREN ASKEW (…)",
        "T-17, for … (4471)",
        "T-17, for WREN ASKEW (4471)",
    ]


def test_an_old_revision_goes_and_its_correction_stays(clinic):
    assert left(clinic, "corrected") == {"n"}
    assert find_text(clinic.store.folder, "Askew has") == []
    assert clinic.build(note("n", "Ivo Lund has no gout.", namespace="corrected")).revised == 1
