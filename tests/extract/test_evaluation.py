import json

import pytest

from citegraph.extract.scoring import Sample, Triple, score_loosely
from tests.model_server import error

EPISODES = [
    {"id": "a", "content": "Tove lives in Graz. Tove works at Brandt. Tove takes notes.", "occurred_at": "2001-01-01"},
    {"id": "b", "content": "Piet is a Linz man."},
    {"id": "unlabelled", "content": "Ilse lives in Bern."},
]


def evaluate(clinic, *labels):
    return clinic.cli("eval", clinic.write(*EPISODES), clinic.write(*labels), "--json")


def label(subject, predicate, object):
    return {"subject": subject, "predicate": predicate, "object": object}


def test_labels_as_objects_are_scored_over_their_own_predicates(clinic, server):
    clinic.configure(server.config("[sources.default]\nretain_days = 1"))
    first = {"episode": "a", "triples": [label("Tove Lind", "lives_in", "graz"), label("Tove", "takes", "insulin")]}
    result = evaluate(clinic, first, {"episode": "b", "triples": [label("Piet", "lives_in", "Linz")]})
    scores = json.loads(result.stdout)
    assert (result.exit_code, scores["episodes"], scores["precision"], scores["recall"]) == (0, 2, 1 / 2, 1 / 3)
    assert scores["mistakes"][0]["wrong"][0]["object"] == "notes"
    assert [path.name for path in clinic.data.iterdir()] == ["citegraph.toml"]


def test_labels_as_lists_get_both_text2kg_metrics(clinic, server):
    first = {"episode": "a", "triples": [["Tove", "livesIn", "Graz"], ["Tove", "worksAt", '"Brandt"']]}
    scores = json.loads(evaluate(clinic, first, {"episode": "b", "triples": [["Piet", "livesIn", "Linz"]]}).stdout)
    assert (scores["precision"], scores["recall"], scores["text2kg_f1"]) == (2 / 3, 2 / 3, 1 / 4)


def test_a_stopped_run_is_not_passed_off_as_a_score(clinic, server):
    server.handler = lambda _: error(401)
    result = evaluate(clinic, {"episode": "a", "triples": [label("Tove", "lives_in", "Graz")]})
    assert (result.exit_code, "Extraction stopped" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ({"episode": "z", "triples": [["a", "b", "c"]]}, "'z' must fit one episode"),
        ({"episode": "a", "triples": [["a", "b"]]}, "line 1: each triple must be"),
        ({"triples": []}, "line 1: episode"),
        ({"episode": "a", "triples": []}, "must hold triples"),
    ],
)
def test_bad_labels_are_refused_before_any_call(clinic, server, bad, words):
    result = evaluate(clinic, bad)
    assert (result.exit_code, words in result.stderr, server.requests) == (2, True, [])


@pytest.mark.parametrize(
    ("found", "recall"),
    [
        (Triple("Tove's", "owns", "her red canoe"), 1),
        (Triple("Tove", "owns", "canoe"), 1),
        (Triple("Tove", "owns", "red bicycle"), 0),
        (Triple("Tove", "owns", "red canoe from a lake in Upper Austria"), 0),
        (Triple("Tove", "owns", "red canoe", negated=True), 0),
    ],
)
def test_names_need_only_be_alike(found, recall):
    score, _ = score_loosely([Sample("a", "default", [Triple("Tove", "owns", "the red canoe")], [found])])
    assert score.recall == recall
