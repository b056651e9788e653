import json
import shutil
import stat

import pytest

from citegraph import CitegraphError, Graph
from citegraph.store import Store
from citegraph.store.catalog import tables
from tests.support import Clinic, episode, triple

NOTE = episode("n", "2020-01-01", triple("Ada Finch", "likes", "tea", quote="likes tea"))


def test_a_failed_session_changes_nothing(clinic):
    with pytest.raises(ZeroDivisionError), clinic.store.session() as session:
        session.append_rows("holds", [{"hold_id": "a"}])
        raise ZeroDivisionError
    assert list(clinic.data.rglob("*.parquet")) == []


def test_many_small_files_are_packed(clinic):
    with clinic.store.session() as session:
        for number in range(60):
            session.append_rows("holds", [{"hold_id": str(number)}])
        assert session.value("SELECT count(DISTINCT hold_id) FROM holds") == 60
    assert len(list(clinic.data.rglob("*.parquet"))) < 20


def test_the_folder_is_private_and_can_be_moved(tmp_path):
    clinic = Clinic(tmp_path / "it's [a]=1 *")
    clinic.build(NOTE)
    assert stat.S_IMODE(clinic.data.stat().st_mode) == 0o700
    assert not (clinic.data / "graph.duckdb").stat().st_mode & 0o222
    facts = clinic.graph.facts()
    clinic.data = shutil.move(clinic.data, tmp_path / "moved")
    clinic.build()
    assert Graph(clinic.data).facts() == facts


def test_a_newer_format_is_refused(clinic):
    clinic.build(NOTE)
    manifest = clinic.store.folder.manifest
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99, "novelty": 1}))
    with pytest.raises(CitegraphError, match=r"format version 99.*Upgrade"):
        clinic.build()


def test_a_lost_manifest_does_not_cost_the_files(clinic):
    clinic.build(NOTE)
    clinic.store.folder.manifest.unlink()
    with pytest.raises(CitegraphError, match="missing"), Store(clinic.data).session():
        pass
    assert list(clinic.data.rglob("*.parquet"))


def test_everything_published_has_a_comment(clinic):
    clinic.build(NOTE)
    listed = "SELECT {0}, comment FROM duckdb_{1}() WHERE database_name = 'graph' AND NOT internal"
    things = [("table_name", "tables"), ("view_name", "views"), ("table_name || '.' || column_name", "columns")]
    comments = dict(row for thing in things for row in clinic.sql(listed.format(*thing)))
    assert {table.name for table in tables().values() if table.published} <= comments.keys()
    assert [name for name, comment in comments.items() if not comment] == []


def test_what_is_skipped_as_fresh_equals_a_full_recompute(clinic):
    clinic.travel_to("2020-02-01")
    clinic.build(episode("rx", "2020-01-01", triple("Ada Finch", "takes", "iron", invalid_at="2020-03-01")))
    assert clinic.sql("SELECT status FROM facts") == [("current",)]
    clinic.travel_to("2020-04-01")
    clinic.build()
    assert clinic.sql("SELECT status FROM facts") == [("ended",)]
    clinic.configure("[sources.default]\ntags = { kind = 'ehr' }")
    clinic.build()
    assert clinic.sql("SELECT value FROM fact_tags") == [("ehr",)]
    (clinic.data / "graph.duckdb").unlink()
    clinic.build()
    assert clinic.sql("SELECT count(*) FROM facts") == [(1,)]


def test_a_shared_folder_is_not_made_private(clinic):
    clinic.data.chmod(0o1777)
    with pytest.raises(CitegraphError, match="shared with other users"):
        clinic.build()
    assert stat.S_IMODE(clinic.data.stat().st_mode) == 0o1777
