"""A data folder of each format must open whole in every later version. Never regenerate one."""

import gzip
import json
import tarfile
from pathlib import Path

import pytest

from citegraph.erase.verify import verify
from citegraph.store.manifest import FORMAT_VERSION
from tests.support import Clinic

PUBLISHED = Path(__file__).with_name("format-1-graph.duckdb.gz")


def unpacked(version, folder):
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.gz")) as archive:
        archive.extractall(folder, filter="data")
    return Clinic.at(folder / "data")


def test_format_1_is_read_before_any_build_and_left_unchanged(tmp_path):
    clinic = unpacked(1, tmp_path)
    clinic.store.folder.graph.write_bytes(gzip.decompress(PUBLISHED.read_bytes()))
    before = clinic.store.folder.manifest.read_bytes()
    statements = "SELECT namespace, statement FROM facts ORDER BY ALL"
    assert [tuple(row.values()) for row in clinic.graph.sql(statements)] == clinic.sql(statements)
    assert "Run `citegraph build`" in clinic.cli("changes").stderr
    assert clinic.store.folder.manifest.read_bytes() == before


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_opens_whole(version, tmp_path):
    clinic = unpacked(version, tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    clinic.travel_to("2027-06-01")

    report = clinic.build(*expected["sent again"])
    assert (report.new, report.unchanged, report.barred, clinic.extraction.done) == (0, 1, 1, 0)
    with clinic.store.session() as session:
        assert {table: session.value(f"SELECT count(*) FROM {table}") for table in expected["rows"]} == expected["rows"]
    for query, rows in expected["answers"].items():
        assert [list(map(str, row)) for row in clinic.sql(query)] == rows, query

    assert clinic.erase(subject="Ivo Lund", namespace="default"), "the chain of receipts goes on"
    assert all(finding.passed for finding in verify(clinic.store))
