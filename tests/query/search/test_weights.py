import pytest

from citegraph import CitegraphError
from citegraph.erase.scan import find_text
from tests.support import episode, triple


def likes(id, day, thing, **more):
    return episode(id, day, triple("Ida Roe", "likes", thing), **more)


def ranked(graph):
    return [hit.object for hit in graph.search("Ida", routes=["bm25"])]


def test_independent_support_and_recency_raise_a_fact_whenever_it_is_built(clinic):
    clinic.build(
        likes("a", "2015-01-01", "apples"),
        likes("b1", "2015-01-01", "beans", source="chart"),
        likes("b2", "2015-01-01", "beans", source="chat", content="She is fond of a bean stew."),
        likes("c", "2024-01-01", "cress"),
    )
    hits = clinic.graph.search("Ida", routes=["bm25"])
    assert [hit.object for hit in hits] == ["cress", "beans", "apples"]
    support, recency = clinic.graph.why(hits[1].fact_id).weights
    assert (support.change, support.cause, len(support.episode_ids)) == (0.05, "2 independent sources", 2)
    assert recency.cause == "last supported 3,287 days before the namespace's latest episode"
    assert hits[1].weight == pytest.approx(1 + support.change + recency.change)

    weights = clinic.sql("FROM fact_weights")
    clinic.travel_to("2060-01-01")
    clinic.build(episode("elsewhere", "2059-01-01", content="Nothing.", namespace="other"))
    assert clinic.sql("FROM fact_weights") == weights


def test_feedback_acts_at_once_counts_once_a_giver_and_has_a_bound(clinic):
    clinic.build(likes("a", "2024-01-01", "apples"), likes("b", "2024-01-01", "beans"))
    graph = clinic.graph
    beans = graph.search("beans")[0].fact_id
    assert ranked(graph) == ranked(graph) == ["apples", "beans"]
    graph.feedback(beans, True, by="ana")
    assert ranked(graph) == ["beans", "apples"]
    for by, useful in [("ana", True), ("ana", False), *((name, False) for name in "bcde")]:
        weights = graph.feedback(beans, useful, by=by)
    assert [each.change for each in weights[2:]] == [0.15, 0, -0.3, -0.15, -0.15, -0.15, 0]
    assert graph.search("beans")[0].weight == pytest.approx(1 + sum(each.change for each in weights))


def test_feedback_follows_its_fact_and_goes_with_an_episode_that_it_saw(clinic):
    clinic.build(likes("later", "2024-01-01", "beans"))
    graph = clinic.graph
    first_id = graph.search("beans")[0].fact_id
    graph.feedback(first_id, True, by="Marrowgate")
    clinic.build(likes("earlier", "2023-01-01", "beans", content="Beans, always."))
    fact_id = graph.search("beans")[0].fact_id
    assert fact_id != first_id
    assert graph.why(fact_id).weights[-1].by == "Marrowgate"
    clinic.erase(episodes=["later"])
    assert graph.search("beans")[0].weight == pytest.approx(1.1)
    assert not find_text(clinic.store.folder, "Marrowgate")


def test_feedback_on_what_has_just_left_the_store_is_refused(clinic):
    clinic.build(likes("a", "2024-01-01", "apples"))
    fact_id = clinic.graph.search("apples")[0].fact_id
    with clinic.store.session() as session:
        session.delete("stored_episodes", "id = 'a'")
    with pytest.raises(CitegraphError, match="just been erased"):
        clinic.graph.feedback(fact_id, True)


@pytest.mark.parametrize(("useful", "by"), [("no", "ana"), (True, " "), (True, "a\x1b[2J"), (True, "a" * 201)])
def test_bad_feedback_is_refused(town, useful, by):
    with pytest.raises(CitegraphError):
        town.graph.feedback(town.graph.search("pollen")[0].fact_id, useful, by=by)
    assert town.sql("FROM feedback") == []
