"""What an operator is told when something goes wrong, and how work goes on without one."""

import threading
from datetime import timedelta

import dagster as dg
import pytest

from citegraph import runner
from citegraph.assets.naming import todays_partition
from citegraph.core.dates import utc_now
from citegraph.definitions import citegraph_definitions
from citegraph.erase.scan import find_text
from citegraph.sensors import launching
from citegraph.store import DataFolder
from tests.extract.oracle import notes, oracle
from tests.model_server import ModelServer, error
from tests.processes import running
from tests.sensors.ticks import hand_over, run_as_asked, tick
from tests.support import episode, triple

CHECK = dg.AssetCheckKey(dg.AssetKey("published_graph"), "all_input_is_in")
NOTE = episode("n1", "2020-01-01", triple("Ines Tull", "lives_in", "Cobh"))


@pytest.fixture
def server(clinic):
    with ModelServer(oracle) as server:
        clinic.configure(server.config("max_retries = 0"))
        yield server


@pytest.fixture
def wait(monkeypatch):
    return lambda minutes: monkeypatch.setattr(launching, "utc_now", lambda: utc_now() + timedelta(minutes=minutes))


def check(instance):
    return instance.get_latest_asset_check_evaluation_record(CHECK).evaluation


def warnings(instance):
    [run] = instance.get_runs(limit=1)
    return " ".join(entry.user_message for entry in instance.all_logs(run.run_id) if entry.level == 30)


def test_the_erase_job_calls_no_model_even_with_no_tags(clinic, instance, server):
    hand_over(clinic, *notes(1))
    instance.add_dynamic_partitions("source_and_ingest_day", [todays_partition()])
    erase = citegraph_definitions(clinic.data).resolve_job_def("erase")
    assert not erase.run_tags
    assert erase.execute_in_process(instance=instance, partition_key=todays_partition()).success
    assert (server.requests, clinic.sql("SELECT extraction FROM episodes")) == ([], [("pending",)])


def test_a_killed_build_is_marked_failed_and_taken_up(clinic, instance, server, wait, tmp_path):
    asked, killed = threading.Event(), threading.Event()
    server.handler = lambda request: (asked.set(), killed.wait(), oracle(request))[-1]
    with running(clinic.command("build", clinic.write(*notes(1))), tmp_path / "log"):
        asked.wait(120)
        assert tick(clinic, instance, "recovery_sensor").skip_message == "A run is going."
    killed.set()

    assert "The next try is at" in tick(clinic, instance, "recovery_sensor").skip_message
    assert [run.status for run in instance.get_runs()] == [dg.DagsterRunStatus.FAILURE]
    wait(2)
    assert run_as_asked(clinic, instance, tick(clinic, instance, "recovery_sensor")).success
    assert clinic.sql("SELECT extraction FROM episodes") == [("done",)]
    assert "nothing to try again" in tick(clinic, instance, "recovery_sensor").skip_message


def test_an_outage_or_a_bad_reply_is_explained_and_tried_again_ever_later(clinic, instance, server, wait):
    server.handler = lambda request: error(503, "Quillwort")
    hand_over(clinic, *notes(1))
    runner.build(clinic.data)
    assert "answered 503" in warnings(instance) and "1 episode pending" in check(instance).description

    server.handler = lambda request: "Quillwort"
    wait(2)
    run_as_asked(clinic, instance, tick(clinic, instance, "recovery_sensor"))
    assert "1 episode failed, since the model's reply did not follow the schema" in warnings(instance)
    assert not tick(clinic, instance, "recovery_sensor").run_requests

    server.handler = oracle
    wait(5)
    run_as_asked(clinic, instance, tick(clinic, instance, "recovery_sensor"))
    assert check(instance).passed
    assert not find_text(DataFolder(clinic.store.folder.dagster), "Quillwort")


def test_a_spent_budget_is_not_spent_again_unasked(clinic, instance, server, wait):
    clinic.configure(server.config("budget_tokens = 1"))
    hand_over(clinic, *notes(3))
    assert runner.build(clinic.data).extraction.pending
    wait(600)
    assert not tick(clinic, instance, "recovery_sensor").run_requests


def test_what_was_refused_shows_with_its_remedy_until_it_is_mended(clinic, instance):
    clinic.configure("[sources.ward]")
    hand_over(clinic, NOTE | {"occurred_at": "Toadflax"}, name="notes.jsonl")
    runner.build(clinic.data)
    assert "1 file of source ward refused" in check(instance).description

    hand_over(clinic, NOTE, name="notes.jsonl")
    runner.build(clinic.data)
    assert check(instance).passed
    assert "Toadflax" in (clinic.data / "rejected" / "ward" / "notes.jsonl").read_text()
    assert "Replaced: rejected/ward/notes.jsonl" in clinic.cli("status").stdout

    (request := clinic.data / "requests" / "Eyebright.json").write_text("{Eyebright")
    assert tick(clinic, instance, "erasure_request_sensor").skip_message.startswith("1 erasure request refused")
    [renewed] = tick(clinic, instance, "recovery_sensor").asset_events
    instance.report_runless_asset_event(renewed)
    assert not check(instance).passed and "Eyebright" not in check(instance).description
    assert not tick(clinic, instance, "recovery_sensor").asset_events
    request.unlink()
    assert [each.passed for each in tick(clinic, instance, "recovery_sensor").asset_events] == [True]


def test_a_failed_run_is_tried_again_as_soon_as_the_config_changes(clinic, instance):
    hand_over(clinic, NOTE)
    [request] = tick(clinic, instance, "inbox_sensor").run_requests
    instance.report_run_failed(instance.add_run(dg.DagsterRun("build", tags=request.tags)))
    assert "The next try is at" in tick(clinic, instance, "inbox_sensor").skip_message
    clinic.configure("[sources.ward]")
    [again] = tick(clinic, instance, "inbox_sensor").run_requests
    assert again.run_key != request.run_key
