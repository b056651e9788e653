import json

import pytest

from citegraph.erase.scan import find_text
from tests.support import Clinic, episode, triple


def said(id, day, predicate, object, **more):
    return episode(id, day, triple("Wren", predicate, object, **more))


LIFE = [
    said("ayr", "2018-01-01", "lives_in", "Ayr"),
    said("bude", "2020-01-01", "lives_in", "Bude"),
    said("rash", "2019-01-01", "allergic_to", "codeine"),
    said("fine", "2021-01-01", "allergic_to", "codeine", negated=True),
    said("tea", None, "likes", "tea"),
    said("figs", "2019-06-01", "likes", "figs"),
    said("plan", "2022-01-01", "works_at", "Orrin", valid_at="2999-01-01"),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("history"))
    hobbies = [triple("Ivo", f"hobby_{n:02}", f"pastime {m}") for n in range(20) for m in range(7)]
    clinic.build(*LIFE, episode("ivo", "2020-01-01", *hobbies, triple("Ivo", "allergic_to", "nickel")))
    return clinic


def timeline(history):
    return [(event.at and event.at.year, event.kind, event.statement) for event in history.events]


def sentences(summary):
    return [sentence.sentence for sentence in summary.sentences]


def test_a_history_is_in_order_of_time(built):
    assert timeline(built.graph.history("Wren")) == [
        (None, "began", "Wren likes tea"),
        (2018, "began", "Wren lives in Ayr"),
        (2019, "began", "Wren is allergic to codeine"),
        (2019, "began", "Wren likes figs"),
        (2020, "ended", "Wren lives in Ayr"),
        (2020, "began", "Wren lives in Bude"),
        (2021, "began", "Wren is not allergic to codeine"),
        (2021, "disputed", "Wren is allergic to codeine"),
        (2021, "disputed", "Wren is not allergic to codeine"),
        (2999, "began", "Wren works at Orrin"),
    ]


def test_at_stops_the_timeline(built):
    history = built.graph.history("Wren", predicate="lives_in", at="2019-01-01")
    assert timeline(history) == [(2018, "began", "Wren lives in Ayr")]
    assert [fact.status for fact in history.facts] == ["current"]
    assert "Wren lives in Ayr." in sentences(history.summary)


def test_an_object_has_a_history_and_a_limit_keeps_the_latest(built):
    assert [fact.statement for fact in built.graph.history("Bude").facts] == ["Wren lives in Bude"]
    history = built.graph.history("Wren", limit=1)
    assert ([fact.object for fact in history.facts], history.facts_left_out) == (["Orrin"], len(LIFE) - 1)


def test_the_command_shows_the_summary_and_then_each_event_with_its_quote(built):
    shown = built.cli("history", "Wren").output
    marks = ["Disputed: Wren is allergic", "2018-01-01  began", "«ayr: ", "2020-01-01  ended", "«bude: ", "because"]
    assert sorted(marks, key=shown.index) == marks
    assert len(json.loads(built.cli("history", "Wren", "--json").output)["facts"]) == len(LIFE)


def test_a_summary_says_what_is_disputed_ended_or_to_come(built):
    assert sentences(built.graph.summary("Wren")) == [
        "Disputed: Wren is allergic to codeine.",
        "Disputed: Wren is not allergic to codeine.",
        "Wren likes figs and tea.",
        "Wren lives in Bude.",
        "From 2999-01-01: Wren works at Orrin.",
        "Ended 2020-01-01: Wren lives in Ayr.",
    ]


def test_every_sentence_cites_the_episodes_of_its_facts(built):
    ids = dict(built.sql("SELECT episode_id, id FROM episodes"))
    cited = [{ids[each] for each in sentence.episode_ids} for sentence in built.graph.summary("Wren").sentences]
    assert cited == [{"rash", "fine"}, {"rash", "fine"}, {"figs", "tea"}, {"bude"}, {"plan"}, {"ayr", "bude"}]


def test_a_summary_is_bounded_keeps_the_allergy_and_counts_what_it_leaves_out(built):
    summary = built.graph.summary("Ivo")
    assert len(summary.sentences) == 12
    assert sentences(summary)[0] == "Ivo is allergic to nickel."
    assert sentences(summary)[1].endswith("pastime 4 and 2 more.")
    assert summary.facts_left_out == 20 * 7 - 11 * 5


def test_every_column_of_summaries_has_a_comment(built):
    query = "SELECT count(*), count(comment) FROM duckdb_columns() WHERE table_name = 'summaries'"
    assert built.sql(query) == [(7, 7)]


def test_erasure_recomputes_summaries_and_hides_the_date_of_an_erased_end(clinic):
    clinic.build(*LIFE)
    clinic.erase(episodes=["bude", "figs"])
    told = sentences(clinic.graph.summary("Wren"))
    assert {"Wren likes tea.", "Ended: Wren lives in Ayr."} <= set(told)
    assert sorted(told) == [
        row[0] for row in clinic.sql("SELECT DISTINCT sentence FROM summaries WHERE sentence LIKE '%Wren%' ORDER BY 1")
    ]
    assert not find_text(clinic.store.folder, "Bude")
    assert timeline(clinic.graph.history("Ayr"))[-1] == (None, "ended", "Wren lives in Ayr")
    assert "by a source that has been erased" in clinic.cli("history", "Ayr").output
