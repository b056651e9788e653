import json
from concurrent.futures import ThreadPoolExecutor

from citegraph.extract.estimate import estimate
from citegraph.extract.local.extractor import LocalExtractor
from citegraph.extract.run import Redo
from citegraph.store import Session
from tests.extract.oracle import (
    asked,
    is_reading,
    notes,
    proposal,
    proposing,
    run,
    statuses,
    stored,
    take_in,
    texts_read,
)
from tests.model_server import completion
from tests.support import episode, triple

TRIPLES = "SELECT triple_id, extracted_at FROM triples ORDER BY ALL"


def test_the_default_extractor_ignores_a_key_and_a_server_in_the_environment(clinic, server, monkeypatch):
    clinic.configure("")
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
    run(clinic, {"content": "I work at Brandt.", "speaker": "Tove Lind"})
    assert stored(clinic, "SELECT subject, object, extractor FROM triples") == [("Tove Lind", "Brandt", "local")]
    assert (server.requests, estimate(clinic.store)) == ([], None)


def test_an_unexpected_error_fails_one_episode_and_is_not_quoted(clinic, monkeypatch):
    monkeypatch.setattr(LocalExtractor, "extract", lambda _, e, c: [] if "Person0" in e.content else {}[e.content])
    assert run(clinic, *notes(2)).failures == ["default/n1: the extractor broke with KeyError"]
    manifest = clinic.store.folder.manifest.read_bytes()
    assert run(clinic).failed == 1
    assert (statuses(clinic), clinic.store.folder.manifest.read_bytes()) == ({"n0": "done", "n1": "failed"}, manifest)


def test_another_language_is_unread_and_no_failure_until_a_model_reads_it(clinic, server):
    clinic.configure('[policies.allergy]\npredicate = "allergic_to"\nrequire = "any"')
    french = {"id": "fr", "content": "Je suis allergique aux noix.", "speaker": "Tove Lind"}
    report = run(clinic, french, {"id": "en", "content": "I work at Brandt.", "speaker": "Tove Lind"})
    assert (report.unread, report.failed, report.done, statuses(clinic)["fr"]) == (1, 0, 1, "unread")
    assert not any(run(clinic).counts().values())
    clinic.build()
    assert clinic.graph.check("allergy", "Tove Lind").outcome == "unknown"
    clinic.configure(server.config())
    assert (run(clinic).done, statuses(clinic)) == (1, {"en": "done", "fr": "done"})


def test_with_nothing_to_do_no_table_is_opened(clinic, server, monkeypatch):
    run(clinic, *notes(1), episode("given", None, triple("Tove", "likes", "tea")))
    monkeypatch.delattr(Session, "db")
    assert not any(run(clinic).counts().values())


def test_shards_share_the_work_and_the_first_takes_supplied_triples(clinic, server):
    take_in(clinic, *notes(40), episode("given", None, triple("Tove", "likes", "tea")))
    second = run(clinic, shard=(1, 2))
    assert 0 < second.done < 40
    assert statuses(clinic)["given"] == "pending"
    assert (run(clinic, shard=(0, 2)).done, len(texts_read(server))) == (41 - second.done, 40)


def test_two_runs_at_once_pay_once(clinic, server):
    take_in(clinic, *notes(10))
    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(lambda _: run(clinic).done, range(2))) == 10
    assert len(texts_read(server)) == len(stored(clinic, TRIPLES)) == 10


def test_progress_reaches_the_total(clinic, server):
    steps = []
    run(clinic, *notes(2), on_progress=lambda *step: steps.append(step))
    assert steps == [(0, 2), (1, 2), (2, 2)]


def test_context_is_the_last_turns_of_the_same_thread_and_is_bounded(clinic, server):
    clinic.configure(server.config("context_turns = 2"))
    turns = {5: "asked", 1: "too early", 4: "word " * 900 + "end", 3: "third", 6: "later"}
    strangers = [{"thread": "other"}, {"source": "other"}, {"namespace": "other"}, {"thread": None}]
    run(
        clinic,
        *({"content": text, "thread": "t", "occurred_at": f"2024-01-0{day}"} for day, text in turns.items()),
        *({"content": "apart", "thread": "t", "occurred_at": "2024-01-04T12:00", **other} for other in strangers),
    )
    questions = [asked(request) for request in server.requests if is_reading(request)]
    [(third, fourth)] = [question["earlier"] for question in questions if question["text"] == "asked"]
    assert third["text"] == "third"
    assert (set(fourth["text"].split()), len(fourth["text"]) <= 1000) == ({"word", "end"}, True)
    assert not any("earlier" in question for question in questions if question["text"] == "apart")


def test_a_new_model_reads_again_only_on_request_and_ids_are_stable(clinic, server):
    run(clinic, *notes(2), *notes(1, source="ehr"))
    before = stored(clinic, TRIPLES)
    clinic.configure(server.config(model="newer"))
    assert run(clinic).calls == 0
    assert [run(clinic, redo=Redo("outdated", source)).done for source in ("ehr", None, None)] == [1, 2, 0]
    assert (stored(clinic, TRIPLES), stored(clinic, "SELECT DISTINCT model FROM triples")) == (before, [("newer",)])


def test_old_triples_stay_until_new_ones_replace_them(clinic, server):
    run(clinic, *notes(1))
    server.handler = lambda _: completion("")
    assert run(clinic, redo=Redo("all")).failed == 1
    assert (statuses(clinic), stored(clinic, "SELECT predicate FROM triples")) == ({"n0": "done"}, [("lives_in",)])
    server.handler = proposing(*[proposal("Person0", "likes", "Town0", "lives in Town0")] * 2)
    run(clinic, redo=Redo("all"))
    assert stored(clinic, "SELECT predicate FROM triples") == [("likes",)]


def test_the_extract_command_estimates_then_extracts_and_publishes(clinic, server):
    take_in(clinic, *notes(2))
    assert json.loads(clinic.cli("extract", "--estimate", "--json").stdout)["episodes"] == 2
    assert not server.requests
    result = clinic.cli("extract")
    assert (result.exit_code, "2 triples from 2 episodes" in result.stdout) == (0, True)
    assert clinic.sql("SELECT count(*) FROM facts") == [(2,)]
    result = clinic.cli("extract", "--redo", "all", "--source", "defualt")
    assert (result.exit_code, "Did you mean 'default'" in result.stderr) == (2, True)
