"""Exports that would take facts away by accident."""

import os

import pytest

from citegraph.ingest import IngestOptions, ingest
from citegraph.store.rejected import rejected_files
from tests.support import Clinic

CONFIG = """[sources.ehr]
mode = "snapshot"
[[sources.ehr.tables]]
id = "{no}"
about = "{name}"
triples = [{ predicate = "allergic_to", object = "{allergen}" }]
"""
ROWS = [f'{n},"Vale, Pat {n}",sulfonamide\n' for n in range(12)]
WHOLE = "no,name,allergen\n" + "".join(ROWS)


def export(clinic, text, path=None, **options):
    path = path or clinic.files / "allergies.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (1000, 1000))
    return ingest(clinic.store, IngestOptions([path], source="ehr", **options))


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("snapshots"), CONFIG)
    export(clinic, WHOLE)
    return clinic


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WHOLE[:-8], "cut short"),
        (WHOLE[: WHOLE.index("Pat 9")], "cut short"),
        (WHOLE[: WHOLE.index("Pat 9")] + "\n", "cut short"),
        (WHOLE[: WHOLE.index('"Vale, Pat 9')], "cut short"),
        (WHOLE + '12,"New, Pat",lat', "cut short"),
        (WHOLE[: WHOLE.index(ROWS[8])], "4 of its table's 12 protected facts"),
        (WHOLE.replace("sulfonamide", ""), "12 of its table's 12 protected facts"),
    ],
    ids=["a cell", "quotes", "a line in quotes", "a row", "a new row", "between rows", "a blank column"],
)
def test_it_is_refused_whole(exported, text, cause):
    report = export(exported, text)
    assert (cause in report.problems[-1].cause, report.new, report.revised, report.withdrawn) == (True, 0, 0, 0)


def test_an_exporter_may_leave_out_the_last_line_end(clinic):
    clinic.configure(CONFIG)
    export(clinic, WHOLE.rstrip())
    assert "cut short" in export(clinic, WHOLE[:-8]).problems[0].cause
    report = export(clinic, WHOLE.replace(ROWS[0], "") + '12,"New, Pat",latex')
    assert (report.problems, report.new, report.withdrawn) == ([], 1, 1)


def test_a_person_confirms_an_export_where_it_waits(clinic):
    clinic.configure(CONFIG)
    inbox, shorter = clinic.data / "inbox" / "ehr" / "allergies.csv", WHOLE[: WHOLE.index(ROWS[7])]
    export(clinic, WHOLE, inbox)
    assert "citegraph build --confirm" in export(clinic, shorter, inbox).problems[0].cause
    [waiting] = rejected_files(clinic.store.folder)
    assert waiting.path.read_text() == shorter
    assert "5 withdrawn" in clinic.cli("build", "--confirm", waiting.path).stdout
    assert (clinic.sql("SELECT count(*) FROM facts"), rejected_files(clinic.store.folder)) == ([(7,)], [])
