import json

import pytest

from citegraph.core.errors import CitegraphError
from citegraph.erase.scan import find_text
from citegraph.review.decisions import merge, settle, split, split_off, withdraw
from tests.resolve.notes import Resolved, doubts, grouping, note, numbered, subjects
from tests.support import episode, triple

POLICIES = """[policies]
allergy = { predicate = "allergic_to", require = "any" }
consent = { predicate = "consented_to", require = "all" }
"""


def decided(clinic, decide, *arguments, **options):
    result = decide(clinic.store, *arguments, **options)
    clinic.publish()
    return result


def chart(id, day, mrn, *triples, **more):
    return episode(id, day, *triples, about="John Smith", about_id={"has_mrn": mrn}, **more)


def latex(name="John Smith", **more):
    return triple(name, "allergic_to", "latex", **more)


def fact_id(clinic, negated=False, subject="John Smith"):
    query = "SELECT fact_id FROM facts WHERE status = 'disputed' AND negated = ? AND subject = ?"
    return clinic.sql(query, negated, subject)[0][0]


def test_the_later_decision_wins_until_it_is_withdrawn(clinic):
    clinic.build(*numbered(note("Ida Roy"), note("I. Roy"), note("Ida Lowe")))
    merge(clinic.store, "Ida Roy", "Ida Lowe", operator="Kit")
    assert Resolved(clinic).sql("SELECT kind, operator, len(entity_ids) FROM identity_decisions") == [
        ("merge", "Kit", 1)
    ]
    decided(clinic, split_off, "Ida Roy", names=["I. Roy"])
    assert (grouping(clinic), doubts(clinic)) == ("ac b", "")
    again = merge(clinic.store, "I. Roy", "Ida Lowe")
    assert grouping(Resolved(clinic)) == "abc"
    withdraw(clinic.store, again)
    assert grouping(Resolved(clinic)) == "ac b"


def test_a_merge_outlasts_revisions_and_goes_with_one_of_its_sides(clinic):
    clinic.build(*numbered(note("Ida Roy"), note("Ida Quillon")))
    merge(clinic.store, "Ida Roy", "Ida Quillon")
    clinic.build(*numbered(note("ROY, Ida", town="Selby")), *numbered(note("Ida Roy"), start=2))
    assert grouping(clinic) == "abc"
    clinic.erase(episodes=["b"])
    assert (clinic.sql("FROM decisions"), find_text(clinic.store.folder, "Quillon")) == ([], [])


def test_a_split_beats_an_identifier_and_outlasts_its_oldest_episodes(clinic):
    clinic.build(*numbered(*(note(name, mrn="9") for name in ("Ida Roy", "Ned Roy", "Ida Roy", "Ned Roy"))))
    split_off(clinic.store, "has_mrn=9", episodes=["b", "d"])
    clinic.erase(episodes=["a", "b"], retract=True)
    later = Resolved(clinic, *numbered(note("Ned Roy", mrn="9"), start=4))
    assert (grouping(later), later.sql("SELECT kind FROM identity_decisions")) == ("c de", [("split",)])


def test_a_doubt_makes_a_check_unknown_until_it_is_decided(clinic):
    clinic.configure(POLICIES)
    clinic.build(
        *numbered(note("John Smith", mrn="17"), note("John Smith", mrn="52"), note("John Smith", also=[latex()]))
    )
    assert clinic.graph.check("allergy", "has_mrn=17").outcome == "unknown"
    decided(clinic, split, "has_mrn=17", subjects(clinic)["c"])
    assert [clinic.graph.check("allergy", f"has_mrn={mrn}").outcome for mrn in (17, 52)] == ["fails", "unknown"]


def test_a_decision_that_cannot_hold_is_refused_and_stores_nothing(clinic):
    guest = note("Al", about="Al Li", also=[triple("Al Li", "takes", "aspirin")])
    south = numbered(note("Ida Roy"), namespace="south")
    clinic.build(*numbered(note("John Smith", mrn="17"), note("John Smith", mrn="52"), guest), *south)
    (a, b, c), store = subjects(clinic).values(), clinic.store
    for message, attempt in {
        "different values of has_mrn": lambda: merge(store, a, b),
        "one entity already": lambda: merge(store, a, a),
        "nothing crosses": lambda: merge(store, a, subjects(clinic, "south")["a"]),
        "--by must not be empty": lambda: split(store, a, b, operator=" "),
        "Say what to split": lambda: split_off(store, a),
        "No episode 'b'": lambda: split_off(store, a, episodes=["b"]),
        "no mention on one of the two sides": lambda: split_off(store, a, episodes=["a"]),
        "whole episodes": lambda: split_off(store, c, names=["Al"]),
        "No fact has the id": lambda: settle(store, "nothing"),
        "No decision has the id": lambda: withdraw(store, "nothing"),
    }.items():
        with pytest.raises(CitegraphError, match=message):
            attempt()
    with store.session() as session:
        assert session.manifest.rows("decided_mentions") == 0


def test_a_settlement_lands_on_its_namesake_and_can_be_withdrawn(clinic):
    clinic.configure(POLICIES)
    clinic.build(
        chart("a", "2025-01-01", "17", latex("John")),
        chart("b", "2025-02-01", "17", latex(negated=True)),
        chart("c", "2025-01-01", "52", latex()),
    )
    entities = clinic.sql("FROM entities")
    decision = decided(clinic, settle, fact_id(clinic), is_right=False, operator="Kit", tags={"verified": "true"})
    assert [clinic.graph.check("allergy", f"has_mrn={mrn}").outcome for mrn in (17, 52)] == ["fails", "holds"]
    assert clinic.sql("FROM entities") == entities
    assert clinic.sql("SELECT speaker, tags FROM episodes WHERE source = 'review'") == [("Kit", {"verified": "true"})]

    decided(clinic, withdraw, decision)
    assert clinic.graph.check("allergy", "has_mrn=17").outcome == "holds"
    clinic.erase(episodes=["b"])
    assert find_text(clinic.store.folder, "Settled as") == []


def test_a_settlement_follows_a_revision_but_not_to_another_patient(clinic):
    clinic.configure(POLICIES)
    clinic.build(chart("a", "2025-01-01", "17", latex()), chart("b", "2025-02-01", "17", latex(negated=True)))
    settle(clinic.store, fact_id(clinic), is_right=False)
    clinic.build(chart("a", "2025-01-01", "17", latex(), content="Reworded."))
    assert clinic.graph.check("allergy", "has_mrn=17").outcome == "fails"
    clinic.build(chart("a", "2025-01-01", "52", latex()))
    assert clinic.graph.check("allergy", "has_mrn=52").outcome == "holds"


def test_a_settled_consent_still_ends_when_it_was_to(clinic):
    """For Ida the consent is settled as right, and for Ned the refusal as wrong."""
    clinic.configure(POLICIES + "[sources.forms]\nauthority = 2\n")
    clinic.travel_to("2025-03-01")
    people = ("Ida Roy", "Ned Lowe")
    given = [triple(name, "consented_to", "a trial", invalid_at="2025-07-01") for name in people]
    refused = [triple(name, "consented_to", "a trial", negated=True) for name in people]
    clinic.build(
        episode("a", "2025-01-01", *given, source="forms"), episode("b", "2025-02-01", *refused, source="chat")
    )
    settle(clinic.store, fact_id(clinic, subject="Ida Roy"))
    decided(clinic, settle, fact_id(clinic, negated=True, subject="Ned Lowe"), is_right=False)
    for name in people:
        outcomes = [clinic.graph.check("consent", name, at=day).outcome for day in ("2025-04-01", "2025-08-01")]
        assert outcomes == ["holds", "fails"]


def test_a_dispute_whose_other_side_was_erased_can_be_settled(clinic):
    clinic.build(
        episode("a", "2025-01-01", latex("Ida Roy"), latex()),
        episode("b", "2025-02-01", latex("Ida Roy", negated=True), latex(negated=True)),
    )
    clinic.erase(episodes=["b"])
    settle(clinic.store, fact_id(clinic, subject="Ida Roy"))
    decided(clinic, settle, fact_id(clinic), is_right=False)
    assert clinic.sql("SELECT status FROM facts WHERE NOT negated ORDER BY subject") == [("current",), ("ended",)]


def test_the_commands(clinic):
    said = [note("John Smith", also=[latex(negated=negated)], tags={"ward": "[red]"}) for negated in (False, True)]
    clinic.build(*numbered(*said, note("Jay Smith"), note("J. Smith")))
    listed = clinic.cli("review").output
    assert "2 doubtful pairs" in listed and "2 disputed facts" in listed and "Jay Smith" in listed
    assert (listed.count("\nagainst\n"), listed.count("«")) == (1, 2)

    assert clinic.cli("merge", "J. Smith", "John Smith", "--by", "Kit").exit_code == 0
    assert clinic.cli("settle", fact_id(clinic), "--false").exit_code == 0
    assert clinic.cli("review").output.strip() == "Nothing awaits review."
    merged, settled = json.loads(clinic.cli("decisions", "--json").output)
    assert (merged["operator"], merged["entities"][0]["name"], settled["kind"]) == ("Kit", "John Smith", "settle")

    assert clinic.cli("decisions", "withdraw", merged["decision_id"]).exit_code == 0
    assert clinic.cli("split", "J. Smith", "John Smith").exit_code == 0
    assert json.loads(clinic.cli("review", "--json").output)["pairs_total"] == 1
    assert clinic.cli("split", "J. Smith", "Jay Smith", "--name", "x").exit_code == 2
