import pytest

from tests.support import Clinic, episode, triple

CONFIG = """
[sources]
chart = { tags = { kind = "chart" } }
chat = { tags = { kind = "chat" } }
kiosk = { tags = { verified = false } }
"""
YES, NO = {"verified": True}, {"verified": False}


def lend_context(clinic, needed_by):
    """Supplied triples need no context, so it is given in the store: `needed_by` maps an id to its context's id."""
    ids = dict(clinic.sql("SELECT id, episode_id FROM episodes"))
    with clinic.store.session() as session:
        rows = [{"episode_id": ids[one], "lender": ids[other]} for one, other in needed_by.items()]
        session.load_rows("lent", rows, {"episode_id": "VARCHAR", "lender": "VARCHAR"})
        session.replace(
            "stored_triples",
            """SELECT * REPLACE (if(lender IS NULL, [], [lender]) AS context_ids)
            FROM stored_triples LEFT JOIN lent USING (episode_id)""",
        )
    clinic.publish()


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("tags"), CONFIG)
    digoxin = triple("Wren", "takes", "digoxin")
    clinic.build(
        episode("note", "2024-01-01", digoxin, {**digoxin, "quote": "digoxin"}, source="chart", tags=NO),
        episode("chat", "2024-02-01", digoxin, source="chat", tags=YES),
        episode("stop", "2024-03-01", {**digoxin, "negated": True}, source="chart", tags={"ward": "4"}),
        episode("form", "2024-01-01", triple("Ivo", "takes", "aspirin"), source="kiosk", tags=YES),
        episode("intro", "2024-01-01", content="This is Maud.", tags={**YES, "ward": "4", "kind": "letter"}),
        episode("turn", "2024-01-02", triple("Maud", "takes", "insulin"), tags={"ward": "4", "kind": "call"}),
    )
    lend_context(clinic, {"turn": "intro"})
    return clinic


def fact_tags(clinic, object):
    query = """SELECT key, value, parents_with, parents_total FROM fact_tags JOIN facts USING (fact_id)
        WHERE object = ? AND NOT negated ORDER BY ALL"""
    return clinic.sql(query, object)


def test_a_fact_counts_each_parent_once_and_takes_no_tag_from_what_ends_it(clinic):
    assert fact_tags(clinic, "digoxin") == [
        ("kind", "chart", 1, 2),
        ("kind", "chat", 1, 2),
        ("verified", "false", 1, 2),
        ("verified", "true", 1, 2),
    ]


@pytest.mark.parametrize(
    ("tags", "require", "found"),
    [({"kind": "chart", **YES}, "any", 0), (YES, "any", 1), (YES, "all", 0), ({"kind": "chat", **YES}, "any", 1)],
)
def test_a_filter_must_hold_within_one_parent(clinic, tags, require, found):
    assert len(clinic.graph.facts("Wren", tags=tags, require=require)) == found


def test_a_record_cannot_overrule_its_source(clinic):
    assert fact_tags(clinic, "aspirin") == [("verified", "false", 1, 1)]


def test_context_counts_only_for_a_tag_that_the_episode_which_needed_it_has_too(clinic):
    assert fact_tags(clinic, "insulin") == [("kind", "call", 1, 2), ("ward", "4", 2, 2)]
    assert clinic.graph.facts("Maud", tags=YES) == []
    (fact,) = clinic.graph.facts("Maud", tags={"ward": 4}, require="all")
    assert [(c.role, c.id) for c in fact.citations] == [("supports", "turn"), ("context", "intro")]
    assert fact.citations[1].quote == "Maud"


def test_an_entity_has_the_tags_of_every_episode_that_mentions_it(clinic):
    query = """SELECT key, value, parents_with, parents_total FROM entity_tags JOIN entities USING (entity_id)
        WHERE name = 'Wren' AND key <> 'verified' ORDER BY ALL"""
    assert clinic.sql(query) == [("kind", "chart", 2, 3), ("kind", "chat", 1, 3), ("ward", "4", 1, 3)]
