import json
import subprocess
import sys

import pytest

from citegraph import runner
from citegraph.ingest import IngestOptions
from citegraph.pipeline.judge import JudgeReport, judge
from citegraph.resources import Work
from citegraph.review.decisions import split
from tests.extract.oracle import notes, oracle
from tests.model_server import ModelServer, completion, error
from tests.resolve.notes import Resolved, add, doubts, grouping, note, numbered
from tests.support import episode, triple

ON = "[resolution]\njudge = true\n"
MISSPELT = (note("Ida Pemberton"), note("Ida Pembreton"))


def always(answer):
    return lambda request: {"rulings": [{"number": q["number"], "answer": answer} for q in json.loads(request.text)]}


@pytest.fixture
def server(clinic):
    with ModelServer(always("yes")) as server:
        clinic.configure(server.config("max_retries = 0") + ON)
        yield server


def judged(clinic):
    report = judge(clinic.store)
    clinic.publish()
    return report


def stored(clinic, table):
    with clinic.store.session() as session:
        return session.manifest.rows(table)


def test_it_is_off_with_the_local_extractor_and_imports_no_client(clinic):
    clinic.configure(ON)
    program = (
        "import sys; from citegraph.pipeline.judge import judge; from citegraph.store import Store;"
        "assert not any(judge(Store(sys.argv[1])).counts().values()) and 'openai' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program, clinic.data]).returncode == 0


def test_it_is_off_by_default(clinic, server):
    clinic.configure(server.config())
    assert (judge(clinic.store), server.requests) == (JudgeReport(), [])


def test_a_verdict_is_paid_for_once(clinic, server):
    outcomes = {"yes": ("ab", ""), "no": ("a b", ""), "unsure": ("a b", "a?b")}
    server.handler = lambda request: always(next(each for each in outcomes if f"ward {each}" in request.text))(request)
    add(clinic, *(e for n in outcomes for e in numbered(*MISSPELT, namespace=n, content=f"Ida, of ward {n}.")))
    assert judge(clinic.store).pairs_judged == 3
    resolved = Resolved(clinic)
    assert {each: (grouping(resolved, each), doubts(resolved, each)) for each in outcomes} == outcomes
    assert (judge(clinic.store).calls, len(server.requests)) == (0, 3)


def test_a_verdict_goes_with_any_episode_that_its_call_saw(clinic, server):
    clinic.build(*numbered(*MISSPELT, note("Ned Quillon"), note("Ned Quillom")))
    assert (judged(clinic).calls, grouping(clinic)) == (1, "ab cd")
    clinic.erase(episodes=["d"])
    assert (grouping(clinic), stored(clinic, "identity_verdicts"), len(server.requests)) == ("a b c", 0, 1)


def test_nothing_is_stored_of_a_call_during_which_an_episode_was_erased(clinic, server):
    def erase_then_answer(request):
        clinic.erase(episodes=["b"])
        return always("yes")(request)

    server.handler = erase_then_answer
    clinic.build(*numbered(*MISSPELT))
    assert (judge(clinic.store).unanswered, stored(clinic, "identity_verdicts")) == (1, 0)


def test_calls_are_bounded_and_keep_to_one_namespace(clinic, server):
    clinic.configure(server.config() + ON + "most_judged = 2\n")
    add(clinic, *(e for n in "xyz" for e in numbered(*MISSPELT, namespace=n, content=f"Ida, of ward {n}.")))
    assert [judge(clinic.store).pairs_judged for _ in range(2)] == [2, 1]
    assert [sum(f"ward {n}" in request.text for n in "xyz") for request in server.requests] == [1, 1, 1]


def test_it_never_overrides_an_identifier_or_a_split_or_joins_through_a_chain(clinic, server):
    namesakes = note("Al Roy", mrn="1"), note("Al Roy", mrn="2"), note("Al Roy")
    mailboxes = note("Kit Lowe", email="k@x.org"), note("Kit Lowe", email="l@x.org")
    clinic.build(*numbered(*MISSPELT, *namesakes, *mailboxes, note("J. Hale"), note("Jo Hale"), note("Jun Hale")))
    split(clinic.store, "Ida Pemberton", "Ida Pembreton")
    assert judge(clinic.store).pairs_judged == 4
    assert grouping(Resolved(clinic)) == "a b c d e f g h i j"


def test_a_failure_leaves_the_pair_apart_and_to_be_asked_again(clinic, server):
    add(clinic, *numbered(*MISSPELT))
    server.handler = lambda request: error(429)
    assert "429" in judge(clinic.store).stopped
    for reply in ("not JSON", {"rulings": [{"number": 7, "answer": "yes"}]}):
        server.handler = lambda request, reply=reply: reply
        assert judge(clinic.store).unanswered == 1
    clinic.configure(server.config("budget_tokens = 10") + ON)
    assert "budget_tokens" in judge(clinic.store).stopped
    assert (len(server.requests), stored(clinic, "identity_verdicts")) == (3, 0)


def test_a_contradiction_ends_every_triple_of_the_earlier_claim(clinic, server):
    rents = triple("Ida Roy", "rents", "the loft")
    clinic.build(
        episode("a", "2025-01-01", rents, triple("Ida Roy", "allergic_to", "latex")),
        episode("b", "2025-02-01", rents, triple("Ida Roy", "tolerates", "latex")),
        episode("c", "2025-06-01", triple("Ida Roy", "vacated", "the loft")),
    )
    status = "SELECT predicate, status FROM facts WHERE predicate IN ('rents', 'allergic_to') ORDER BY 1"
    assert judged(clinic).conflicts_judged == 1
    assert clinic.sql(status) == [("allergic_to", "current"), ("rents", "ended")]

    clinic.build(episode("d", "2025-03-01", rents))
    assert judged(clinic).calls == 0
    assert clinic.sql(status)[1:] == [("rents", "ended")]

    clinic.erase(episodes=["c"])
    assert (stored(clinic, "conflict_verdicts"), clinic.sql(status)[1:]) == (0, [("rents", "ended")])


def test_a_batch_that_the_server_refuses_holds_up_no_other(clinic, server):
    add(clinic, *(e for n in "xy" for e in numbered(*MISSPELT, namespace=n, content=f"Ida, of ward {n}.")))
    server.handler = lambda request: error(403) if "ward x" in request.text else always("yes")(request)
    report = judge(clinic.store)
    assert (report.pairs_judged, report.unanswered, report.stopped) == (1, 1, None)


@pytest.mark.parametrize("steps", ["", '[dagster]\nexecutor = "multiprocess"\nextraction_steps = 2\n'])
def test_extraction_and_the_judge_spend_one_budget_in_a_build(clinic, server, steps):
    def model(request):
        reply = always("yes")(request) if request.schema_name == "Rulings" else oracle(request)
        return completion(reply, usage={"prompt_tokens": 2_000, "completion_tokens": 500})

    server.handler = model
    clinic.configure(server.config("budget_tokens = 15_000") + ON + steps)
    pairs = [e for n in range(8) for e in numbered(*MISSPELT, namespace=f"ward{n}")]
    runner.build(clinic.data, Work(IngestOptions([clinic.write(*pairs, *notes(2))])))
    spent = dict(clinic.sql("SELECT purpose, sum(input_tokens + output_tokens) FROM model_usage GROUP BY ALL"))
    assert (spent.keys(), 12_500 <= sum(spent.values()) <= 15_000) == ({"extraction", "judge"}, True)
    assert judge(clinic.store).calls >= 5  # The next has a budget of its own.
