from citegraph.review.decisions import settle
from tests.support import episode, triple


def test_a_withdrawal_that_names_nothing_ends_every_consent_given_before_it(clinic):
    given = [("a", "2020-01-01", "biopsy"), ("b", "2020-01-02", "photographs"), ("c", "2020-03-01", "surgery")]
    clinic.build(
        *(episode(id, day, triple("Ada Finch", "consented_to", thing)) for id, day, thing in given),
        {"occurred_at": "2020-02-01", "speaker": "Ada Finch", "content": "I withdraw my consent."},
    )
    assert clinic.sql("SELECT object, status FROM facts WHERE NOT negated ORDER BY 1") == [
        ("biopsy", "ended"),
        ("photographs", "ended"),
        ("surgery", "current"),
    ]
    assert clinic.sql("SELECT statement FROM facts WHERE negated") == [("Ada Finch does not consent to anything",)]


def test_neither_a_new_consent_nor_a_settled_one_frees_the_others(clinic):
    clinic.configure("[sources.forms]\nauthority = 2")
    given = [("2020-01-01", "biopsy"), ("2020-01-02", "photographs"), ("2020-03-01", "surgery")]
    clinic.build(
        *(episode(thing, day, triple("Ada Finch", "consented_to", thing), source="forms") for day, thing in given),
        episode("no", "2020-02-01", triple("Ada Finch", "consented_to", "consent", negated=True)),
    )
    statuses = "SELECT status FROM facts WHERE NOT negated ORDER BY object"
    assert clinic.sql(statuses) == [("disputed",), ("disputed",), ("current",)]
    settle(clinic.store, clinic.graph.facts(object="photographs")[0].fact_id)
    clinic.publish()
    assert clinic.sql(statuses) == [("disputed",), ("current",), ("current",)]
