import hashlib
import json
import shutil

import pytest

from citegraph.erase.issuing import chain_faults
from citegraph.erase.replay import export_tombstones, replay_tombstones
from citegraph.erase.scan import find_text
from citegraph.erase.verify import verify
from tests.support import Clinic, episode, triple

CONSENT = triple("Ada Finch", "consented_to", "biopsy")


@pytest.fixture(scope="module")
def twice_erased(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("receipts"))
    clinic.build(*(episode(f"note-{n}", "2020-01-01", triple("Ada Finch", "likes", f"thing {n}")) for n in range(3)))
    clinic.erase(episodes=["note-0"], reference="T-1", operator="kim")
    clinic.erase(episodes=["note-1"], reference="about NOTE-1")
    assert all(finding.passed for finding in verify(clinic.store))
    return clinic


def test_receipts_read_as_text_json_and_sql_and_hold_nothing_asked_for(twice_erased):
    first, second = receipts = json.loads(twice_erased.cli("receipts", "--json").stdout)
    assert (first["kind"], first["operator"], first["selectors"]) == ("request", "kim", ["episodes"])
    assert "note-" not in json.dumps(receipts).lower()
    assert "backups" in twice_erased.cli("receipts", "T-1").stdout
    assert twice_erased.sql("SELECT hash FROM receipts") == [(first["hash"],), (second["hash"],)]
    assert second["previous_hash"] == first["hash"]
    claimed = second.pop("hash")
    assert hashlib.sha256(json.dumps(second, sort_keys=True, separators=(",", ":")).encode()).hexdigest() == claimed


@pytest.mark.parametrize(
    "tampered",
    [
        "SELECT * REPLACE ('someone' AS operator) FROM receipts",
        "FROM receipts WHERE number = 1",
        "FROM receipts WHERE number = 2",
    ],
)
def test_an_edit_shows(twice_erased, tampered):
    with twice_erased.store.session(rehearsal=True) as session:
        session.replace("receipts", tampered)
        assert chain_faults(session)


def test_verify_fails_on_an_edited_receipt(twice_erased, tmp_path):
    copy = Clinic.at(shutil.copytree(twice_erased.data, tmp_path / "data"))
    with copy.store.session() as session:
        session.replace("receipts", "SELECT * REPLACE ('someone' AS operator) FROM receipts")
    result = copy.cli("verify")
    assert (result.exit_code, "FAILED receipt_chain: receipt 1 has been edited" in result.stdout) == (2, True)


def test_a_restored_backup_is_erased_again_by_the_tombstones(clinic, tmp_path):
    clinic.build(
        episode("form", "2020-01-01", CONSENT),
        episode("pet", "2020-01-01", triple("Ada Finch", "owns", "Quillfeather")),
    )
    shutil.copytree(clinic.data, tmp_path / "backup")
    withdrawal = episode("no", "2020-02-01", CONSENT | {"negated": True})
    clinic.build(withdrawal)
    clinic.erase(episodes=["pet", "no"])
    export_tombstones(clinic.store, tmp_path / "tombstones.json")
    assert "Quillfeather" not in (tmp_path / "tombstones.json").read_text()

    shutil.rmtree(clinic.data)
    shutil.copytree(tmp_path / "backup", clinic.data)
    assert find_text(clinic.store.folder, "Quillfeather")
    replay_tombstones(clinic.store, tmp_path / "tombstones.json")
    assert clinic.build(withdrawal).barred == 1
    assert find_text(clinic.store.folder, "Quillfeather") == []
    assert clinic.sql("SELECT predicate, status FROM facts") == [("consented_to", "ended")]
    assert clinic.sql("SELECT kind FROM receipts") == [("replay",)]


def test_an_exported_namespace_leaves_no_name_in_the_log(clinic, tmp_path):
    clinic.build(*(episode("a", "2020-01-01", CONSENT, namespace=name) for name in ("quillfeather", "north")))
    for name in ("quillfeather", "north"):
        clinic.cli("export", "graphml", str(tmp_path / f"{name}.graphml"), "--namespace", name)
    clinic.erase(namespace="quillfeather")
    assert find_text(clinic.store.folder, "quillfeather") == []
    with clinic.store.session() as session:
        assert sorted(session.column("SELECT namespace FROM exports")) == ["", "north"]
