"""Erasure, expiry and revision, before, during and after a call."""

import pytest

from citegraph.erase.requests import Request, file_request
from citegraph.erase.scan import find_text
from citegraph.erase.serve import serve
from tests.extract.oracle import (
    is_reading,
    notes,
    oracle,
    proposal,
    proposing,
    run,
    statuses,
    stored,
    take_in,
    texts_read,
)
from tests.model_server import error

NAMING = {"id": "naming", "thread": "t", "content": "Wrenna lives in Graz."}
NEEDING = {"id": "needing", "thread": "t", "content": "She takes insulin."}


def erase_naming(clinic):
    """Without publishing, which is slow and adds nothing where there is no graph."""
    file_request(clinic.store.folder, Request.of(episodes=["naming"]))
    serve(clinic.store)


def interrupting(server, when, action, response=None):
    """Acts while the first request that `when` picks is in flight. Returns the requests that came after."""
    later, acted = [], []

    def handler(request):
        if acted:
            later.append(request.text)
        elif when(request):
            acted.append(action())
            return response or oracle(request)
        return oracle(request)

    server.handler = handler
    return later


def test_erasing_a_context_episode_leaves_nothing_of_it(clinic, server):
    run(clinic, NAMING)
    server.handler = proposing(
        proposal("Wrenna", "takes", "insulin", "She takes insulin"), proposal("Wrenna", "takes", "tea", "Wrenna sips")
    )
    clinic.build(NEEDING)
    assert clinic.sql("SELECT id FROM citations JOIN episodes USING (episode_id) WHERE role = 'context'") == [
        ("naming",)
    ]
    clinic.erase(episodes=["naming"])
    assert not find_text(clinic.store.folder, "Wrenna")
    assert statuses(clinic) == {"needing": "pending"}
    server.handler = oracle
    assert (run(clinic).done, stored(clinic, "FROM triples")) == (1, [])


@pytest.mark.parametrize(
    ("when", "response"),
    [
        (lambda request: "Wrenna" in request.text, None),
        (lambda request: "Wrenna" in request.text, error(429)),
        (lambda request: "insulin" in request.text, None),
        (lambda request: not is_reading(request), None),
        (lambda request: "Person0" in request.text, None),
    ],
    ids=["its own call", "before a retry", "a call that it is context to", "verification", "while it waits"],
)
def test_an_episode_erased_during_a_run_is_neither_sent_nor_stored_again(clinic, server, when, response):
    clinic.configure(server.config("concurrency = 1"))
    later = interrupting(server, when, lambda: erase_naming(clinic), response)
    report = run(clinic, *notes(1), NAMING, NEEDING)
    assert "Wrenna" not in str(later)
    assert not find_text(clinic.store.folder, "Wrenna")
    assert (statuses(clinic), report.stopped) == ({"n0": "done", "needing": "done"}, None)


def test_a_draft_goes_with_the_context_that_it_saw(clinic, server):
    server.handler = lambda request: oracle(request) if is_reading(request) else error(401)
    run(clinic, NAMING, NEEDING)
    assert len(stored(clinic, "FROM drafts")) == 2
    erase_naming(clinic)
    assert not find_text(clinic.store.folder, "Wrenna")


@pytest.mark.parametrize("during_the_run", [False, True])
def test_an_expired_episode_is_not_sent(clinic, server, during_the_run):
    clinic.configure(server.config("[sources.default]\nretain_days = 10"))
    clinic.travel_to("2030-01-09")
    days = {"2030-01-08": notes(1)[0], "2030-01-01": NAMING, "2030-01-07": NEEDING}
    take_in(clinic, *({**record, "occurred_at": day} for day, record in days.items()))
    if during_the_run:
        interrupting(server, lambda _: True, lambda: clinic.travel_to("2030-01-12"))
    else:
        clinic.travel_to("2030-01-12")
    assert run(clinic).done == 2
    assert "Wrenna" not in str(server.requests)


def test_what_needed_a_revised_turn_is_read_again(clinic, server):
    run(clinic, {**NAMING, "occurred_at": "2024-01-01"}, {**NEEDING, "occurred_at": "2024-01-02"})
    run(clinic, {**NAMING, "occurred_at": "2024-01-01", "content": "Ilse lives in Graz."})
    assert stored(clinic, "SELECT subject FROM triples WHERE predicate = 'takes'") == [("Ilse",)]
    assert texts_read(server).count(NEEDING["content"]) == 2
