import os

import pytest

from citegraph.erase.scan import find_text
from citegraph.extract.run import extract
from citegraph.ingest import IngestOptions, ingest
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


def export_table(clinic, path, *lines, modified=1000):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["Name,Allergy", *lines]))
    os.utime(path, (modified, modified))
    return ingest(clinic.store, IngestOptions([path], source="ehr"))


@pytest.mark.usefixtures("nightly")
@pytest.mark.parametrize("name", ["allergies-2020-01-0{}.csv", "2020010{}/allergies.csv"])
def test_names_that_differ_only_in_their_date_are_one_table(clinic, name):
    def night(day, *lines):
        return export_table(clinic, clinic.files / name.format(day), *lines)

    night(2, "Ada,kiwi", "Bo,egg")
    assert night(3, "Ada,kiwi and fig", "Bo,soy").withdrawn == 2
    assert "much smaller" in night(4).problems[0].cause
    assert "older" in night(1, "Ada,nuts", "Bo,oats").problems[0].cause


def test_exports_of_one_day_are_told_apart_by_modification_time(nightly):
    nightly("2020-01-02.jsonl", rows(*"abc"), 2000)
    assert "modification time" in nightly("2020-01-02.jsonl", rows(*"ab"), 1000).problems[0].cause


def test_an_erased_row_stays_in_no_refused_export(clinic):
    mapping = 'id = "{Name}"\nabout = "{Name}"\ntriples = [{ predicate = "allergic_to", object = "{Allergy}" }]'
    clinic.configure(f'[sources.ehr]\nmode = "snapshot"\n[[sources.ehr.tables]]\n{mapping}')
    path = clinic.data / "inbox" / "ehr" / "allergies.csv"
    for allergy, modified in (("egg", 1000), ("soy", 2000), ("egg", 3000)):
        export_table(clinic, path, "Ada,quince", f"Bo,{allergy}", modified=modified)
    assert export_table(clinic, path, "Ada,quince", "Bo,oats", modified=500).problems
    extract(clinic.store)
    clinic.erase(episodes=["Ada"])
    assert (held(clinic), find_text(clinic.store.folder, "quince")) == ("egg", [])

    assert export_table(clinic, path, "Ada,quince", "Bo,oats", modified=500).problems
    assert export_table(clinic, path, "Ada,quince", "Bo,egg", "Cy,fig,stray", modified=4000).barred == 1
    assert not find_text(clinic.store.folder, "quince")
    assert "older than the last" in clinic.cli("status").stdout
