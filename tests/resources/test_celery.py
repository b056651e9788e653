"""Extraction and shards on two real Celery workers, over Redis, with Dagster's storage in Postgres."""

import base64
import json
import os
import re
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import dagster as dg

from citegraph import runner
from citegraph.pipeline.stages import STAGES
from tests.extract.oracle import is_reading, notes, oracle
from tests.model_server import ModelServer
from tests.postgres import postgres
from tests.processes import PATIENCE_SECONDS, eventually, free_port, is_listening, kill, running
from tests.support import Clinic

FACTS = """SELECT subject, predicate, object, status, id, quote, quote_start
    FROM facts JOIN citations USING (fact_id) JOIN episodes USING (episode_id) ORDER BY ALL"""


def test_two_workers_build_the_same_graph_though_one_is_killed(clinic, program, tmp_path):
    port, records = free_port(), [note | {"namespace": f"ward{n % 4}"} for n, note in enumerate(notes(40))]
    # Redis writes every command that changes it to its append-only file, so that file holds all that it was sent.
    redis = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--appendonly", "yes"]
    reading, may_answer = threading.Semaphore(0), threading.Event()

    def held_oracle(request):
        if is_reading(request):
            reading.release()
        may_answer.wait(PATIENCE_SECONDS)
        return oracle(request)

    with ExitStack() as stack:
        server = stack.enter_context(ModelServer(held_oracle))
        stack.callback(may_answer.set)
        fan_out = f'executor = "celery"\nextraction_steps = 2\nbroker = "redis://127.0.0.1:{port}/0"'
        clinic.configure(f"{server.config('concurrency = 1')}[dagster]\n{fan_out}\nredeliver_seconds = 5")
        address, dump = stack.enter_context(postgres(program, tmp_path / "postgres.log"))
        clinic.store.folder.create()
        settings = Path(runner.__file__).with_name("dagster.yaml").read_text()
        storage = f"storage:\n  postgres:\n    postgres_url: {address}\n"
        (clinic.store.folder.dagster / "dagster.yaml").write_text(settings + storage)
        stack.enter_context(running(redis, tmp_path / "redis.log", cwd=tmp_path))
        eventually(lambda: is_listening(port))

        def start_worker(name):
            command = [sys.executable, "-m", "celery", "-A", "citegraph.resources.worker", "worker", "-c1", "-n", name]
            log, environment = tmp_path / f"{name}.log", os.environ | {"CITEGRAPH_DATA": str(clinic.data)}
            return stack.enter_context(running([*command, "-l", "info"], log, cwd=tmp_path, env=environment))

        doomed, _ = start_worker("first"), start_worker("second")
        eventually(lambda: all(" ready." in (tmp_path / f"{name}.log").read_text() for name in ("first", "second")))
        command = clinic.command("build", clinic.write(*records), "--json")
        build = stack.enter_context(running(command, tmp_path / "build.log"))
        # Each worker makes one call at a time, so two calls in flight are two workers in the middle of their steps.
        for _ in range(2):
            eventually(lambda: reading.acquire(blocking=False) or build.poll() is not None)
        assert build.poll() is None, (tmp_path / "build.log").read_text()
        kill(doomed)
        may_answer.set()
        # Workers look for abandoned steps every 100 s, and when they start. This one is abandoned after 5 s.
        time.sleep(6)
        start_worker("restarted")
        assert build.wait(PATIENCE_SECONDS) == 0, (tmp_path / "build.log").read_text()

        local = Clinic(tmp_path / "local", server.config())
        local.build(*records)
        with runner.open_instance(clinic.store.folder) as instance:
            assert {run.status for run in instance.get_runs()} == {dg.DagsterRunStatus.SUCCESS}
            logs = (instance.all_logs(run.run_id, dg.DagsterEventType.STEP_OUTPUT) for run in instance.get_runs())
            outputs = {entry.step_key: entry.dagster_event.step_output_data.metadata for log in logs for entry in log}
        told_dagster = dump()

    printed = (tmp_path / "build.log").read_text()
    assert json.loads(printed[printed.index("{") :])["extraction"]["done"] == len(records)
    assert len(clinic.sql(FACTS)) == len(records)
    assert clinic.sql(FACTS) == local.sql(FACTS)
    assert [metadata["shards"].value for metadata in outputs.values() if "shards" in metadata] == [1] * 2 * len(STAGES)
    assert b"deconflict_2_of_2" in told_dagster and not list(clinic.store.folder.dagster.rglob("*.db"))

    sent = b"".join(path.read_bytes() for path in tmp_path.rglob("*.aof"))
    sent += b"".join(base64.b64decode(body) for body in re.findall(rb'"body": "([\w+/=]+)"', sent))
    assert b"step_keys_to_execute" in sent and b"STEP_SUCCESS" in sent
    assert not re.search(rb"Person\d+ |Town\d+\.|lives in|batch-1|ward\d", sent + told_dagster)


def test_without_a_broker_episodes_stay_pending_and_the_rest_is_published(clinic):
    clinic.configure(f'[dagster]\nexecutor = "celery"\nbroker = "redis://127.0.0.1:{free_port()}/0"')
    result = clinic.cli("build", clinic.write(*notes(2)))
    assert result.exit_code == 2
    assert "Redis can't be reached; check dagster.broker" in result.output
    assert clinic.sql("SELECT extraction, count(*) FROM episodes GROUP BY 1") == [("pending", 2)]
