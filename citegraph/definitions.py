"""What Dagster loads. A host project calls `citegraph_definitions` and merges the result with its own."""

import os
from collections.abc import Sequence

import dagster as dg

from citegraph.assets import Naming, Upstream, all_assets
from citegraph.resources import ExtractorResource, JudgeResource, StoreResource, Work
from citegraph.resources.executor import executor_of
from citegraph.sensors.erasure import request_sensor, retention_sensor
from citegraph.sensors.inbox import inbox_sensor
from citegraph.sensors.jobs import define_jobs
from citegraph.sensors.nightly import nightly_schedule
from citegraph.sensors.recovery import recovery_sensor
from citegraph.store import DataFolder, Store

_SENSORS = (inbox_sensor, retention_sensor, request_sensor, recovery_sensor)


def citegraph_definitions(
    data_dir: str | os.PathLike[str] | None = None,
    key_prefix: str | Sequence[str] = (),
    upstream: Upstream = (),
    work: Work | None = None,
) -> dg.Definitions:
    """`upstream` are the assets that fill the inbox; `raw_episodes` depends on them."""
    store = StoreResource(data_dir=str(DataFolder.locate(data_dir).root))
    config = store.open().config
    naming = Naming((key_prefix,) if isinstance(key_prefix, str) else tuple(key_prefix))
    jobs = define_jobs(naming, executor_of(config.dagster))
    return dg.Definitions(
        assets=all_assets(naming, upstream, config.dagster.extraction_steps),
        jobs=[jobs.build, jobs.erase, jobs.publish],
        schedules=[nightly_schedule(naming, jobs, config.schedule)],
        sensors=[sensor(naming, jobs, store) for sensor in _SENSORS],
        resources={
            "citegraph_store": store,
            "citegraph_extractor": ExtractorResource(),
            "citegraph_judge": JudgeResource(),
            "citegraph_work": dg.ResourceDefinition(lambda _: work or Work(), description="Never stored."),
        },
    )


def build_job(data_dir: str) -> dg.JobDefinition:
    """How another process finds the job of a command's run."""
    return citegraph_definitions(data_dir).resolve_job_def("build")


@dg.definitions
def defs() -> dg.Definitions:
    # Dagster's default executor, a process for each step, would cost far more than the steps do.
    executor = executor_of(Store().config.dagster)
    return dg.Definitions.merge(citegraph_definitions(), dg.Definitions(executor=executor))
