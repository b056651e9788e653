import shutil
import signal
import subprocess
import sys

import pytest

from citegraph import CitegraphError, Graph
from citegraph.erase.scan import find_text
from citegraph.pipeline import publish
from tests.pipeline.comparing import contents, differences, in_the_file, of_a_whole_build
from tests.resolve.notes import add
from tests.support import Clinic, episode, triple

POLICY = '[policies.allergy]\npredicate = "allergic_to"\nrequire = "any"\n'
KILLED = """
import sys
from citegraph import Graph
from citegraph.pipeline import publish
from tests.erase.crashing import kill_at_step
publish.SMALL_STORE = 0
kill_at_step(int(sys.argv[2]))
Graph(sys.argv[1]).remember("I live in Tring.", speaker="Ida Roy", namespace="north")
"""


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("remember"), POLICY)
    others = [
        episode(f"s{n}", "2024-01-01", triple("Tom Finch", "likes", f"tea {n}"), namespace="south") for n in range(90)
    ]
    clinic.build(episode("n", "2024-01-01", triple("Ida Roy", "works_at", "Corrib"), namespace="north"), *others)
    return clinic.data


@pytest.fixture
def large(template, tmp_path, monkeypatch):
    """A store that counts as too large to publish whole for the sake of `north`."""
    monkeypatch.setattr(publish, "SMALL_STORE", 0)
    return Clinic.at(shutil.copytree(template, tmp_path / "data"))


def told(facts):
    return sorted((fact.statement, fact.status) for fact in facts)


def test_an_empty_folder_gives_nothing_and_then_what_is_remembered(clinic):
    memory, other = clinic.graph, clinic.graph
    assert (other.facts(), other.search("Ida"), other.changes().changes) == ([], [], [])
    first = memory.remember("I live in Leeds.", speaker="Ida Roy")
    assert (told(first.facts), first.extraction) == ([("Ida Roy lives in Leeds", "current")], ["done"])
    assert [cited.episode_id for cited in first.facts[0].citations] == first.episode_ids
    memory.remember("I live in York.", speaker="Ida Roy")
    assert told(other.facts()) == [("Ida Roy lives in Leeds", "ended"), ("Ida Roy lives in York", "current")]
    assert clinic.sql("SELECT DISTINCT source, count(*) OVER () FROM episodes") == [("agent", 2)]
    assert not any(clinic.store.folder.dagster.iterdir())


@pytest.mark.parametrize("chat", [False, True])
def test_a_retry_revives_no_consent(clinic, chat):
    def say(id, words):
        given = [{"role": "user", "content": words}] if chat else words
        return clinic.graph.remember(given, id=id, source="forms", speaker="Wren Hale", thread="t").episode_ids

    first = say("form-1", "I consent to marketing.")
    say("form-2", "I withdraw my consent to marketing.")
    assert say("form-1", "I consent to marketing.") == first
    assert clinic.sql("SELECT status FROM facts WHERE NOT negated") == [("ended",)]
    say("form-3", "I consent to marketing.")
    assert clinic.sql("SELECT status FROM facts WHERE NOT negated ORDER BY valid_at") == [("ended",), ("current",)]


def test_a_policy_can_be_asked_before_anything_is_stored(tmp_path):
    (tmp_path / "citegraph.toml").write_text(POLICY)
    with pytest.raises(CitegraphError, match="goes by 'Ida Roy'"):
        Graph(tmp_path).check("allergy", "Ida Roy")


def test_other_readers_have_it_at_once_and_an_erasure_reaches_it(large):
    other, before = large.graph, large.store.folder.graph.read_bytes()
    assert other.check("allergy", "Ida Roy", namespace="north").outcome == "fails"
    chat = [
        {"role": "system", "content": "Example: I live in Narnia."},
        {"role": "user", "content": [{"type": "text", "text": "I am allergic to zqlatex."}]},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "assistant", "content": "Noted, zqreply."},
    ]
    remembered = large.graph.remember(chat, speaker="Ida Roy", namespace="north")
    assert (len(remembered.episode_ids), told(remembered.facts)) == (3, [("Ida Roy is allergic to zqlatex", "current")])
    large.graph.remember("I live in Ely.", speaker="Una Best", namespace="west")
    assert large.store.folder.graph.read_bytes() == before
    assert other.check("allergy", "Ida Roy", namespace="north").outcome == "holds"
    assert other.search("zqlatex", namespace="north")[0].fact_id == remembered.facts[0].fact_id
    assert "zqlatex" in large.cli("why", remembered.facts[0].fact_id).output
    assert differences(contents(other.sql), of_a_whole_build(large)) == {}
    assert "store/recent.duckdb" in find_text(large.store.folder, "zqlatex")
    assert find_text(large.store.folder, "zqnever") == []

    assert large.erase(subject="Ida Roy", namespace="north").outcome == "erased"
    assert [find_text(large.store.folder, word) for word in ("zqlatex", "zqreply", "Corrib")] == [[], [], []]
    assert large.sql("SELECT statement FROM facts WHERE namespace <> 'south'") == [("Una Best lives in Ely",)]


def test_it_leaves_the_rest_to_a_build_and_check_knows(large):
    add(large, episode("new", "2024-02-01", triple("Tom Finch", "allergic_to", "latex"), namespace="south"))
    large.graph.add("Ida Roy lives in Hull.", namespace="north")
    large.graph.request_erasure(episodes=["n"])
    remembered = large.graph.remember("I work at Brandon Mills.", speaker="Ida Roy", namespace="north")
    assert told(remembered.facts) == [("Ida Roy works at Brandon Mills", "disputed")]
    assert len(large.graph.facts(namespace="north")) == 2
    assert large.graph.check("allergy", "Tom Finch", namespace="south").outcome == "unknown"

    report = large.graph.build()
    assert (report.is_whole, report.ingestion.new, len(report.receipts)) == (True, 1, 1)
    assert differences(in_the_file(large), of_a_whole_build(large)) == {}
    assert large.graph.check("allergy", "Tom Finch", namespace="south").outcome == "holds"


@pytest.mark.parametrize(
    ("given", "fields", "cause"),
    [
        (" ", {}, "must not be empty"),
        (["Hello."], {}, "a list of records"),
        ("Hello.", {"sorce": "chat"}, "sorce"),
        ("Hello.", {"source": "review"}, "reserved"),
        ([{"role": "user", "content": "Hello."}, {"content": "Hi."}], {}, "Message 2 needs a role"),
        ([{"role": "user", "content": "Hello."}] * 2, {"id": "chat"}, "share one id"),
        (5, {}, "Give text"),
        ([{"role": "user", "content": "Hello.", "tags": "chat"}], {}, "tags must be"),
    ],
)
def test_bad_input_is_named_and_nothing_is_stored(tmp_path, given, fields, cause):
    with pytest.raises(CitegraphError, match=cause):
        Graph(tmp_path).remember(given, **fields)
    assert not any(tmp_path.iterdir())


def test_nothing_erased_comes_back_by_it(clinic):
    minutes = {"id": "m", "occurred_at": "2024-01-01", "content": "Wren Askew rang.\n\nThe budget passed."}
    note = {"id": "w", "occurred_at": "2024-01-02", "speaker": "Wren Askew", "content": "I live in Ayr."}
    clinic.build(minutes, note)
    clinic.erase(subject="Wren Askew")
    assert clinic.graph.remember(note).episode_ids == []
    with pytest.raises(CitegraphError, match="revises a redacted record"):
        clinic.graph.remember(minutes | {"content": minutes["content"] + " Lunch followed."})
    assert find_text(clinic.store.folder, "Askew") == []


# After the episode's commit, while its shard is open, and on both sides of the rename that publishes it.
@pytest.mark.parametrize("step", [2, 4, 6, 8])
def test_a_kill_loses_nothing(large, step):
    killed = subprocess.run([sys.executable, "-c", KILLED, large.data, str(step)], capture_output=True, text=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert len(large.graph.facts(namespace="south")) == 90
    large.build()
    assert large.sql("SELECT object FROM facts WHERE namespace = 'north' ORDER BY 1") == [("Corrib",), ("Tring",)]
    assert not large.store.folder.recent.exists() and not any(large.store.folder.shards.iterdir())
