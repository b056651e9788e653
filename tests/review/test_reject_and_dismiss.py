import json

import pytest

from citegraph.core.errors import CitegraphError
from citegraph.erase.scan import find_text
from citegraph.review.decisions import dismiss, reject, settle, withdraw
from tests.support import episode, triple

IDA = "Ida Roy"
NOTE = "Ida Roy came in. Her son reacts to quinces. She takes aspirin."


def allergy(object="quinces", subject=IDA, **more):
    return triple(subject, "allergic_to", object, **more)


def consent(subject=IDA, **more):
    return triple(subject, "consented_to", "surgery", **more)


def fact_id(clinic, condition):
    ((found,),) = clinic.sql(f"SELECT fact_id FROM facts WHERE {condition}")
    return found


def stored(clinic):
    with clinic.store.session() as session:
        return [session.manifest.rows(table) for table in ("rejected_claims", "reviewed_passages")]


def test_a_rejected_fact_is_gone_at_all_dates_until_another_source_says_it(clinic):
    misread = allergy(quote="Her son reacts to quinces.")
    clinic.travel_to("2025-03-01")
    clinic.build(
        episode("a", "2025-01-01", misread, triple(IDA, "takes", "aspirin"), content=NOTE),
        episode("b", "2025-01-02", allergy()),
    )
    clinic.travel_to("2025-04-01")
    decision = reject(clinic.store, fact_id(clinic, "object = 'quinces'"), operator="Kit")
    clinic.publish()
    graph = clinic.graph
    for when in ({}, {"at": "2025-02-01"}, {"known_at": "2025-03-15"}):
        assert [fact.object for fact in graph.facts(IDA, **when)] == ["aspirin"]
    assert not clinic.sql(
        "SELECT 1 FROM triples WHERE object = 'quinces' UNION FROM (SELECT 1 FROM names WHERE key = 'quinces')"
    )
    assert not any("quinces" in hit.text for hit in graph.search("quinces"))
    assert len(graph.search("quinces", over="episodes")) == 2
    (listed,) = graph.decisions()
    assert (listed.decision_id, listed.kind, listed.operator, listed.entities[0].name) == (
        decision,
        "reject",
        "Kit",
        IDA,
    )
    assert listed.passages[0].quote == "Her son reacts to quinces."

    clinic.build(episode("c", "2025-03-20", allergy()))
    assert [fact.parents for fact in graph.facts(IDA, object="quinces")] == [1]
    withdraw(clinic.store, decision)
    clinic.publish()
    assert [fact.parents for fact in graph.facts(IDA, object="quinces")] == [3]
    assert stored(clinic) == [0, 0]


def test_a_rejection_outlasts_other_readings_and_revisions_and_goes_with_its_record(clinic):
    quote = "Her son reacts to quinces."
    clinic.build(*(episode(id, "2025-01-01", allergy(quote=quote), content=f"{NOTE} {id}") for id in "abc"))
    reject(clinic.store, fact_id(clinic, "true"))
    with clinic.store.session() as session:
        # As another extractor might have read them.
        session.replace(
            "stored_triples",
            """SELECT * REPLACE (triple_id || '2' AS triple_id, 'Ida' AS subject, 'Quince' AS object,
                'Food' AS object_type, 'son reacts' AS quote, 21 AS quote_start, 31 AS quote_end)
            FROM stored_triples""",
        )
    clinic.build(
        episode("b", "2025-01-01", allergy(quote=quote), allergy(subject="Ida's son"), content=f"Seen again. {NOTE}"),
        episode("c", "2025-01-01", allergy(), allergy("quince jelly"), content="In quite other words."),
    )
    assert clinic.sql("SELECT subject, object FROM facts ORDER BY 2") == [
        (IDA, "quince jelly"),
        ("Ida's son", "quinces"),
    ]
    spans = "SELECT id, content[passage_start + 1 : passage_end] FROM rejected_spans JOIN episodes USING (episode_id)"
    assert sorted(clinic.sql(spans)) == [("a", quote), ("a", "son reacts"), ("b", quote)]

    assert clinic.erase(episodes=["a", "b"]) and stored(clinic) == [1, 1]
    assert clinic.erase(episodes=["c"]) and stored(clinic) == [0, 0]
    assert (clinic.sql("FROM decisions"), find_text(clinic.store.folder, "quince")) == ([], [])


def test_a_rejection_takes_one_fact_with_what_it_did_to_others(clinic):
    stays = [{"valid_at": "2001-01-01", "invalid_at": "2002-01-01"}, {"valid_at": "2010-01-01"}]
    clinic.build(
        episode("stays", "2025-01-01", *(triple(IDA, "lives_in", "Selby", **stay) for stay in stays)),
        episode("latex", "2025-01-01", allergy("latex"), source="ehr"),
        episode("no latex", "2025-02-01", allergy("latex", negated=True), source="chat"),
        *(episode(name, "2025-01-01", triple(name, "has_mrn", "7")) for name in ("Ned Lowe", "Otto Finch")),
        episode("Ned again", "2025-01-02", triple("Ned Lowe", "takes", "aspirin")),
    )
    settle(clinic.store, fact_id(clinic, "object = 'latex' AND negated"))
    for condition in ("object = 'Selby' AND status = 'ended'", "object = 'latex' AND negated", "object = '7'"):
        reject(clinic.store, fact_id(clinic, condition))
    clinic.publish()
    assert clinic.sql("SELECT subject, object, status FROM facts ORDER BY 1, 2") == [
        (IDA, "Selby", "current"),
        (IDA, "latex", "current"),
        ("Ned Lowe", "aspirin", "current"),
    ]


def test_undoing_a_rejection_revives_nothing_that_an_erased_source_had_ended(clinic):
    ned = "Ned Lowe"
    clinic.build(
        episode("given", "2025-01-01", consent(), consent(ned)),
        episode("withdrawn", "2025-02-01", consent(negated=True), triple(ned, "takes", "aspirin")),
    )
    decisions = [
        reject(clinic.store, fact_id(clinic, f"subject = '{who}' AND object = 'surgery' AND NOT negated"))
        for who in (IDA, ned)
    ]
    clinic.erase(episodes=["withdrawn"])
    for decision in decisions:
        withdraw(clinic.store, decision)
    clinic.publish()
    assert clinic.sql("SELECT subject, status FROM facts ORDER BY 1") == [(IDA, "disputed"), (ned, "current")]


def test_a_dismissal_is_checked_and_belongs_to_one_revision(clinic):
    clinic.build(*(episode(id, "2025-01-01", content=f"{NOTE} {id}") for id in "ab"))
    (a,), (b,) = clinic.sql("SELECT episode_id FROM episodes ORDER BY id")
    for each in (a, b):
        dismiss(clinic.store, f"{each}:allergic_to:17-43", operator="Kit")
    for doubt, message in {
        "nonsense": "no doubt's id",
        "nothing:allergic_to:0-5": "No episode has the id",
        f"{a}:alergic_to:0-5": "Did you mean 'allergic_to'",
        f"{a}:allergic_to:5-5": "no passage",
        f"{a}:allergic_to:5-500": "no passage",
        f"{a}:allergic_to:17-43": "dismissed already",
    }.items():
        with pytest.raises(CitegraphError, match=message):
            dismiss(clinic.store, doubt)
    with pytest.raises(CitegraphError, match="No fact has the id"):
        reject(clinic.store, "nothing")

    clinic.build(episode("b", "2025-01-01", content=f"{NOTE} Revised."))
    dismissed = "SELECT episode_id, predicate, passage_start, passage_end, operator FROM dismissals"
    assert clinic.sql(dismissed) == [(a, "allergic_to", 17, 43, "Kit")]
    (listed,) = clinic.graph.decisions()
    assert (listed.kind, listed.passages[0].quote) == ("dismiss", "Her son reacts to quinces.")
    assert clinic.erase(episodes=["a", "b"]) and stored(clinic) == [0, 0]


def test_the_commands_say_what_changed(clinic):
    clinic.build(episode("a", "2025-01-01", consent()), episode("b", "2025-02-01", consent(negated=True)))
    said = clinic.cli("reject", fact_id(clinic, "negated"), "--by", "Kit").output
    assert "It had ended or disputed" in said and "Ida Roy consents to surgery" in said and "current" in said
    assert "consented_to: b: Ida Roy not consented_to surgery." in clinic.cli("decisions").output

    ((episode_id,),) = clinic.sql("SELECT episode_id FROM episodes WHERE id = 'a'")
    assert clinic.cli("dismiss", f"{episode_id}:allergic_to:0-2").exit_code == 0
    rejected, dismissed = json.loads(clinic.cli("decisions", "--json").output)
    assert (rejected["operator"], dismissed["kind"]) == ("Kit", "dismiss")

    graph = clinic.graph
    graph.withdraw(rejected["decision_id"])
    assert [fact.status for fact in graph.facts(IDA) if not fact.negated] == ["ended"]
    with pytest.raises(CitegraphError, match="today's graph"):
        graph.known_at("2025-01-01").withdraw(dismissed["decision_id"])
