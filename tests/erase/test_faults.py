"""An erasure that is killed, runs out of disk, or races another writer."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from citegraph.erase.requests import Request, file_request, queued_requests
from citegraph.erase.scan import find_text
from citegraph.erase.serve import serve
from citegraph.erase.verify import verify
from citegraph.pipeline.shards import refresh
from citegraph.pipeline.stages import PROJECT
from tests.support import Clinic, episode, triple

CONSENT = triple("Ada Finch", "consented_to", "biopsy")
FORM = episode("form", "2020-01-01", CONSENT)
WITHDRAWAL = episode("no", "2020-02-01", CONSENT | {"negated": True}, content="Quillfeather says no.")
MINUTES = episode("minutes", "2020-03-01", content="Wren Quillfeather rang.\n\nThe budget passed.", namespace="board")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("template"))
    waiting = clinic.data / "inbox" / "default" / "both.jsonl"
    waiting.parent.mkdir(parents=True)
    waiting.write_text(f"{json.dumps(FORM)}\n{json.dumps(WITHDRAWAL)}\n{json.dumps(MINUTES)}\n")
    os.utime(waiting, (0, 0))
    clinic.build()
    return clinic.data


def queue_both(clinic):
    """One erases an episode whole, and one redacts."""
    file_request(clinic.store.folder, Request(episodes=["no"]))
    file_request(clinic.store.folder, Request(subject="Wren Quillfeather", namespace="board"))


def crashed(template, folder, *how):
    clinic = Clinic.at(shutil.copytree(template, folder / "data"))
    queue_both(clinic)
    command = [sys.executable, "-m", "tests.erase.crashing", clinic.data, *map(str, how)]
    return clinic, subprocess.run(command, capture_output=True).returncode


def assert_no_early_receipt(clinic):
    if json.loads(clinic.store.folder.manifest.read_text())["files"].get("receipts"):
        assert find_text(clinic.store.folder, "Quillfeather") == []


def assert_erased(clinic, receipts=2):
    assert find_text(clinic.store.folder, "Quillfeather") == []
    assert clinic.sql("SELECT id, status FROM episodes, facts WHERE predicate = 'consented_to' AND id = 'form'") == [
        ("form", "ended")
    ]
    assert clinic.sql("SELECT count(*) FROM receipts") == [(receipts,)]
    assert queued_requests(clinic.store.folder) == []
    assert clinic.sql("SELECT content FROM episodes WHERE id = 'minutes'") == [("[redacted]\n\nThe budget passed.",)]


def test_killed_at_each_step_it_is_finished_by_the_next_build(template, tmp_path):
    for step in count(1):
        clinic, exit_code = crashed(template, tmp_path / str(step), "kill", step)
        if exit_code == 0:
            break
        assert exit_code == -signal.SIGKILL
        assert_no_early_receipt(clinic)
        clinic.build()
        assert_erased(clinic)
    assert step > 7


@pytest.mark.parametrize("largest_file", [600, 100_000])
def test_out_of_disk_it_is_finished_by_the_next_command(template, tmp_path, largest_file):
    clinic, exit_code = crashed(template, tmp_path, "disk", largest_file)
    assert exit_code == 1
    assert clinic.sql("SELECT count(*) FROM receipts") == [(0,)]
    still_queued = bool(queued_requests(clinic.store.folder))
    assert clinic.cli("erase", "--episode", "no", "--yes").exit_code == 0
    assert_erased(clinic, receipts=2 + still_queued)


def test_what_a_build_computed_before_an_erasure_is_not_published_after_it(template, tmp_path):
    clinic = Clinic.at(shutil.copytree(template, tmp_path / "data"))
    clinic.configure("[sources.default]\nauthority = 2")
    with clinic.store.session() as session:
        refresh(session, PROJECT)
    queue_both(clinic)
    serve(clinic.store)
    clinic.publish()
    assert_erased(clinic)


def test_erasures_and_builds_at_once(clinic):
    pet = episode("pet", "2020-01-01", triple("Ada Finch", "owns", "Quillfeather"))
    clinic.build(FORM, WITHDRAWAL, pet, MINUTES)
    with ThreadPoolExecutor() as pool:
        work = [pool.submit(clinic.erase, episodes=[id]) for id in ("no", "pet")]
        work += [pool.submit(clinic.erase, subject="Wren Quillfeather", namespace="board")]
        work += [pool.submit(clinic.build, WITHDRAWAL, pet, MINUTES, episode(id, None)) for id in ("new", "newer")]
        for each in work:
            each.result()
    assert_erased(clinic, receipts=3)
    assert clinic.sql("SELECT id FROM episodes ORDER BY 1") == [("form",), ("minutes",), ("new",), ("newer",)]
    assert all(finding.passed for finding in verify(clinic.store))
