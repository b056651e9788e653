import random
from itertools import combinations, pairwise

import pytest

from citegraph.pipeline import planning
from citegraph.topics import communities
from tests.support import Clinic, episode, triple

CHOIR, CREW = ["Ada Finch", "Bo Lund", "Cy Marsh", "Di Okoro"], ["Eli Moss", "Flo Nair", "Gus Pike"]


def knows(one, other, **more):
    return triple(one, "knows", other, object_type="Person", **more)


def tangle(namespace):
    """Random ties, with many equally good groupings, and namesakes."""
    chance, names = random.Random(namespace), [f"{a}{b}{a} {b}{a}{b}son".title() for a in "bdkmt" for b in "aeiou"]
    for number in range(50):
        one, other = chance.sample(names, 2)
        mrn = [triple(one, "has_mrn", str(number))] * (one == names[0])
        yield episode(f"e{number}", None, knows(one, other), *mrn, namespace=namespace, thread=f"t{number % 20}")


def grouping(clinic, namespace):
    query = """SELECT topics.name, summary, list_sort(list(DISTINCT (mentions.name, id)))
        FROM topics JOIN topic_entities USING (topic_id) JOIN mentions USING (entity_id)
        JOIN episodes USING (episode_id) WHERE topics.namespace = ? GROUP BY topic_id, 1, 2 ORDER BY ALL"""
    return clinic.sql(query, namespace)


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    ties = [knows(*pair) for group in (CHOIR, CREW) for pair in combinations(group, 2)] + [knows(CHOIR[0], CREW[0])]
    ties += [triple(CREW[0], "has_mrn", "17"), triple(CREW[0], "lives_in", "Ayr", invalid_at="2024-02-01")]
    ties += [knows("Hal Reed", each, negated=True) for each in CREW] + [knows("Ivo Roy", "Jo Sand")]
    said = [triple(name, "tried", "a new key", object_type="Value") for name in ("Kit Tan", "Lu Vale", "Mo Wu")]
    clinic = Clinic(tmp_path_factory.mktemp("town"))
    clinic.build(
        *(episode(f"e{number}", "2024-01-01", each) for number, each in enumerate(ties)),
        *(episode(f"t{number}", "2024-01-01", each, thread="locks") for number, each in enumerate(said)),
    )
    return clinic.graph


def test_facts_and_threads_tie_and_denials_identifiers_and_values_do_not(town):
    members = [sorted(each.name for each in town.topic(topic.topic_id).members) for topic in town.topics()]
    assert members == [CHOIR, ["Ayr", *CREW], ["Kit Tan", "Lu Vale", "Mo Wu"]]


def test_a_chain_is_not_lost_as_two_pairs_and_five_facts_need_no_topic(clinic):
    chain, numbers = [knows(*pair) for pair in pairwise(CHOIR)], [triple(each, "has_mrn", each) for each in CREW]
    clinic.build(episode("e", None, *chain, *numbers), episode("e", None, *chain, *numbers[:2], namespace="small"))
    assert clinic.sql("SELECT namespace, entities FROM topics") == [("default", 4)]


def test_a_name_and_a_summary_are_rendered_from_cited_facts(town):
    crew = town.topics()[1]
    assert crew.name == "Eli Moss · Ayr · Flo Nair"
    assert all(line.citation.quote == town.why(line.fact_id).citations[0].quote for line in crew.summary)
    (stored,) = town.sql("SELECT summary FROM topics WHERE topic_id = ?", [crew.topic_id])
    assert stored["summary"].splitlines()[:2] == ["Eli Moss knows Flo Nair", "Ended: Eli Moss lives in Ayr"]


@pytest.mark.parametrize("most_ties", [1000, 30])
def test_they_are_the_same_in_any_order_and_in_any_shard(tmp_path, monkeypatch, most_ties):
    monkeypatch.setattr(communities, "_MOST_TIES", most_ties)
    records, together, apart = [*tangle("a"), *tangle("b")], Clinic(tmp_path / "one"), Clinic(tmp_path / "other")
    together.build(*records)
    monkeypatch.setattr(planning, "SHARD_EPISODES", 1)
    random.Random(1).shuffle(records)
    apart.build(*records)
    for namespace in "ab":
        assert len(grouping(together, namespace)) > 2
        assert grouping(together, namespace) == grouping(apart, namespace)
