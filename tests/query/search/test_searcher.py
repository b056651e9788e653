from concurrent.futures import ThreadPoolExecutor

import pytest

from citegraph import CitegraphError
from citegraph.core.dates import parse_time
from citegraph.query.search import KINDS
from tests.support import Clinic, episode, triple


def texts(hits):
    return [hit.text for hit in hits]


def ids(hits):
    return [hit.id for hit in hits]


def test_a_fact_comes_with_its_citations_tags_status_and_routes(town):
    hit = town.graph.search("pollen")[0]
    assert (hit.statement, hit.status, hit.hops) == ("Nia Varga is allergic to pollen", "current", 1)
    assert [citation.id for citation in hit.citations] == ["chart", "chat"]
    assert ("verified", "true", 1, 2) in [tuple(vars(tag).values()) for tag in hit.tags]
    assert set(hit.found_by) == {"bm25", "graph", "surroundings"}
    assert hit.score == pytest.approx(sum(hit.found_by.values()) * hit.weight, abs=1e-3)


def test_a_fact_is_found_by_the_words_of_its_source(town):
    assert texts(town.graph.search("sneezing")) == ["Nia Varga is allergic to pollen"]
    assert town.graph.search("sneezing", routes=["bm25"]) == []


def test_an_entity_is_found_by_name_and_cites_its_latest_mentions(town):
    hit = town.graph.search("teo", "entities")[0]
    assert (hit.name, hit.aliases) == ("Teo Varga", ["Teo Varga"])
    assert [(each.id, each.quote) for each in hit.citations] == [("job", "Teo Varga"), ("family", "Teo Varga")]


def test_an_episode_says_when_what_it_states_has_ended(town):
    hit = town.graph.search("Ghent", "episodes")[0]
    assert (hit.id, hit.status) == ("old-home", "ended")
    assert [fact.statement for fact in hit.facts] == ["Nia Varga lives in Ghent"]


def test_by_default_only_facts_that_hold_are_found(town):
    hits = town.graph.search("Ghent olives cashews", limit=100)
    assert {(hit.status, hit.negated) for hit in hits} == {("current", False), ("disputed", False)}
    assert texts(town.graph.search("Ghent", status=["ended"])) == ["Nia Varga lives in Ghent"]
    assert town.graph.search("olives", status=["current"])[0].negated


def test_at_gives_what_held_then(town):
    graph = town.graph
    for _ in range(3):
        assert texts(graph.search("Nia", predicate="lives in")) == ["Nia Varga lives in Porto"]
    (hit,) = graph.search("Nia", predicate="lives in", at="2021-01-01")
    assert (hit.object, hit.status) == ("Ghent", "current")
    assert ids(graph.search("Nia", "episodes", at="2020-06-01")) == ["old-home"]


def test_a_period_keeps_what_was_said_in_it(town):
    period = {"since": "2022-01-01", "until": "2022-06-01"}
    assert texts(town.graph.search("Varga", **period)) == ["Nia Varga is allergic to pollen"]
    assert ids(town.graph.search("Varga", "episodes", **period)) == ["chat"]
    assert texts(town.graph.search("Varga", "entities", routes="bm25", **period)) == ["Nia Varga"]


@pytest.mark.parametrize("over", ["facts", "entities"])
@pytest.mark.parametrize(
    ("tags", "require", "found"),
    [
        ({"kind": "chart", "verified": True}, "any", False),
        ({"verified": True}, "any", True),
        ({"verified": True}, "all", False),
    ],
)
def test_tags_must_hold_within_one_parent(town, over, tags, require, found):
    assert bool(town.graph.search("pollen", over, routes=["bm25"], tags=tags, require=require)) is found


def test_filters_apply_before_the_limit(town):
    assert ids(town.graph.search("Nia pollen", "episodes", limit=1, predicate="sibling_of")) == ["family"]
    assert ids(town.graph.search("Nia pollen", "episodes", limit=1, tags={"kind": "chat", "verified": False})) == [
        "family"
    ]


def test_a_walk_goes_breadth_first_and_filters_every_hop(town):
    reached = [(hit.subject, hit.object, hit.hops) for hit in town.graph.neighbours("Nia Varga", hops=3)]
    assert [hops for *_, hops in reached] == [1, 1, 1, 2, 3]
    assert reached[3:] == [("Teo Varga", "Brightmill", 2), ("Uma Pike", "Brightmill", 3)]
    # The only way to the verified jobs is through an unverified fact.
    verified = town.graph.neighbours("Nia Varga", hops=3, tags={"verified": True})
    assert {hit.object for hit in verified} == {"pollen", "Porto"}


def test_a_walk_starts_from_an_entity_whose_other_sources_lack_the_tags(town):
    hits = town.graph.search("Nia", routes=["graph"], tags={"verified": True}, require="all")
    assert texts(hits) == ["Nia Varga lives in Porto"]


def test_a_question_reaches_a_fact_two_hops_away(town):
    assert "Teo Varga works at Brightmill" in texts(town.graph.search("Where does Nia's sibling work?", limit=2))


@pytest.mark.parametrize("over", KINDS)
def test_around_keeps_only_what_is_near(town, over):
    found = texts(town.graph.search("Uma Pike Brightmill", over, around="Nia Varga"))
    assert any("Brightmill" in text for text in found)
    assert not any("Uma" in text for text in found)


@pytest.mark.parametrize(
    "query", ["", "  ", "?!…", "'; --", "\x00", "\udcff", "zzzz", "zzzz " * 1_000_000], ids=range(8)
)
def test_a_query_with_no_known_word_finds_nothing(town, query):
    graph = town.graph
    assert [graph.search(query, over) for over in KINDS] == [[], [], []]


def test_an_enormous_query_is_read_from_its_start(town):
    query = "pollen " + " ".join(f"w{number}" for number in range(500_000))
    assert town.graph.search(query)[0].object == "pollen"


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"over": "fact"}, "Did you mean 'facts'"),
        ({"routes": ["bm"]}, "Unknown route"),
        ({"routes": ["vector"]}, "no vectors"),
        ({"limit": 0}, "limit must be"),
        ({"hops": 99}, "hops must be"),
        ({"namespace": "defualt"}, "Did you mean 'default'"),
        ({"predicate": "alergic_to"}, "allergic_to"),
        ({"around": "Nia Vargo"}, "Nia Varga"),
        ({"tag": {"kind": "chat"}}, "Did you mean 'tags'"),
        ({"since": "soon"}, "not a date"),
    ],
)
def test_a_mistake_is_an_error_and_not_an_empty_answer(town, choices, cause):
    with pytest.raises(CitegraphError, match=cause):
        town.graph.search("Nia", **choices)


@pytest.mark.parametrize("over", KINDS)
def test_hits_from_memory_equal_those_from_the_file_in_any_thread(town, over):
    expected, graph = town.graph.search("Varga", over), town.graph
    with ThreadPoolExecutor(4) as pool:
        for hits in pool.map(lambda _: graph.search("Varga", over), range(12)):
            assert hits == expected
            hits[0].citations.clear()


def test_status_goes_by_the_clock_between_builds(clinic, monkeypatch):
    clinic.build(episode("rx", "2020-01-01", triple("Ida Roe", "takes", "zinc", invalid_at="2090-01-01")))
    graph = clinic.graph
    assert all(graph.search("zinc") for _ in range(3))
    monkeypatch.setattr("citegraph.query.search.engine.utc_now", lambda: parse_time("2090-01-02"))
    assert graph.search("zinc") == []


def test_nothing_crosses_a_namespace_not_even_a_score(clinic):
    north = episode("n", "2024-01-01", triple("Ida Roe", "likes", "figs"), namespace="north")
    clinic.build(north)
    alone = [clinic.graph.search("Ida figs", over) for over in KINDS]
    clinic.build(episode("s", "2025-01-01", triple("Ida Roe", "likes", "dried figs"), namespace="south"))
    assert [clinic.graph.search("Ida figs", over, "north") for over in KINDS] == alone
    with pytest.raises(CitegraphError, match="2 namespaces"):
        clinic.graph.search("figs")


def test_ties_fall_the_same_way_in_two_stores(tmp_path):
    records = [episode(f"e{n}", "2024-01-01", triple(f"Guest {n}", "likes", "figs")) for n in range(8)]
    orders = []
    for name, given in (("one", records), ("other", records[::-1])):
        clinic = Clinic(tmp_path / name)
        clinic.build(*given)
        orders.append([texts(clinic.graph.search("figs", over, limit=4)) for over in KINDS])
    assert orders[0] == orders[1]


def test_a_hub_with_a_hundred_thousand_edges(clinic):
    edges = [triple("Hub", "links_to", f"Node {number}", object_type="Identifier") for number in range(100_000)]
    clinic.build(*(episode(f"e{n}", "2024-01-01", *edges[n::50], content=f"Links, part {n}.") for n in range(50)))
    graph = clinic.graph
    assert len(graph.neighbours("Hub", hops=3)) == 50
    assert graph.search("Hub 77777")[0].object == "Node 77777"
    assert [len(graph.search("Hub", over)) for over in KINDS] == [10, 10, 10]
