import json
import random
from datetime import UTC, date, datetime
from itertools import chain

import pytest

from citegraph import CitegraphError
from citegraph.query.filters import as_known_time
from citegraph.store.snapshot import read_snapshot
from tests.deconflict.histories import CONFIG, day, histories
from tests.project.test_tags import lend_context
from tests.support import Clinic, episode, triple

POLICY = '[policies.consent]\npredicate = "consented_to"\nrequire = "all"\n'
CONSENT = triple("Wren", "consented_to", "surgery")
GRAPH = """SELECT facts.* EXCLUDE (fact_id), role, id, quote, reason
    FROM facts JOIN citations USING (fact_id) JOIN episodes USING (episode_id) ORDER BY ALL"""


def build_on(clinic, time, *episodes):
    clinic.travel_to(time)
    clinic.build(*episodes)


def files(clinic):
    return {path: path.stat().st_mtime_ns for path in [clinic.data, *clinic.data.rglob("*")]}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("known"), POLICY)
    build_on(clinic, "2024-03-01T15:00", episode("form", "2024-01-10", CONSENT))
    build_on(
        clinic,
        "2024-04-01T15:00",
        episode("draft", "2024-01-05", CONSENT),
        episode("call", "2024-02-01", {**CONSENT, "negated": True}, triple("Ivo", "likes", "tea")),
    )
    return clinic


def test_it_is_the_graph_that_was_published_then_whatever_was_added_or_revised_since(tmp_path):
    clinic, rng, published = Clinic(tmp_path, CONFIG), random.Random(4), {}
    for seed, number in enumerate((4.5, 10.5)):
        episodes = list(chain(*histories(seed, 60).values()))  # The ids recur, so many are revisions.
        build_on(clinic, day(number).isoformat(), *rng.sample(episodes, 100))
        published[clinic.now()] = clinic.graph.sql(GRAPH)
    (then, first), (_, second) = published.items()
    assert clinic.graph.known_at(then).sql(GRAPH) == first != second


def test_the_two_clocks_are_independent(built):
    then = built.graph.known_at("2024-03-01")
    assert [then.check("consent", "Wren", at=at).outcome for at in (None, "2024-01-07")] == ["holds", "fails"]
    now = built.graph
    assert [now.check("consent", "Wren", at=at).outcome for at in ("2024-03-01", "2024-01-07")] == ["fails", "holds"]
    assert [hit.object for hit in then.search("surgery")] == ["surgery"]
    assert then.search("tea", "episodes") == []
    with pytest.raises(CitegraphError, match=r"As known at 2024-03-01 .* goes by 'Ivo'"):
        then.facts("Ivo")


def test_the_commands_take_it_while_a_build_holds_the_lock_and_write_nothing(built):
    (fact,) = built.graph.facts(status=["ended"])  # Its id is that of the draft, which came late.
    with built.store.session(rehearsal=True):
        before = files(built)
        why, history = (
            json.loads(built.cli(*command, "--known-at", "2024-03-15", "--json").output)
            for command in (["why", fact.fact_id], ["history", "Wren"])
        )
        assert built.cli("check", "consent", "--subject", "Wren", "--known-at", "2024-03-15").exit_code == 0
        assert files(built) == before
    assert (why["status"], [citation["id"] for citation in why["citations"]]) == ("current", ["form"])
    assert [answer["outcome"] for answer in why.pop("policies")] == ["holds"]
    assert [{**fact, "weights": [], "rivals": []} for fact in history["facts"]] == [why]


def test_an_erasure_reaches_a_view_that_is_open_and_revives_nothing_in_it(clinic):
    clinic.configure(POLICY)
    build_on(clinic, "2024-03-01", episode("form", "2024-01-10", CONSENT))
    build_on(clinic, "2024-04-01", episode("call", "2024-02-01", {**CONSENT, "negated": True}))
    then = clinic.graph.known_at("2024-04-15")
    assert len(then.facts()) == 2
    clinic.travel_to("2024-05-01")
    clinic.erase(episodes=["call"])
    assert then.sql("SELECT id FROM episodes") == [{"id": "form"}]
    assert then.check("consent", "Wren").outcome == "fails"


def test_what_needed_a_later_episode_was_not_yet_known(clinic):
    build_on(clinic, "2024-03-01", episode("turn", "2024-01-02", CONSENT))
    build_on(clinic, "2024-04-01", episode("intro", "2024-01-01", content="This is Wren."))
    lend_context(clinic, {"turn": "intro"})
    then = clinic.graph.known_at("2024-03-15")
    assert (then.facts(), then.sql("SELECT extraction FROM episodes")) == ([], [{"extraction": "pending"}])


def test_a_read_starts_again_if_a_writer_removes_its_files(clinic):
    clinic.build(episode("a", "2024-01-01", CONSENT), episode("b", "2024-01-02", CONSENT))
    erasures = ["a"]

    def read(snapshot):
        if erasures:
            clinic.erase(episodes=[erasures.pop()])
        return snapshot.column("SELECT id FROM episodes")

    assert read_snapshot(clinic.store.folder, clinic.store.config, clinic.now(), read) == ["b"]


@pytest.mark.parametrize(
    ("given", "last"),
    [
        ("2024-02-28", (2024, 2, 28, 23, 59, 59, 999_999)),
        (date(2024, 2, 28), (2024, 2, 28, 23, 59, 59, 999_999)),
        ("28 Feb 2024", (2024, 2, 28, 23, 59, 59, 999_999)),
        ("2024-02", (2024, 2, 29, 23, 59, 59, 999_999)),
        ("2024", (2024, 12, 31, 23, 59, 59, 999_999)),
        ("2024-02-28T00:00", (2024, 2, 28)),
        ("9999-12-31", (9999, 12, 31)),
    ],
)
def test_a_date_alone_includes_its_whole_day(given, last):
    assert as_known_time(given) == datetime(*last, tzinfo=UTC)
