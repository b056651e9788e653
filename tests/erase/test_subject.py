"""Erasing a person takes all that is theirs, and nothing that is a namesake's."""

import json

import pytest

from citegraph import CitegraphError
from citegraph.erase.plan import plan
from citegraph.erase.requests import Request
from citegraph.erase.scan import find_text
from tests.support import episode, triple


def note(id, content, **more):
    return {"id": id, "content": content, "triples": [], **more}


def left(clinic):
    return {id for (id,) in clinic.sql("SELECT id FROM episodes")}


def test_all_that_is_theirs_goes_whether_or_not_a_fact_came_of_it(clinic):
    clinic.build(
        episode("fact", "2020-01-01", triple("Zoë Brandt", "likes", "tea"), triple("Zoë Brandt", "has_mrn", "4471")),
        episode("alias", "2020-01-02", triple("Zuzu", "has_mrn", "4471")),
        episode("other's fact", "2020-01-03", triple("Ivo Lund", "married_to", "Zoë Brandt")),
        note("spoke", "Hello.", speaker="Zoe Brandt", thread="t"),
        note("first name, in her thread", "Hello, Zoë.", speaker="Ivo Lund", thread="t"),
        note("about", "Resting.", about="Brandt, Zoë"),
        note("named", "Rang ZOE\nBRANDT twice."),
        note("by alias", "Saw Zuzu at the fair."),
        note("by initial", "Z. Brandt is late."),
        note("by number", "Results for MRN: 4471 are in."),
        note("tagged", "Filed.", tags={"owner": "zoe.brandt"}),
        note("dose", "Give 4471 units."),
        note("longer name", "Zoe Brandtley came."),
        note("first name, elsewhere", "Zoë says hello."),
        episode("unrelated", "2020-01-04", triple("Ivo Lund", "likes", "tea")),
    )
    preview = plan(clinic.store, Request(subject="has_mrn=4471"), with_preview=True).preview
    assert [fact["statement"] for fact in preview.facts_of_others] == ["Ivo Lund is married to Zoë Brandt"]
    assert {row["id"] for row in preview.uncertain} == {"longer name", "first name, elsewhere"}
    clinic.erase(subject="Zoë Brandt")
    assert left(clinic) == {"dose", "longer name", "first name, elsewhere", "unrelated"}


def test_a_namesake_is_never_taken_and_a_doubtful_hit_is_listed(clinic):
    smith = {"about": "John Smith"}
    clinic.build(
        note("17", "John Smith is well.", about_id={"has_mrn": "17"}, **smith),
        note("52", "John Smith is ill.", about_id={"has_mrn": "52"}, **smith),
        episode("bare", "2020-01-01", triple("John Smith", "likes", "tea")),
        note("passing", "John Smith rang."),
        note("numbered", "John Smith, record 17, rang."),
    )
    with pytest.raises(CitegraphError, match="fits 3 entities"):
        clinic.erase(subject="John Smith")
    assert clinic.erase(subject="has_mrn=17").counts["left_uncertain"] == 2
    assert left(clinic) == {"52", "bare", "passing"}


def test_a_name_that_is_also_a_word(clinic):
    clinic.build(
        note("spoke", "Hi.", speaker="Will"),
        note("named", "I met Will today."),
        note("verb", "I will go."),
        note("question", "Will you come?"),
    )
    clinic.erase(subject="Will")
    assert left(clinic) == {"verb", "question"}


def test_a_name_without_spaces_around_it(clinic):
    clinic.build(note("hers", "林若溪住在青岚镇。"), note("other", "青岚镇很安静。"))
    clinic.erase(subject="林若溪")
    assert left(clinic) == {"other"}


def test_an_old_revision_goes_and_its_correction_stays(clinic):
    clinic.build(note("n", "Wren Askew has gout."))
    clinic.build(note("n", "Ivo Lund has gout."))
    clinic.erase(subject="Wren Askew")
    assert left(clinic) == {"n"}
    assert find_text(clinic.store.folder, "Askew") == []
    assert clinic.build(note("n", "Ivo Lund has no gout.")).revised == 1


def test_the_inbox_rejected_files_and_file_names_are_covered(clinic):
    inbox = clinic.data / "inbox" / "ward"
    inbox.mkdir(parents=True)
    (inbox / "wren_askew.txt").write_text("Slept well.")
    (inbox / "scan.xyz").write_bytes(b"\x00\x01 Wren Askew \x02")
    (inbox / "lines.jsonl").write_text('{"content": "Wren Askew\n{"content": "Ivo Lund\n{"content": "Fine."}\n')
    shared = clinic.write(note("a", "Rounds done."), note("b", "Lights out."), name="from Wren Askew.jsonl")
    clinic.build(note("n", "Wren Askew came in."), paths=[shared])
    (inbox / "new.jsonl").write_text("".join(json.dumps(note(n, f"{n} left.")) + "\n" for n in ("Wren Askew", "Pia")))

    receipt = clinic.erase(subject="Wren Askew", reference="Wren Askew's letter")
    assert find_text(clinic.store.folder, "Askew") == []
    assert receipt.reference == "…'s letter"
    assert clinic.sql("SELECT content FROM episodes ORDER BY 1") == [
        ("Fine.",),
        ("Lights out.",),
        ("Pia left.",),
        ("Rounds done.",),
    ]
    assert (clinic.data / "rejected" / "ward" / "lines.jsonl").read_text() == '{"content": "Ivo Lund\n'
    assert shared.exists()
