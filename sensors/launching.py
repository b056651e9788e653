"""What the sensors share. Run keys are stored by Dagster, so they hold digests and no text."""

import hashlib
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import dagster as dg

from citegraph.assets.naming import Naming

_RETRY_SECONDS = 3600


def started_sensor(
    name: str, job: Any, every_seconds: int
) -> Callable[[Callable[..., dg.SensorResult]], dg.SensorDefinition]:
    """The UI shows the decorated function's docstring."""
    running = dg.DefaultSensorStatus.RUNNING
    return lambda evaluate: dg.sensor(
        name=name, job=job, minimum_interval_seconds=every_seconds, default_status=running, description=evaluate.__doc__
    )(evaluate)


def launch(naming: Naming, partition: str, cause: object) -> dg.SensorResult:
    """One run for each `cause`, and one more each hour for as long as that cause remains."""
    digest = hashlib.sha256(repr(cause).encode(errors="replace")).hexdigest()[:8]
    request = dg.RunRequest(run_key=f"{digest}-{int(time.time() // _RETRY_SECONDS)}", partition_key=partition)
    return dg.SensorResult([request], dynamic_partitions_requests=[naming.partitions.build_add_request([partition])])


def is_running(instance: dg.DagsterInstance, job_name: str, minutes: int, tags: dict[str, str] | None = None) -> bool:
    """A run that was killed looks the same for ever, so one counts only for its first `minutes`."""
    since = datetime.now(UTC) - timedelta(minutes=minutes)
    runs = instance.get_runs(dg.RunsFilter(job_name=job_name, tags=tags, created_after=since))
    return any(not run.is_finished for run in runs)
