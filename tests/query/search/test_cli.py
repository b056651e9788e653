import json

import pytest

from tests.support import Clinic, episode, triple


@pytest.fixture(scope="module")
def twice_built(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("twice"))
    for learned, fruit in (("2024-02-01", "figs"), ("2024-03-01", "plums")):
        clinic.travel_to(learned)
        clinic.build(episode(fruit, "2024-01-01", triple("Ida Roe", "likes", fruit)))
    return clinic


@pytest.mark.parametrize(
    ("over", "shown"),
    [("facts", "Nia Varga lives in Porto  current"), ("entities", "«Porto»"), ("episodes", "supports Nia Varga lives")],
)
def test_search_prints_evidence_or_json(town, over, shown):
    output = town.cli("search", "where", "is", "Porto", "--over", over).output
    assert shown in output and "found by bm25" in output
    (hit,) = json.loads(town.cli("search", "Porto", "--over", over, "--limit", 1, "--json").output)
    assert hit["citations"][0]["id"] == "new-home"


def test_search_tells_nothing_found_from_a_mistake(town):
    nothing, mistake = town.cli("search", "?"), town.cli("search", "Porto", "--limit", 0)
    assert (nothing.exit_code, mistake.exit_code) == (0, 2)
    assert "Nothing matches" in nothing.output and "limit must be" in mistake.output
    assert "`--status` finds denials" in nothing.output


def test_context_takes_the_filters(town):
    output = town.cli("context", "Varga", "--tag", "kind=chart", "--tag", "verified=true").output
    assert "Porto" in output and "pollen" not in output


@pytest.mark.parametrize("command", ["search", "context"])
def test_known_at_leaves_out_what_was_learned_later(twice_built, command):
    output = twice_built.cli(command, "Ida", "--known-at", "2024-02-15").output
    assert "likes figs" in output and "plums" not in output


def test_feedback_prints_each_weight_with_its_cause(twice_built, monkeypatch):
    fact_id = twice_built.graph.search("figs")[0].fact_id
    output = twice_built.cli("feedback", fact_id, "not-useful", "--by", "ana").output
    assert "Weight in search: 0.95" in output and "ana found it not useful" in output
    monkeypatch.setattr("getpass.getuser", lambda: {}["no such user"])
    assert "uid " in twice_built.cli("feedback", fact_id, "useful").output
