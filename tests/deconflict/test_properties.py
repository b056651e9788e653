import random
from collections import Counter, defaultdict
from itertools import chain

import pytest

from citegraph import deconflict
from citegraph.pipeline.shards import refresh
from citegraph.pipeline.stages import DECONFLICT
from tests import naive_time
from tests.deconflict.histories import CONFIG, NOW, PREDICATES, SOURCES, build_with_reviews, day, histories, published
from tests.support import Clinic, episode, triple


def new_clinic(folder):
    clinic = Clinic(folder, CONFIG)
    clinic.travel_to(NOW.isoformat())
    return clinic


def facts_by_namespace(clinic):
    found = defaultdict(Counter)
    for *columns, _, citations in published(clinic):
        support = frozenset(id for role, id, *_ in citations if role == "supports")
        found[columns[0]][naive_time.Fact(*columns, support)] += 1
    return found


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    clinic, cases = new_clinic(tmp_path_factory.mktemp("random")), histories(1, 2000, reviews=True)
    build_with_reviews(clinic, *chain(*cases.values()))
    return clinic, cases


def test_the_sql_agrees_with_the_naive_model(built):
    clinic, cases = built
    found = facts_by_namespace(clinic)
    for namespace, episodes in cases.items():
        expected = naive_time.facts(episodes, predicates=PREDICATES, sources=SOURCES, now=NOW)
        assert found[namespace] == Counter(expected), episodes
    assert {fact.status for facts in found.values() for fact in facts} == {"upcoming", "current", "disputed", "ended"}


def test_every_ending_and_dispute_is_cited_with_a_reason(built):
    clinic, _ = built
    for *fact, status, _, invalid_at, _, citations in published(clinic):
        explained = {role for role, _, _, reason in citations if reason}
        assert ("ends" in explained) == (invalid_at is not None), fact
        assert status != "disputed" or "disputes" in explained, fact


@pytest.mark.parametrize("moment", [day(9.5), day(10), day(30)])
def test_by_the_clock_a_fact_has_the_status_that_a_later_build_would_give_it(built, moment):
    """Only an undated triple's place depends on the date of the build, so those histories are left out."""
    clinic, cases = built
    found = defaultdict(Counter)
    query = "SELECT namespace, predicate, object, negated, valid_at, status FROM statuses_at(?)"
    for namespace, *fact in clinic.sql(query, moment):
        found[namespace][tuple(fact)] += 1
    for namespace, episodes in cases.items():
        if all(each["occurred_at"] for each in episodes):
            later = naive_time.facts(episodes, predicates=PREDICATES, sources=SOURCES, now=moment)
            assert found[namespace] == Counter((f.predicate, f.object, f.negated, f.valid_at, f.status) for f in later)


def test_order_and_batching_of_arrival_never_change_the_graph(tmp_path):
    episodes = list(chain(*histories(2, 150).values()))
    at_once, piecemeal = new_clinic(tmp_path / "a"), new_clinic(tmp_path / "b")
    at_once.build(*episodes)
    random.Random(2).shuffle(episodes)
    for batch in (episodes[:350], episodes[300:]):
        piecemeal.build(*batch)
    assert published(piecemeal) == published(at_once)


def test_the_short_cut_for_crowds_changes_no_result(built, monkeypatch):
    clinic, _ = built
    monkeypatch.setattr(deconflict, "CROWD", 0)
    with clinic.store.session(rehearsal=True) as session:
        refresh(session, DECONFLICT)
        deconflict.deconflict(session)
        assert session.value("SELECT bool_and(is_crowded) FROM contested")
        for table in ("facts", "citations", "disputes"):
            pair_by_pair = session.db.execute(f"FROM derived.{table} ORDER BY ALL").fetchall()
            assert session.db.execute(f"FROM temp.{table} ORDER BY ALL").fetchall() == pair_by_pair


def test_a_long_history_is_not_compared_pair_by_pair(clinic):
    count, days = 500, [day(n - 600).isoformat() for n in range(502)]
    moves = [episode(f"m{n}", days[n], triple("Wren", "lives_in", ["Ayr", "Bude"][n % 2])) for n in range(count)]
    refills = [
        episode(f"r{n}", days[n], triple("Wren", "takes", "insulin", invalid_at=days[n + 2])) for n in range(count)
    ]
    clinic.build(*moves, *refills)
    assert clinic.sql("SELECT predicate, count(*) FROM facts GROUP BY 1 ORDER BY 1") == [
        ("lives_in", count),
        ("takes", 1),
    ]
    with clinic.store.session(rehearsal=True) as session:
        refresh(session, DECONFLICT)
        deconflict.deconflict(session)
        assert session.value("SELECT count(*) FROM conflicts") < 10 * count


def test_many_likes_and_dislikes_are_not_compared_pair_by_pair(clinic):
    count, feelings = 400, ["likes", "dislikes"]
    clinic.build(
        *(episode(f"e{n}", day(n - 600).isoformat(), triple("Wren", feelings[n % 2], "tea")) for n in range(count))
    )
    assert clinic.sql("SELECT count(*), count(*) FILTER (status = 'ended') FROM facts") == [(count, count - 1)]
    with clinic.store.session(rehearsal=True) as session:
        refresh(session, DECONFLICT)
        deconflict.deconflict(session)
        assert session.value("SELECT count(*) FROM conflicts") < 10 * count
