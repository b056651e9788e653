"""What Dagster loads. A host project calls `citegraph_definitions` and merges the result with its own."""

import os
from collections.abc import Sequence

import dagster as dg

from citegraph.assets import Naming, all_assets, invariant_checks
from citegraph.config import load_config
from citegraph.resources import ExtractorResource, JudgeResource, StoreResource, Work
from citegraph.sensors.erasure import request_sensor, retention_sensor
from citegraph.sensors.inbox import inbox_sensor
from citegraph.sensors.jobs import define_jobs
from citegraph.sensors.nightly import nightly_schedule
from citegraph.store import DataFolder


def citegraph_definitions(
    data_dir: str | os.PathLike[str] | None = None,
    key_prefix: str | Sequence[str] = (),
    upstream: Sequence[dg.AssetKey] = (),
    work: Work | None = None,
) -> dg.Definitions:
    """`upstream` are the assets that fill the inbox; `raw_episodes` depends on them."""
    folder = DataFolder.locate(data_dir)
    naming = Naming((key_prefix,) if isinstance(key_prefix, str) else tuple(key_prefix))
    store, jobs = StoreResource(data_dir=str(folder.root)), define_jobs(naming)
    return dg.Definitions(
        assets=all_assets(naming, upstream),
        asset_checks=invariant_checks(naming),
        jobs=[jobs.build, jobs.erase, jobs.publish],
        schedules=[nightly_schedule(naming, jobs, load_config(folder.root).schedule)],
        sensors=[sensor(naming, jobs, store) for sensor in (inbox_sensor, retention_sensor, request_sensor)],
        resources={
            "citegraph_store": store,
            "citegraph_extractor": ExtractorResource(),
            "citegraph_judge": JudgeResource(),
            "citegraph_work": dg.ResourceDefinition(lambda _: work or Work(), description="Never stored."),
        },
    )


@dg.definitions
def defs() -> dg.Definitions:
    # A process for each step would cost far more than the steps do.
    return dg.Definitions.merge(citegraph_definitions(), dg.Definitions(executor=dg.in_process_executor))
