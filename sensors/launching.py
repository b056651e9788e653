"""What the sensors share. Run keys are stored by Dagster, so they hold digests and no text."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import dagster as dg

from citegraph.assets.naming import Naming
from citegraph.core.config import CONFIG_FILE
from citegraph.core.dates import utc_now
from citegraph.store import DataFolder

_CAUSE_TAG = "citegraph/cause"


def started_sensor(
    name: str, job: Any, every_seconds: int
) -> Callable[[Callable[..., dg.SensorResult]], dg.SensorDefinition]:
    """The UI shows the decorated function's docstring."""
    running = dg.DefaultSensorStatus.RUNNING
    return lambda evaluate: dg.sensor(
        name=name, job=job, minimum_interval_seconds=every_seconds, default_status=running, description=evaluate.__doc__
    )(evaluate)


def launch(
    instance: dg.DagsterInstance, naming: Naming, folder: DataFolder, partition: str, cause: object
) -> dg.SensorResult:
    """One run for each `cause`. While that remains, another after 1, 4 and 16 minutes, and then each hour."""
    digest = hashlib.sha256(repr((cause, config_version(folder))).encode(errors="replace")).hexdigest()[:8]
    earlier = instance.get_run_records(dg.RunsFilter(tags={_CAUSE_TAG: digest}))
    if earlier and (waiting := backing_off(earlier[0], len(earlier) - 1)):
        return waiting
    request = dg.RunRequest(f"{digest}-{len(earlier)}", partition_key=partition, tags={_CAUSE_TAG: digest})
    return dg.SensorResult([request], dynamic_partitions_requests=[naming.partitions.build_add_request([partition])])


def backing_off(last: dg.RunRecord, retries: int) -> dg.SensorResult | None:
    due = last.update_timestamp + timedelta(minutes=min(4**retries, 60))
    if utc_now() >= due:
        return None
    state = "left work undone" if last.dagster_run.is_finished else "is not over"
    return dg.SensorResult(
        skip_reason=f"Run {last.dagster_run.run_id[:8]} {state}. The next try is at {due:%H:%M} UTC."
    )


def config_version(folder: DataFolder) -> int | None:
    """Part of every cause, so that a mended config is tried at once."""
    path = folder.root / CONFIG_FILE
    return path.stat().st_mtime_ns if path.exists() else None


def is_running(instance: dg.DagsterInstance, job_name: str, minutes: int, tags: dict[str, str] | None = None) -> bool:
    """A run that died on another machine looks the same for ever, so one counts only for its first `minutes`."""
    since = utc_now() - timedelta(minutes=minutes)
    runs = instance.get_runs(dg.RunsFilter(job_name=job_name, tags=tags, created_after=since))
    return any(not run.is_finished for run in runs)
