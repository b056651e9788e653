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
