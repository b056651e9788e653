"""Random notes about a few people who look alike. Each namespace is one trial."""

import random
from collections import defaultdict

import pytest

from citegraph.resolve import resolve
from tests.resolve.notes import Resolved, add, note, numbered
from tests.support import Clinic, episode, triple

NAMES = ["John Smith"] * 3 + ["J. Smith", "Smith", "Jay Smith", "John P. Smith", "John Smyth", "Mrs Smith", "Johnny"]
DETAILS = {
    "mrn": ["17", "52", "63"],
    "email": ["j@x.org", "s@x.org"],
    "born": ["1970-01-02", "1999-08-07"],
    "home": ["4 Tanner Row"],
    "town": ["Selby"],
    "thread": ["t", "u"],
    "about": ["John Smith", "Jay Smith"],
}
MEMBERS = """SELECT entity_id, list((namespace, id, name) ORDER BY id, name) AS members
    FROM mentions JOIN episodes USING (episode_id) GROUP BY entity_id"""


def trials(count=150):
    rng = random.Random(5)

    def random_note():
        return note(rng.choice(NAMES), **{key: rng.choice(of) for key, of in DETAILS.items() if rng.random() < 0.3})

    return [
        each for trial in range(count) for each in numbered(*(random_note() for _ in range(9)), namespace=f"n{trial}")
    ]


def without_ids(clinic):
    tables = {
        "entities": "SELECT members, name, type FROM entities JOIN named USING (entity_id)",
        "merges": "SELECT members, name, other_name, mentions, rule, evidence FROM merges JOIN named USING (entity_id)",
        "doubts": """SELECT one.members, other.members, kind FROM doubtful_pairs JOIN named AS one USING (entity_id)
            JOIN named AS other ON other.entity_id = other_id""",
    }
    return {table: sorted(clinic.sql(f"WITH named AS ({MEMBERS}) {query}")) for table, query in tables.items()}


def partition(clinic):
    return {frozenset(members) for _, members in clinic.sql(MEMBERS)}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("trials"))
    clinic.build(*trials())
    return clinic


def test_order_and_batching_never_matter(graph, clinic):
    records = trials()
    random.Random(1).shuffle(records)
    Resolved(clinic, *records[::2])
    assert without_ids(Resolved(clinic, *records[1::2])) == without_ids(graph)


def test_nor_does_the_order_in_which_things_were_said(graph, clinic):
    days = [f"2024-05-{day:02}" for day in range(1, 29)]
    rng = random.Random(2)
    redated = Resolved(clinic, *(record | {"occurred_at": rng.choice(days)} for record in trials()))
    assert partition(redated) == partition(graph)


def test_no_entity_has_two_record_numbers(graph):
    assert (
        graph.sql("SELECT entity_id FROM identifiers WHERE predicate = 'has_mrn' GROUP BY 1 HAVING count(*) > 1") == []
    )


def test_a_merge_keeps_the_union_of_its_links(graph):
    entity_of = {member: entity_id for entity_id, members in graph.sql(MEMBERS) for member in members}
    expected = defaultdict(set)
    for record in trials():
        for said in record["triples"]:
            subject, thing = (entity_of[record["namespace"], record["id"], said[end]] for end in ("subject", "object"))
            expected[subject, said["predicate"], thing].add(record["id"])
    cited = graph.sql(
        """SELECT subject_id, predicate, object_id, list(id) FROM facts JOIN citations USING (fact_id)
        JOIN episodes USING (episode_id) WHERE role = 'supports' GROUP BY ALL"""
    )
    assert {tuple(claim): set(ids) for *claim, ids in cited} == expected
    assert max(map(len, expected.values())) > 3


def test_no_erasure_joins_what_was_apart(clinic):
    clinic.build(*(record | {"source": "early" if record["id"] in "bdf" else "late"} for record in trials()))
    before = partition(clinic)
    clinic.erase(source="early")
    group_before = {member: group for group in before for member in group}
    assert all(len({group_before[member] for member in group}) == 1 for group in partition(clinic))
    assert len(clinic.sql("FROM decisions WHERE kind = 'erasure'")) > 10


def test_a_crowd_under_one_name_neither_joins_nor_multiplies_doubts(clinic):
    """Pairs would grow with the square of the crowd."""
    crowd = 2_000
    records = [
        episode(
            f"e{number}",
            "2025-01-01",
            triple("Unknown", "has_mrn", "0"),
            triple(f"Visitor {number}", "has_mrn", "4242"),
            triple("Ida Roy", "has_mrn", "9"),
            triple("John Smith", *(("has_mrn", f"j{number}") if number % 2 else ("likes", "tea"))),
            *([triple("John Smith", "allergic_to", "latex")] if number == crowd - 2 else []),
        )
        for number in range(crowd)
    ]
    add(clinic, *records)
    with clinic.store.session() as session:
        resolve(session)
        people = session.db.execute("SELECT name[:3], count(*) FROM entities WHERE type = 'Person' GROUP BY 1")
        assert dict(people.fetchall()) == {"Unk": crowd, "Vis": crowd, "Joh": crowd, "Ida": 1}
        assert crowd < session.value("SELECT count(*) FROM doubtful_pairs") <= 20 * crowd
        allergic = "SELECT subject_id FROM triple_entities JOIN triples USING (triple_id) WHERE object = 'latex'"
        warned = f"SELECT count(*) FROM doubtful_pairs WHERE ({allergic}) IN (entity_id, other_id)"
        assert session.value(warned) == crowd / 2
