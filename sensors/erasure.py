"""The sensors that launch the erasure job, on the first partition that it hits. The run reports the others."""

import dagster as dg
from filelock import Timeout

from citegraph.assets.naming import Naming, todays_partition
from citegraph.erase.issuing import unfinished
from citegraph.erase.orders import partitions_of
from citegraph.erase.plan import due_without_a_request, partitions_hit
from citegraph.erase.requests import queued_requests
from citegraph.ingest.expiry import Expiry, waiting_at_last_run
from citegraph.resources import StoreResource
from citegraph.resources.discretion import discreetly
from citegraph.sensors.jobs import Jobs
from citegraph.sensors.launching import is_running, launch, started_sensor
from citegraph.status import refused_requests

_BUSY = "Another run has the store."


def retention_sensor(naming: Naming, jobs: Jobs, store: StoreResource) -> dg.SensorDefinition:
    @started_sensor(naming.name("retention_sensor"), jobs.erase, every_seconds=60)
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Erases episodes that are past their source's retain_days, or that a released hold had kept."""
        # An erasure that is under way looks like one that was cut short.
        if is_running(context.instance, jobs.erase.name, minutes=10):
            return dg.SensorResult(skip_reason="An erasure is running.")
        with discreetly():
            if not store.folder().manifest.exists():
                return dg.SensorResult(skip_reason="Nothing is stored yet.")
            try:
                with store.open().session(rehearsal=True, wait=False) as session:
                    expiry = Expiry(session)
                    orders, interrupted = due_without_a_request(session, expiry), unfinished(session)
                    # A run records that the brake has gone on or off, and its check shows that.
                    has_switched = expiry.is_braked != bool(waiting_at_last_run(session.manifest))
                    if not (orders or interrupted or has_switched):
                        waiting = expiry.summary()
                        return dg.SensorResult(skip_reason=waiting["notice"] if waiting else "Nothing is due.")
                    partitions = partitions_of(session, orders) or [todays_partition()]
            except Timeout:
                return dg.SensorResult(skip_reason=_BUSY)
            due = [(sorted(order.selection.episodes), order.selection.files) for order in orders]
            due += [draft["receipt_id"] for draft in interrupted]
            return launch(context.instance, naming, store.folder(), partitions[0], (due, expiry.is_braked))

    return sensor


def request_sensor(naming: Naming, jobs: Jobs, store: StoreResource) -> dg.SensorDefinition:
    @started_sensor(naming.name("erasure_request_sensor"), jobs.erase, every_seconds=15)
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Serves the erasure requests that are waiting in the data folder's requests/."""
        with discreetly():
            queue = [queued for queued in queued_requests(store.folder()) if queued.is_to_be_tried]
            if not queue:
                return dg.SensorResult(skip_reason=str(refused_requests(store.folder()) or "No request is waiting."))
            try:
                with store.open().session(rehearsal=True, wait=False) as session:
                    partitions = partitions_hit(session, queue[0]) or [todays_partition()]
            except Timeout:
                return dg.SensorResult(skip_reason=_BUSY)
            requests = [queued.request_id for queued in queue]
            return launch(context.instance, naming, store.folder(), partitions[0], requests)

    return sensor
