"""Builds as processes that share a folder, are read from, and are stopped."""

import os
import signal
import subprocess
import sys
import threading

import duckdb
import pytest

from citegraph import runner
from citegraph.erase.scan import find_text
from citegraph.ingest import IngestOptions
from citegraph.resources import Work
from citegraph.store import DataFolder
from tests.extract.oracle import notes, oracle
from tests.model_server import ModelServer
from tests.processes import PATIENCE_SECONDS, eventually, kill, running

READER = """
import sys, time, duckdb
while True:
    with duckdb.connect(sys.argv[1], read_only=True) as db:
        counts = "(SELECT count(*) FROM facts), (SELECT count(*) FROM citations), (SELECT count(*) FROM episodes)"
        print(*db.execute(f"SELECT facts, {counts} FROM build_info").fetchone(), flush=True)
    time.sleep(0.05)
"""
READS = """
import sys
from citegraph.cli import cli
for command in sys.argv[2:]:
    assert not cli([*command.split("|"), "--data", sys.argv[1]], standalone_mode=False), command
assert not [name for name in sys.modules if name.startswith("dagster")]
"""


def people(count):
    return [
        note | {"triples": [{"subject": f"Person{i}", "predicate": "lives_in", "object": f"Town{i}"}]}
        for i, note in enumerate(notes(count))
    ]


def test_a_reader_is_never_blocked_or_shown_half_a_graph(clinic, tmp_path):
    clinic.build(*people(3))
    log = tmp_path / "reader.log"

    def await_a_read(*_):
        seen = log.read_text().count("\n")
        eventually(lambda: log.read_text().count("\n") > seen + 1 or reader.poll() is not None, pause=0.05)

    with running([sys.executable, "-c", READER, clinic.store.folder.graph], log) as reader:
        # Progress is first reported while the build holds the store's lock.
        runner.build(clinic.data, Work(IngestOptions([clinic.write(*people(200))]), await_a_read))
        await_a_read()
        assert reader.poll() is None, log.read_text()
    reads = log.read_text().split("\n")[:-1]
    assert set(reads) == {"3 3 3 3", "200 200 200 200"}
    assert reads == sorted(reads, key=len)


def test_two_builds_at_once_on_a_new_folder_and_then_reads_without_dagster(clinic, tmp_path):
    records, logs = people(9), [tmp_path / "first.log", tmp_path / "second.log"]
    with (
        running(clinic.command("build", clinic.write(*records[:6])), logs[0]) as first,
        running(clinic.command("build", clinic.write(*records[3:])), logs[1]) as second,
    ):
        assert [first.wait(PATIENCE_SECONDS), second.wait(PATIENCE_SECONDS)] == [0, 0]
    assert clinic.sql("SELECT episodes, facts, (SELECT count(*) FROM citations) FROM build_info") == [(9, 9, 9)]
    assert not any("Warning" in log.read_text() for log in logs)

    [(fact,)] = clinic.sql("SELECT fact_id FROM facts LIMIT 1")
    clinic.configure('[policies.home]\npredicate = "lives_in"\nrequire = "any"')
    reads = ["status", "facts", f"why|{fact}", "search|Town1", "sql|FROM facts", "check|home|--subject|Person1"]
    reads += ["history|Person1", "review", "receipts", "verify"]
    result = subprocess.run([sys.executable, "-c", READS, clinic.data, *reads], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_builds_that_are_interrupted_and_killed_lose_nothing(clinic, tmp_path):
    log, called, may_answer = tmp_path / "build.log", threading.Event(), threading.Event()

    def held_oracle(request):
        called.set()
        may_answer.wait(PATIENCE_SECONDS)
        return oracle(request)

    (clinic.data / "inbox").mkdir()
    clinic.write(*notes(12)).rename(clinic.data / "inbox" / "notes.jsonl")
    with ModelServer(held_oracle) as server:
        clinic.configure(server.config())
        with running(clinic.command("build"), log) as build:
            assert called.wait(PATIENCE_SECONDS)
            build.send_signal(signal.SIGINT)
            assert build.wait(PATIENCE_SECONDS) == 2
        may_answer.set()
        assert log.read_text().strip() == "Interrupted. Nothing is lost: the next build finishes what was started."

        with running(clinic.command("build"), log) as build:
            half_written = clinic.store.folder.scratch / "graph.duckdb"
            eventually(lambda: half_written.exists() or build.poll() is not None, pause=0.005)
            kill(build)
        assert build.returncode == -signal.SIGKILL

        paid_for = len(server.requests)
        runner.build(clinic.data)
        assert len(server.requests) == paid_for
    assert clinic.sql("SELECT episodes, facts FROM build_info") == [(12, 12)]


def test_an_interrupted_query_is_an_interruption_and_tells_dagster_nothing(clinic):
    def interrupted_query(*_):
        try:
            raise ValueError("Pennyroyal")
        except ValueError:
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            duckdb.connect().execute("SELECT sum(hash(range)) FROM range(5e8::BIGINT)")

    with pytest.raises(KeyboardInterrupt):
        runner.build(clinic.data, Work(IngestOptions([clinic.write(*people(1))]), interrupted_query))
    assert find_text(DataFolder(clinic.store.folder.dagster), "Pennyroyal") == []


def test_extraction_can_have_processes_of_its_own(clinic):
    with ModelServer(oracle) as server:
        clinic.configure(f'{server.config()}[dagster]\nexecutor = "multiprocess"\nextraction_steps = 2')
        notices = []
        work = runner.build(clinic.data, Work(IngestOptions([clinic.write(*notes(100))]), on_notice=notices.append))
    assert (work.ingestion.new, work.extraction.done, work.extraction.calls) == (100, 100, len(server.requests))
    assert [notice.partition(" will")[0] for notice in notices] == ["Extracting 100 episodes"]
    assert clinic.sql("SELECT facts FROM build_info") == [(100,)]
