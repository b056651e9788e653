"""A data folder written by the first format must open whole in every later version. Never regenerate it."""

import json
import tarfile
from pathlib import Path

from citegraph.erase.verify import verify
from tests.support import Clinic

FIXTURE = Path(__file__).with_name("format-1.tar.gz")


def test_format_1_opens_whole(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    clinic = Clinic.at(tmp_path / "data")
    expected = json.loads((tmp_path / "expected.json").read_text())
    clinic.travel_to("2027-06-01")

    report = clinic.build(*expected["sent again"])
    assert (report.new, report.unchanged, report.barred, clinic.extraction.done) == (0, 1, 1, 0)
    with clinic.store.session() as session:
        assert {table: session.value(f"SELECT count(*) FROM {table}") for table in expected["rows"]} == expected["rows"]
    for query, rows in expected["answers"].items():
        assert [list(map(str, row)) for row in clinic.sql(query)] == rows, query
    assert all(finding.passed for finding in verify(clinic.store))
