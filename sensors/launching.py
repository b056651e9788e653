"""What the sensors share. Run keys are stored by Dagster, so they hold digests and no text."""

import hashlib
import time
from datetime import UTC, datetime, timedelta

import dagster as dg

from citegraph.assets.naming import Naming

_RETRY_SECONDS = 3600


def launch(naming: Naming, partition: str, cause: object) -> dg.SensorResult:
    """One run for each `cause`, and one more each hour for as long as that cause remains."""
    digest = hashlib.sha256(repr(cause).encode(errors="replace")).hexdigest()[:8]
    request = dg.RunRequest(run_key=f"{digest}-{int(time.time() // _RETRY_SECONDS)}", partition_key=partition)
    return dg.SensorResult([request], dynamic_partitions_requests=[naming.partitions.build_add_request([partition])])


def last_run_is_going(context: dg.SensorEvaluationContext) -> bool:
    """A run that was killed looks the same for ever, so one counts only for its first hour."""
    since = datetime.now(UTC) - timedelta(seconds=_RETRY_SECONDS)
    launched = dg.RunsFilter(tags={"dagster/sensor_name": context.sensor_name}, created_after=since)
    return any(not run.is_finished for run in context.instance.get_runs(launched, limit=1))
