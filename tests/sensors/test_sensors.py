import json
import re
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import dagster as dg
import pytest

from citegraph import runner
from citegraph.assets.naming import todays_partition
from citegraph.definitions import citegraph_definitions
from citegraph.erase.requests import Request, file_request
from citegraph.ingest import IngestOptions, ingest
from citegraph.resources import Work
from tests.sensors.ticks import hand_over, tick
from tests.support import episode, triple

NOTE = episode("n1", "2020-01-01", triple("Ines Tull", "lives_in", "Cobh"))


def test_the_inbox_sensor_launches_nothing_while_its_last_run_is_going(clinic, instance):
    hand_over(clinic, NOTE)
    [request] = tick(clinic, instance, "inbox_sensor").run_requests
    assert request.partition_key == todays_partition()
    clinic.configure("[sources.ward]")
    [request] = tick(clinic, instance, "inbox_sensor").run_requests
    assert request.partition_key == todays_partition("ward")
    run = instance.add_run(dg.DagsterRun("build", tags={"dagster/sensor_name": "inbox_sensor"}))
    assert not tick(clinic, instance, "inbox_sensor").run_requests
    instance.report_run_failed(run)
    assert tick(clinic, instance, "inbox_sensor").run_requests


def test_what_an_erasure_took_from_the_inbox_still_gets_its_build(clinic, instance):
    hand_over(clinic, {"content": "Ines Tull lives in Cobh."})
    instance.add_dynamic_partitions("source_and_ingest_day", [todays_partition()])
    erase = citegraph_definitions(clinic.data).resolve_job_def("erase")
    first_two = [dg.AssetKey("raw_episodes"), dg.AssetKey("extracted_triples")]
    erase.execute_in_process(instance=instance, partition_key=todays_partition(), asset_selection=first_two)
    with clinic.store.session() as session:
        assert (session.manifest.rows("stored_episodes"), session.manifest.rows("extractions")) == (1, 0)
    assert tick(clinic, instance, "inbox_sensor").run_requests


def test_the_erasure_sensors_launch_only_for_what_is_due(clinic, instance):
    clinic.configure("[sources.ward]")
    ingest(clinic.store, IngestOptions([clinic.write(NOTE)], source="ward"))
    days_old = (datetime.now(UTC) - datetime(2020, 1, 1, tzinfo=UTC)).days
    clinic.configure(f"[sources.ward]\nretain_days = {days_old + 2}")
    (clinic.data / "requests" / "unreadable.json").write_text("{")
    for sensor in ("retention_sensor", "erasure_request_sensor"):
        assert not tick(clinic, instance, sensor).run_requests

    clinic.configure(f"[sources.ward]\nretain_days = {days_old}")
    file_request(clinic.store.folder, Request(subject="Ines Tull"))
    for sensor in ("retention_sensor", "erasure_request_sensor"):
        [request] = tick(clinic, instance, sensor).run_requests
        assert request.partition_key == todays_partition("ward")
    instance.add_run(dg.DagsterRun("erase"))
    assert not tick(clinic, instance, "retention_sensor").run_requests


def test_the_documented_alerts_report_a_failed_command_and_a_refused_file(clinic, instance, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
    recipe, alerts = {}, []
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], recipe)

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            alerts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Webhook) as webhook:
        threading.Thread(target=webhook.serve_forever, daemon=True).start()
        monkeypatch.setenv("ALERT_URL", f"http://127.0.0.1:{webhook.server_port}")

        def evaluate(sensor, cursor=None):
            context = dg.build_sensor_context(instance, cursor, definitions=recipe["defs"], sensor_name=sensor.name)
            return sensor.evaluate_tick(context).cursor

        cursors = {sensor: evaluate(sensor) for sensor in recipe["defs"].sensors}
        hand_over(clinic, {"content": 5, "triples": 5})
        with pytest.raises(ZeroDivisionError):
            runner.build(clinic.data, Work(on_progress=lambda *_: 1 / 0))
        runner.build(clinic.data)
        for sensor, cursor in cursors.items():
            evaluate(sensor, cursor)
        webhook.shutdown()
    failed, warned = alerts
    assert "raw_episodes" in failed and "all_input_is_in" in warned
