"""Running the jobs in this process, on the data folder's own Dagster instance, so that the UI shows those runs."""

import os
from collections.abc import Callable
from pathlib import Path

import dagster as dg
from filelock import FileLock

from citegraph.assets.naming import Naming, todays_partition
from citegraph.definitions import citegraph_definitions
from citegraph.erase.plan import plan
from citegraph.erase.preview import Preview
from citegraph.erase.receipt import Receipt, read_receipts
from citegraph.erase.requests import Request, file_request
from citegraph.errors import CitegraphError
from citegraph.records import DEFAULT
from citegraph.resources import Work
from citegraph.store import DataFolder, Store

DataDir = str | os.PathLike[str] | None
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def open_instance(folder: DataFolder) -> dg.DagsterInstance:
    folder.create()
    # Two processes that both find no instance would both try to create its tables.
    with FileLock(folder.dagster / "setup.lock"):
        if not (settings := folder.dagster / "dagster.yaml").exists():
            settings.write_bytes(Path(__file__).with_name("dagster.yaml").read_bytes())
        instance = dg.DagsterInstance.from_config(str(folder.dagster))
        instance.add_dynamic_partitions(Naming().partitions_name, [])
        return instance


def build(data_dir: DataDir = None, work: Work | None = None) -> Work:
    """Ingest, apply retention, extract and publish. Bad records don't raise: they are in the reports."""
    work = work or Work()
    return _run("build", data_dir, work, todays_partition(work.options.source or DEFAULT))


def publish(data_dir: DataDir = None) -> Work:
    return _run("publish", data_dir, Work(), None)


def erase_what_is_due(data_dir: DataDir = None, work: Work | None = None, partition: str | None = None) -> Work:
    return _run("erase", data_dir, work or Work(), partition or todays_partition())


def erase(
    data_dir: DataDir, request: Request, on_preview: Callable[[Preview], None] | None = None
) -> tuple[Receipt | None, Work]:
    """Queue a request and serve it. There is no receipt if holds keep all that it asks for."""
    store = Store(data_dir)
    partitions = plan(store, request, with_preview=False).partitions
    request_id = file_request(store.folder, request)

    def show(receipt_id: str, preview: Preview) -> None:
        if on_preview and receipt_id == request_id:
            on_preview(preview)

    work = erase_what_is_due(data_dir, Work(on_preview=show), partitions[0] if partitions else None)
    # The daemon, or another command, may have served it first.
    with store.session() as session:
        return next((each for each in read_receipts(session.db) if each.receipt_id == request_id), None), work


def _run(job: str, data_dir: DataDir, work: Work, partition: str | None) -> Work:
    store = Store(data_dir)
    with store.session():
        pass  # A bad config or store is reported before Dagster is involved.
    definition = citegraph_definitions(data_dir, work=work).resolve_job_def(job)
    with open_instance(store.folder) as instance:
        if partition:
            instance.add_dynamic_partitions(Naming().partitions_name, [partition])
        result = definition.execute_in_process(_QUIET, instance, partition_key=partition, raise_on_error=False)
    if work.error:
        raise work.error
    if work.broken_invariants:
        raise CitegraphError(
            f"The last graph stays in place, since checks failed: {', '.join(work.broken_invariants)}."
        )
    if not result.success:
        raise CitegraphError("The run was stopped. Nothing is lost: the next build finishes it.")
    return work
