"""What is left after an erasure, and what must not come back."""

import pytest

from citegraph import CitegraphError
from citegraph.erase.plan import plan
from citegraph.erase.requests import Request
from citegraph.erase.scan import find_text
from tests.support import episode, triple

POLICIES = """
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
WITHDRAWAL = episode("no", "2020-02-01", CONSENT | {"negated": True}, source="chat")
MOVES = [
    episode(town + year, f"{year}-01-01", triple("Ada Finch", "lives_in", town))
    for town, year in (("Boston", "2018"), ("Denver", "2019"), ("Boston", "2020"))
]


def statuses(clinic):
    return clinic.sql("SELECT object, status FROM facts WHERE NOT negated ORDER BY valid_at, object")


def consent(clinic):
    return clinic.graph.check("consent", "Ada Finch", "biopsy", at=clinic.now()).outcome


@pytest.fixture
def withdrawn(clinic):
    clinic.configure(POLICIES)
    clinic.travel_to("2020-02-02")
    clinic.build(FORM, WITHDRAWAL)
    return clinic


def test_a_fact_goes_only_when_no_support_is_left(clinic):
    clinic.configure(POLICIES.replace("retain_days = 30", ""))
    clinic.build(
        episode("note", "2020-01-01", ALLERGY, source="ehr"),
        episode("lab", "2020-01-02", ALLERGY, source="lab"),
        episode("intake", "2020-01-03", ALLERGY, triple("Ada Finch", "prefers_contact", "text"), source="chat"),
    )
    preview = plan(clinic.store, Request(source="chat"), with_preview=True).preview
    assert [fact["statement"] for fact in preview.facts_removed] == ["Ada Finch prefers contact by text"]
    assert [(fact["parents_before"], fact["parents_after"]) for fact in preview.facts_weakened] == [(3, 2)]
    assert len(clinic.graph.facts()) == 2

    receipt = clinic.erase(source="chat")
    assert clinic.sql("SELECT predicate, parents FROM facts") == [("allergic_to", 2)]
    assert receipt.counts | {"episodes": 1, "triples": 2, "facts_removed": 1, "facts_weakened": 1} == receipt.counts


def test_a_name_goes_with_the_only_episode_that_used_it(clinic):
    clinic.build(
        episode("pet", "2020-01-01", triple("Oda", "owns", "Quillfeather")),
        episode("job", "2020-01-02", triple("Oda", "works_at", "Tarnwick")),
    )
    assert find_text(clinic.store.folder, "quillfeather")
    clinic.erase(episodes=["pet"])
    assert clinic.sql("SELECT statement FROM facts") == [("Oda works at Tarnwick",)]
    assert find_text(clinic.store.folder, "quillfeather") == []


def test_name_and_date_come_from_the_survivors(clinic):
    clinic.build(
        episode("full", "2010-01-01", triple("Adaline Finch", "likes", "tea")),
        episode("short", "2020-01-01", triple("A. Finch", "likes", "tea")),
    )
    [before] = clinic.graph.facts()
    [(survivor,)] = clinic.sql("SELECT triple_id FROM triples WHERE subject = 'A. Finch'")
    clinic.erase(episodes=["full"])
    after = clinic.graph.why(survivor)
    assert (before.statement, before.valid_at.year) == ("Adaline Finch likes tea", 2010)
    assert (after.statement, after.valid_at.year) == ("A. Finch likes tea", 2020)


def test_consent_stays_ended_when_its_withdrawal_expires(withdrawn):
    withdrawn.travel_to("2020-06-01")
    withdrawn.build()
    assert withdrawn.erasure.expired == 1
    assert withdrawn.sql("SELECT status, invalid_at, marked FROM facts") == [("ended", None, True)]
    assert consent(withdrawn) == "fails"
    assert withdrawn.sql("SELECT count(*) FROM facts_at('2020-01-01')") == [(1,)]
    assert withdrawn.sql("SELECT count(*) FROM facts_at('2020-01-02')") == [(0,)]


def test_a_retraction_restores_it_and_the_preview_says_so(withdrawn):
    preview = plan(withdrawn.store, Request(episodes=["no"], retract=True), with_preview=True).preview
    assert [(row["policy"], row["before"], row["after"]) for row in preview.policies_changed] == [
        ("consent", "fails", "holds")
    ]
    withdrawn.erase(episodes=["no"], retract=True)
    assert consent(withdrawn) == "holds"


@pytest.mark.parametrize("late", [{"id": "copy"}, {"id": "form"}, {"id": "copy", "occurred_at": None}])
def test_only_a_newly_signed_form_renews_consent(withdrawn, late):
    withdrawn.travel_to("2020-06-01")
    withdrawn.build()
    withdrawn.build(FORM | {"content": "A scan of the old form."} | late)
    assert consent(withdrawn) == "fails"
    withdrawn.travel_to("2020-07-02")
    withdrawn.build(episode("new", "2020-07-01", CONSENT, source="forms"))
    assert consent(withdrawn) == "holds"


def test_a_consent_that_is_yet_to_start_is_not_freed_of_its_withdrawal(clinic):
    clinic.configure(POLICIES)
    clinic.travel_to("2020-02-02")
    clinic.build(episode("form", "2020-01-01", CONSENT | {"valid_at": "2020-09-01"}), WITHDRAWAL)
    clinic.erase(episodes=["no"])
    clinic.travel_to("2020-10-01")
    assert consent(clinic) == "fails"


def test_an_allergy_whose_ending_is_erased_warns_again_as_disputed(clinic):
    clinic.configure(POLICIES)
    denial = episode("b", "2021-01-01", ALLERGY | {"negated": True}, source="ehr")
    clinic.build(episode("a", "2020-01-01", ALLERGY, source="ehr"), denial)
    clinic.erase(episodes=["b"])
    assert statuses(clinic) == [("penicillin", "disputed")]
    assert clinic.graph.check("allergy", "Ada Finch").outcome == "holds"


@pytest.mark.parametrize(
    ("retract", "expected"), [(False, [("Boston", "ended"), ("Boston", "current")]), (True, [("Boston", "current")])]
)
def test_erasing_the_middle_of_a_history(clinic, retract, expected):
    clinic.build(*MOVES)
    clinic.erase(episodes=["Denver2019"], retract=retract)
    assert statuses(clinic) == expected


def test_a_withdrawal_that_is_cut_loose_from_its_patient_still_holds_consent_down(clinic):
    clinic.configure(POLICIES.replace("retain_days = 30", ""))
    clinic.build(
        FORM | {"about": "Ada Finch", "about_id": {"has_mrn": "7"}},
        episode("link", "2020-01-15", triple("Birdie", "has_mrn", "7")),
        episode("no", "2020-02-01", triple("Birdie", "consented_to", "biopsy", negated=True)),
    )
    assert consent(clinic) == "fails"
    clinic.erase(episodes=["link"])
    assert clinic.sql("SELECT count(*) FROM entities WHERE type = 'Person'") == [(2,)]
    assert consent(clinic) == "fails"


def test_a_triple_goes_with_the_turn_that_it_needed(clinic):
    turn = {"thread": "t", "speaker": "Lou"}
    clinic.build(
        turn | {"id": "1", "occurred_at": "2020-01-01T10:00", "content": "Mira is my sister."},
        turn | {"id": "2", "occurred_at": "2020-01-01T10:01", "content": "She takes warfarin."},
    )
    assert ("Mira takes warfarin",) in clinic.sql("SELECT statement FROM facts")
    clinic.erase(episodes=["1"])
    assert find_text(clinic.store.folder, "Mira") == []
    assert clinic.sql("SELECT id, extraction FROM episodes") == [("2", "pending")]
    clinic.build()
    assert clinic.sql("SELECT id, extraction FROM episodes") == [("2", "done")]
    assert find_text(clinic.store.folder, "Mira") == []


def test_an_erased_record_stays_out(clinic):
    path = clinic.write(*MOVES)
    clinic.build(paths=[path])
    clinic.erase(episodes=["Denver2019"])
    assert clinic.build(paths=[path]).barred == 1
    assert clinic.build(MOVES[1] | {"id": "renamed", "source": "elsewhere"}).barred == 1
    assert clinic.build(MOVES[1] | {"content": "Reworded: Denver."}).barred == 1
    assert find_text(clinic.store.folder, "Denver") == []


def test_a_retracted_record_may_come_back_corrected(clinic):
    clinic.build(MOVES[1])
    clinic.erase(episodes=["Denver2019"], retract=True)
    report = clinic.build(MOVES[1], MOVES[0] | {"id": "Denver2019"})
    assert (report.barred, report.new) == (1, 1)


def test_every_revision_goes(clinic):
    clinic.build(MOVES[0] | {"id": "n"})
    clinic.build(MOVES[1] | {"id": "n"})
    [(standing,)] = clinic.sql("SELECT episode_id FROM episodes")
    assert clinic.erase(episodes=[standing]).counts["episodes"] == 2
    assert find_text(clinic.store.folder, "Boston") == find_text(clinic.store.folder, "Denver") == []


def test_namespaces_are_erased_apart(clinic):
    clinic.build(MOVES[0] | {"namespace": "north"}, MOVES[0] | {"namespace": "south"})
    south = clinic.graph.facts(namespace="south")
    with pytest.raises(CitegraphError, match="2 records have the id"):
        clinic.erase(episodes=["Boston2018"])
    clinic.erase(episodes=["Boston2018"], namespace="north")
    assert clinic.graph.facts() == south


def test_only_the_partitions_hit_are_rewritten(clinic):
    clinic.build(MOVES[0], source="a")
    clinic.build(MOVES[1], MOVES[2], source="b")
    folder = clinic.data / "store" / "stored_episodes"
    before = set(folder.iterdir())
    clinic.erase(episodes=["Denver2019"])
    assert [key.partition("/")[0] for key in clinic.erasure.partitions] == ["b"]
    assert len(before & set(folder.iterdir())) == 1


@pytest.mark.parametrize(
    ("selectors", "message"),
    [
        ({}, "say what to erase"),
        ({"retract": True}, "say what to erase"),
        ({"subject": " ", "source": "default"}, "subject"),
        ({"before": "", "source": "default"}, "before"),
        ({"episodes": [], "source": "default"}, "episodes"),
        ({"source": "defualt"}, "Did you mean 'default'"),
        ({"subject": "Ada Fnich"}, "Did you mean 'Ada Finch'"),
        ({"episodes": ["Boston2018", "nope"]}, "No episode matches the id 'nope'"),
        ({"before": "1990-01-01"}, "Nothing matches"),
    ],
)
def test_a_selector_that_is_empty_or_matches_nothing_is_an_error(clinic, selectors, message):
    clinic.build(MOVES[0])
    with pytest.raises(CitegraphError, match=message):
        clinic.erase(**selectors)
    assert len(clinic.graph.facts()) == 1


def test_selectors_narrow_each_other(clinic):
    clinic.build(*MOVES, MOVES[0] | {"source": "other", "content": "Another record."})
    clinic.erase(source="default", before="2019-06-01")
    assert clinic.sql("SELECT source, id FROM episodes ORDER BY 1") == [
        ("default", "Boston2020"),
        ("other", "Boston2018"),
    ]
