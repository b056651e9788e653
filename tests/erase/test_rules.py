"""What is left after an erasure, and what must not come back."""

import pytest

from citegraph import CitegraphError
from citegraph.erase.plan import plan
from citegraph.erase.requests import Request
from citegraph.erase.scan import find_text
from tests.erase.namespaces import erase_each, left, note, within
from tests.support import Clinic, episode, triple

CONFIG = """
[policies.allergy]
predicate = "allergic_to"
require = "any"
[policies.consent]
predicate = "consented_to"
require = "all"
[sources.chat]
retain_days = 30
"""
ALLERGY = triple("Ada Finch", "allergic_to", "penicillin")
CONSENT = triple("Ada Finch", "consented_to", "biopsy")
FORM = episode("form", "2020-01-01", CONSENT, source="forms")
WITHDRAWAL = episode("no", "2020-02-01", CONSENT | {"negated": True})


def lives(town, year, **more):
    return episode(f"{town}{year}", f"{year}-01-01", triple("Ada Finch", "lives_in", town)) | more


def turn(id, content):
    return {"id": id, "thread": "t", "speaker": "Lou", "occurred_at": f"2020-01-01T10:0{id}", "content": content}


MOVES = [lives("Boston", 2018), lives("Denver", 2019), lives("Boston", 2020)]
BARRED = lives("Tromsø", 2019)
# Each case is its records, and the request.
CASES = {
    "support": (
        [
            episode("note", "2020-01-01", ALLERGY, source="ehr"),
            episode("lab", "2020-01-02", ALLERGY, source="lab"),
            episode("intake", "2020-01-03", ALLERGY, triple("Ada Finch", "prefers_contact", "text"), source="intake"),
        ],
        {"source": "intake"},
    ),
    "ferret": (
        [
            episode("pet", "2020-01-01", triple("Oda", "owns", "Quillfeather")),
            episode("job", "2020-01-02", triple("Oda", "works_at", "Tarnwick")),
        ],
        {"episodes": ["pet"]},
    ),
    "survivors": (
        [
            episode("full", "2010-01-01", triple("Adaline Finch", "likes", "tea")),
            episode("short", "2020-01-01", triple("A. Finch", "likes", "tea")),
        ],
        {"episodes": ["full"]},
    ),
    "retracted": ([FORM, WITHDRAWAL], {"episodes": ["no"], "retract": True}),
    "upcoming": (
        [episode("form", "2020-01-01", CONSENT | {"valid_at": "2020-09-01"}), WITHDRAWAL],
        {"episodes": ["no"]},
    ),
    "allergy": (
        [
            episode("a", "2019-01-01", ALLERGY, source="ehr"),
            episode("b", "2020-01-01", ALLERGY | {"negated": True}, source="ehr"),
        ],
        {"episodes": ["b"]},
    ),
    "middle": (MOVES, {"episodes": ["Denver2019"]}),
    "middle retracted": (MOVES, {"episodes": ["Denver2019"], "retract": True}),
    "cut loose": (
        [
            FORM | {"about": "Ada Finch", "about_id": {"has_mrn": "7"}},
            episode("link", "2020-01-15", triple("Birdie", "has_mrn", "7")),
            episode("no", "2020-02-01", triple("Birdie", "consented_to", "biopsy", negated=True)),
        ],
        {"episodes": ["link"]},
    ),
    "barred": ([BARRED], {"episodes": [BARRED["id"]]}),
    "revisions": ([lives("Quito", 2018, id="n"), lives("Lagos", 2019, id="n")], {"before": "2019-06-01"}),
    "north": ([lives("Boston", 2018, id="twice")], {"episodes": ["twice"]}),
    "narrowed": (
        [*MOVES, MOVES[0] | {"source": "other", "content": "Another record."}],
        {"source": "default", "before": "2019-06-01"},
    ),
}
LATE_COPIES = {"copy": {"id": "copy"}, "revised": {"id": "form"}, "undated": {"id": "copy", "occurred_at": None}}


def consent(clinic, namespace, at=None):
    return clinic.graph.check("consent", "Ada Finch", "biopsy", namespace=namespace, at=at or clinic.now()).outcome


def facts(clinic, namespace, columns):
    return clinic.sql(f"SELECT {columns} FROM facts WHERE namespace = ? AND NOT negated ORDER BY valid_at", namespace)


def preview(clinic, case):
    return plan(clinic.store, Request.of(namespace=case, **CASES[case][1]), with_preview=True).preview


@pytest.fixture(scope="module")
def erased(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("rules"), CONFIG)
    clinic.travel_to("2020-02-02")
    cases = {case: records for case, (records, _) in CASES.items()} | {"south": CASES["north"][0]}
    clinic.path = clinic.write(*within(cases))
    for patient in ("a", "b"):
        (clinic.files / patient).mkdir()
        clinic.write(note(patient, f"Bed {patient}.", namespace="south"), name=f"{patient}/notes.jsonl")
    clinic.build(paths=[clinic.files])
    assert find_text(clinic.store.folder, "quillfeather")
    with pytest.raises(CitegraphError, match="2 records have the id"):
        clinic.erase(episodes=["twice"])
    clinic.previews = {case: preview(clinic, case) for case in ("support", "retracted")}
    clinic.before = {case: clinic.graph.facts(namespace=case) for case in ("south", "survivors")}
    assert consent(clinic, "cut loose") == "fails"
    clinic.receipts = erase_each(clinic, {case: request for case, (_, request) in CASES.items()})
    return clinic


def test_a_fact_goes_only_when_no_support_is_left(erased):
    foreseen, counts = erased.previews["support"], erased.receipts["support"].counts
    assert [fact["statement"] for fact in foreseen.facts_removed] == ["Ada Finch prefers contact by text"]
    assert [(fact["parents_before"], fact["parents_after"]) for fact in foreseen.facts_weakened] == [(3, 2)]
    assert facts(erased, "support", "predicate, parents") == [("allergic_to", 2)]
    assert counts | {"episodes": 1, "triples": 2, "facts_removed": 1, "facts_weakened": 1} == counts


def test_a_name_goes_with_the_only_episode_that_used_it(erased):
    assert facts(erased, "ferret", "statement") == [("Oda works at Tarnwick",)]
    assert find_text(erased.store.folder, "quillfeather") == []


def test_name_and_date_come_from_the_survivors(erased):
    [before] = erased.before["survivors"]
    [(survivor,)] = erased.sql("SELECT triple_id FROM triples WHERE subject = 'A. Finch'")
    after = erased.graph.why(survivor)
    assert (before.statement, before.valid_at.year) == ("Adaline Finch likes tea", 2010)
    assert (after.statement, after.valid_at.year) == ("A. Finch likes tea", 2020)


def test_a_retraction_restores_consent_and_the_preview_says_so(erased):
    changed = erased.previews["retracted"].policies_changed
    assert [(row["policy"], row["before"], row["after"]) for row in changed] == [("consent", "fails", "holds")]
    assert consent(erased, "retracted") == "holds"


def test_a_consent_that_is_yet_to_start_is_not_freed_of_its_withdrawal(erased):
    assert consent(erased, "upcoming", at="2020-10-01") == "fails"


def test_an_allergy_whose_ending_is_erased_warns_again_as_disputed(erased):
    assert facts(erased, "allergy", "object, status") == [("penicillin", "disputed")]
    assert erased.graph.check("allergy", "Ada Finch", namespace="allergy").outcome == "holds"


def test_erasing_the_middle_of_a_history(erased):
    assert facts(erased, "middle", "object, status") == [("Boston", "ended"), ("Boston", "current")]
    assert facts(erased, "middle retracted", "object, status") == [("Boston", "current")]


def test_a_withdrawal_that_is_cut_loose_from_its_patient_still_holds_consent_down(erased):
    assert erased.sql("SELECT count(*) FROM entities WHERE type = 'Person' AND namespace = 'cut loose'") == [(2,)]
    assert consent(erased, "cut loose") == "fails"


def test_every_revision_goes(erased):
    assert erased.receipts["revisions"].counts["episodes"] == 2
    assert find_text(erased.store.folder, "Quito") == find_text(erased.store.folder, "Lagos") == []


def test_namespaces_are_erased_apart(erased):
    assert left(erased, "north") == set()
    assert erased.graph.facts(namespace="south") == erased.before["south"]


def test_selectors_narrow_each_other(erased):
    assert erased.sql("SELECT source, id FROM episodes WHERE namespace = 'narrowed' ORDER BY 1") == [
        ("default", "Boston2020"),
        ("other", "Boston2018"),
    ]


@pytest.mark.parametrize(
    ("selectors", "message"),
    [
        ({}, "say what to erase"),
        ({"retract": True}, "say what to erase"),
        ({"subject": " ", "source": "default"}, "subject"),
        ({"subject": "has_mrn= "}, "with its value"),
        ({"before": "", "source": "default"}, "before"),
        ({"episodes": [], "source": "default"}, "episodes"),
        ({"source": "defualt"}, "Did you mean 'default'"),
        ({"subject": "Ada Fnich", "namespace": "south"}, "Did you mean 'Ada Finch'"),
        ({"episodes": ["job", "nope"]}, "No episode matches the id 'nope'"),
        ({"file": "notes.jsonl"}, "2 files have that name"),
        ({"before": "1990-01-01"}, "Nothing matches"),
    ],
)
def test_a_selector_that_is_empty_unclear_or_matches_nothing_is_an_error(erased, selectors, message):
    with pytest.raises(CitegraphError, match=message):
        erased.erase(**selectors)
    assert list(erased.store.folder.requests.iterdir()) == []


def test_an_erased_record_stays_out_and_a_retracted_one_may_come_back_corrected(erased):
    gone = sum(receipt.counts["episodes"] for receipt in erased.receipts.values())
    again = {
        "barred": [BARRED | {"id": "renamed", "source": "elsewhere"}, BARRED | {"content": "Reworded: Tromsø."}],
        "middle retracted": [MOVES[1], MOVES[2] | {"id": "Denver2019"}],
    }
    report = erased.build(*within(again), paths=[erased.path])
    assert (report.barred, report.new) == (gone + 3, 1)
    assert find_text(erased.store.folder, "Tromsø") == []


def test_consent_stays_ended_when_its_withdrawal_expires_until_a_new_form_is_signed(clinic):
    clinic.configure(CONFIG)
    clinic.travel_to("2020-02-02")
    clinic.build(*within({case: [FORM, WITHDRAWAL | {"source": "chat"}] for case in LATE_COPIES}))
    clinic.travel_to("2020-06-01")
    clinic.build()
    assert clinic.erasure.expired == 3
    assert facts(clinic, "copy", "status, invalid_at, marked") == [("ended", None, True)]
    assert consent(clinic, "copy") == "fails"
    assert clinic.sql("SELECT count(*) FROM facts_at('2020-01-01')") == [(3,)]
    assert clinic.sql("SELECT count(*) FROM facts_at('2020-01-02')") == [(0,)]

    clinic.build(*within({case: [FORM | {"content": "A scan."} | late] for case, late in LATE_COPIES.items()}))
    assert {consent(clinic, case) for case in LATE_COPIES} == {"fails"}
    clinic.erase(episodes=["form"], namespace="copy", retract=True)
    assert consent(clinic, "copy") == "fails"
    clinic.travel_to("2020-07-02")
    clinic.build(*within({case: [episode("new", "2020-07-01", CONSENT, source="forms")] for case in LATE_COPIES}))
    assert {consent(clinic, case) for case in LATE_COPIES} == {"holds"}


def test_a_triple_goes_with_the_turn_that_it_needed_and_only_that_partition_is_rewritten(clinic):
    clinic.configure("[sources.a]\n[sources.b]")
    turns = [turn("1", "Mira is my sister."), turn("2", "She takes warfarin.")]
    clinic.build(note("other", "Elsewhere.", source="a"), *turns, source="b")
    assert ("Mira takes warfarin",) in clinic.sql("SELECT statement FROM facts")
    folder = clinic.data / "store" / "stored_episodes"
    before = set(folder.iterdir())
    clinic.erase(episodes=["1"])
    assert [key.partition("/")[0] for key in clinic.erasure.partitions] == ["b"]
    assert len(before & set(folder.iterdir())) == 1
    assert find_text(clinic.store.folder, "Mira") == []
    assert clinic.sql("SELECT id, extraction FROM episodes WHERE source = 'b'") == [("2", "pending")]
    clinic.build()
    assert clinic.sql("SELECT id, extraction FROM episodes WHERE source = 'b'") == [("2", "done")]
    assert find_text(clinic.store.folder, "Mira") == []
