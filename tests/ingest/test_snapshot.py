import os

import pytest

from tests.support import episode, triple


def rows(*names, table="allergy", day="2020-01-01"):
    return [episode(f"{table}-{name}", day, triple("Ada Finch", "allergic_to", name)) for name in names]


@pytest.fixture
def nightly(clinic):
    clinic.configure('[sources.ehr]\nmode = "snapshot"\n')

    def export(name, records, modified=None):
        path = clinic.write(*records, name=name)
        if modified:
            os.utime(path, (modified, modified))
        return clinic.build(paths=[path], source="ehr")

    return export


def held(clinic):
    return "".join(name for (name,) in clinic.sql("SELECT object FROM facts ORDER BY 1"))


def test_rows_come_change_go_and_return(clinic, nightly):
    nightly("monday.jsonl", rows(*"abcd"))
    report = nightly("tuesday.jsonl", [*rows(*"abe"), rows("x")[0] | {"id": "allergy-c"}])
    assert (report.new, report.revised, report.unchanged, report.withdrawn, held(clinic)) == (1, 1, 2, 1, "abex")
    assert clinic.extraction.done == 2
    nightly("wednesday.jsonl", rows(*"abcd"))
    assert (held(clinic), clinic.extraction.done) == ("abcd", 0)


def test_one_table_does_not_withdraw_another(clinic, nightly):
    nightly("one.jsonl", rows(*"ab"))
    nightly("two.jsonl", rows(*"cd", table="other"))
    nightly("one.jsonl", rows(*"ef"))
    assert held(clinic) == "cdef"


@pytest.mark.parametrize(
    ("name", "records", "modified", "reason"),
    [
        ("2020-01-01.jsonl", rows(*"abc"), None, "the date in its name"),
        ("old.jsonl", rows(*"abc"), 1000, "its modification time"),
        ("copied.jsonl", rows(*"abc", day="2019-01-01"), None, "earlier dates"),
        ("2020-01-03.jsonl", rows("a"), None, "least_snapshot_share"),
    ],
)
def test_an_older_or_much_smaller_export_is_refused(clinic, nightly, name, records, modified, reason):
    nightly("2020-01-02.jsonl", rows(*"abcd"))
    [problem] = nightly(name, records, modified).problems
    assert (reason in problem.cause, held(clinic)) == (True, "abcd")


def test_a_bad_row_is_not_taken_for_a_missing_one(clinic, nightly):
    nightly("a.jsonl", rows(*"abc"))
    nightly("a.jsonl", [*rows(*"ab"), rows("c")[0] | {"occurred_at": "never"}])
    assert held(clinic) == "abc"


def test_nights_that_waited_together_apply_in_order(clinic, nightly):
    paths = [
        clinic.write(*rows(*names), name=f"{day}.jsonl") for day, names in (("20200102", "ab"), ("20200101", "abc"))
    ]
    assert (clinic.build(paths=paths, source="ehr").problems, held(clinic)) == ([], "ab")
