"""Going on after a run that died or an outage, and keeping the check on input true between runs."""

import os
import socket
from datetime import timedelta

import dagster as dg

from citegraph.assets.checks import check_input, input_spec
from citegraph.assets.naming import UNFINISHED_TAG, Naming, todays_partition
from citegraph.core.dates import utc_now
from citegraph.resources import StoreResource
from citegraph.resources.discretion import discreetly
from citegraph.sensors.jobs import Jobs
from citegraph.sensors.launching import backing_off, config_version, started_sensor
from citegraph.store import Store

HOST_TAG = "citegraph/host"
"""On a command's run. The daemon's run where the sensors do."""
_RETRIES_TAG = "citegraph/retries"
_MOST_RETRIES = 6
"""Each asks a model again about the episodes that failed, so after these only other builds do."""
_TIME_TO_START = timedelta(minutes=5)
_Status = dg.DagsterRunStatus


def recovery_sensor(naming: Naming, jobs: Jobs, store: StoreResource) -> dg.SensorDefinition:
    @started_sensor(naming.name("recovery_sensor"), jobs.build, every_seconds=15)
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Marks dead runs as failed, builds again after a build that didn't finish, and renews the check on input."""
        instance = context.instance
        fail_dead_runs(instance, naming)
        with discreetly():
            if not (folder := store.folder()).manifest.exists():
                return dg.SensorResult(skip_reason="Nothing is stored yet.")
            runs = [each for each in instance.get_run_records(limit=100) if naming.is_ours(each.dagster_run)]
            if runs and not runs[0].dagster_run.is_finished:
                return dg.SensorResult(skip_reason="A run is going.")
            if folder.graph.exists() and (renewed := _renewed_check(instance, naming, store.open())):
                return dg.SensorResult(asset_events=[renewed])
            other_jobs = (jobs.erase.name, jobs.publish.name)
            last = next((each for each in runs if each.dagster_run.job_name not in other_jobs), None)
            return _resume(instance, naming, last, config_version(folder))

    return sensor


def fail_dead_runs(instance: dg.DagsterInstance, naming: Naming) -> None:
    """Dagster's own launcher doesn't notice that a run's process has gone, as it does when a terminal is closed."""
    if not isinstance(instance.run_launcher, dg.DefaultRunLauncher):
        return
    going = dg.RunsFilter(statuses=[_Status.NOT_STARTED, _Status.STARTING, _Status.STARTED, _Status.CANCELING])
    for record in instance.get_run_records(going):
        run, here = record.dagster_run, socket.gethostname()
        if naming.is_ours(run) and run.tags.get(HOST_TAG, here) == here and _is_dead(instance, record):
            instance.report_run_failed(run, "Its process has gone. Nothing is lost: the next build goes on from there.")


def _is_dead(instance: dg.DagsterInstance, record: dg.RunRecord) -> bool:
    starts = instance.all_logs(record.dagster_run.run_id, dg.DagsterEventType.RUN_START)
    if not starts or not (pid := starts[-1].get_dagster_event().pid):
        return utc_now() - record.update_timestamp > _TIME_TO_START
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _renewed_check(instance: dg.DagsterInstance, naming: Naming, store: Store) -> dg.AssetCheckEvaluation | None:
    """A request can be refused, and a refused file deleted, with no run."""
    key, now = input_spec(naming.key("published_graph")).key, check_input(store)
    record = instance.get_latest_asset_check_evaluation_record(key)
    shown = record.evaluation if record else None
    if now.passed if shown is None else shown.description == now.description:
        return None
    return dg.AssetCheckEvaluation(
        key.asset_key, key.name, now.passed, now.metadata, severity=now.severity, description=now.description
    )


def _resume(
    instance: dg.DagsterInstance, naming: Naming, last: dg.RunRecord | None, config_changed: int | None
) -> dg.SensorResult:
    if not last or (last.dagster_run.is_success and UNFINISHED_TAG not in last.dagster_run.tags):
        return dg.SensorResult(skip_reason="The last build left nothing to try again.")
    retries = int(last.dagster_run.tags.get(_RETRIES_TAG, 0))
    if (config_changed or 0) / 1e9 < last.create_timestamp.timestamp():
        if retries >= _MOST_RETRIES:
            return dg.SensorResult(skip_reason=f"{retries} tries have not helped. The nightly build goes on trying.")
        if waiting := backing_off(last, retries):
            return waiting
    instance.add_dynamic_partitions(naming.partitions_name, [partition := todays_partition()])
    tags = {_RETRIES_TAG: str(retries + 1)}
    return dg.SensorResult([dg.RunRequest(last.dagster_run.run_id, partition_key=partition, tags=tags)])
