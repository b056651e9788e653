"""A data folder written by the first format must open whole in every later version. Never regenerate it."""

import gzip
import json
import tarfile
from pathlib import Path

import pytest

from citegraph.erase.verify import verify
from tests.support import Clinic

FIXTURE = Path(__file__).with_name("format-1.tar.gz")
PUBLISHED = Path(__file__).with_name("format-1-graph.duckdb.gz")


@pytest.fixture
def clinic(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    return Clinic.at(tmp_path / "data")


def test_format_1_is_read_before_any_build_and_left_unchanged(clinic):
    clinic.store.folder.graph.write_bytes(gzip.decompress(PUBLISHED.read_bytes()))
    before = clinic.store.folder.manifest.read_bytes()
    statements = "SELECT namespace, statement FROM facts ORDER BY ALL"
    assert [tuple(row.values()) for row in clinic.graph.sql(statements)] == clinic.sql(statements)
    assert clinic.store.folder.manifest.read_bytes() == before


def test_format_1_opens_whole(clinic, tmp_path):
    expected = json.loads((tmp_path / "expected.json").read_text())
    clinic.travel_to("2027-06-01")

    report = clinic.build(*expected["sent again"])
    assert (report.new, report.unchanged, report.barred, clinic.extraction.done) == (0, 1, 1, 0)
    with clinic.store.session() as session:
        assert {table: session.value(f"SELECT count(*) FROM {table}") for table in expected["rows"]} == expected["rows"]
    for query, rows in expected["answers"].items():
        assert [list(map(str, row)) for row in clinic.sql(query)] == rows, query
    assert all(finding.passed for finding in verify(clinic.store))
