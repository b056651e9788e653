"""Running the jobs from this process, on the data folder's own Dagster instance, so that the UI shows those runs."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
from filelock import FileLock

from citegraph.assets.naming import ASSET_OF_STAGE, Naming, todays_partition
from citegraph.assets.triples import extraction_of
from citegraph.core.errors import CitegraphError
from citegraph.core.records import DEFAULT
from citegraph.definitions import build_job, citegraph_definitions
from citegraph.erase.plan import Plan, plan
from citegraph.erase.preview import Preview
from citegraph.erase.receipt import Receipt, read_receipts
from citegraph.erase.requests import Request, file_request
from citegraph.resources import ExtractorResource, Work
from citegraph.resources.event_log import instance_in
from citegraph.resources.executor import why_no_worker_is_ready
from citegraph.sensors.recovery import HOST_TAG, fail_dead_runs
from citegraph.store import DataFolder, Store
from citegraph.store.files import write_atomically

DataDir = str | os.PathLike[str] | None
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def open_instance(folder: DataFolder, partition: str | None = None) -> dg.DagsterInstance:
    """The folder's instance, made if need be, and with the partition among its own."""
    folder.create()
    # Two processes that both find no instance would both try to create its tables.
    with FileLock(folder.dagster / "setup.lock"):
        if not (settings := folder.dagster / "dagster.yaml").exists():
            write_atomically(settings, Path(__file__).with_name("dagster.yaml").read_bytes(), folder.dagster)
        instance = instance_in(folder.dagster)
        instance.add_dynamic_partitions(Naming().partitions_name, [partition] if partition else [])
        return instance


def build(data_dir: DataDir = None, work: Work | None = None) -> Work:
    """Ingest, apply retention, extract and publish. Bad records don't raise: they are in the reports."""
    work = work or Work()
    partition = todays_partition(work.options.source or DEFAULT, Store(data_dir).config.sources)
    with _runs(data_dir, work, partition) as runs:
        if runs.store.config.dagster.executor == "in_process":
            runs.here("build", partition)
        else:
            # Paths and messages can't leave this process, so the first and the last asset stay here.
            runs.here("build", partition, only="raw_episodes")
            runs.here("publish", only="published_graph" if runs.elsewhere(partition) else None)
    return work


def publish(data_dir: DataDir = None, work: Work | None = None) -> Work:
    with _runs(data_dir, work or Work(), None) as runs:
        runs.here("publish")
    return runs.work


def erase_what_is_due(data_dir: DataDir = None, work: Work | None = None, partition: str | None = None) -> Work:
    partition = partition or todays_partition()
    with _runs(data_dir, work or Work(), partition) as runs:
        runs.here("erase", partition)
    return runs.work


def erase(
    data_dir: DataDir,
    request: Request,
    on_preview: Callable[[Preview], None] | None = None,
    planned: Plan | None = None,
) -> tuple[Receipt | None, Work]:
    """Queue a request and serve it. There is no receipt if holds keep all that it asks for."""
    store = Store(data_dir)
    partitions = (planned or plan(store, request, with_preview=False)).partitions
    request_id = file_request(store.folder, request, confirmed=True)

    def show(receipt_id: str, preview: Preview) -> None:
        if on_preview and receipt_id == request_id:
            on_preview(preview)

    work = erase_what_is_due(data_dir, Work(on_preview=show), partitions[0] if partitions else None)
    # The daemon, or another command, may have served it first.
    with store.session() as session:
        return next((each for each in read_receipts(session.db) if each.receipt_id == request_id), None), work


@dataclass(frozen=True)
class _Runs:
    """The runs of one command."""

    store: Store
    definitions: dg.Definitions
    instance: dg.DagsterInstance
    work: Work

    def here(self, job: str, partition: str | None = None, only: str | None = None) -> None:
        result = self.definitions.resolve_job_def(job).execute_in_process(
            _QUIET,
            self.instance,
            partition_key=partition,
            asset_selection=[dg.AssetKey(only)] if only else None,
            raise_on_error=False,
            tags={HOST_TAG: socket.gethostname()},
        )
        failure = _failure_of(result)
        if self.work.error:
            raise self.work.error
        if broken := ", ".join(self.work.broken_invariants):
            raise CitegraphError(f"The last graph stays in place, since checks failed: {broken}.")
        if failure:
            raise CitegraphError(f"Nothing is lost, but {failure}")

    def elsewhere(self, partition: str) -> bool:
        """Extraction and the stages. Like a model server that is down, a failure leaves episodes pending."""
        if reason := why_no_worker_is_ready(self.store.config.dagster):
            self.work.extraction.stopped = reason
            return False
        if notice := ExtractorResource().cost_notice(self.store):
            self.work.on_notice(notice)
        self.work.on_progress("Extracting and computing in other processes", 0, 1)
        folder = str(self.store.folder.root)
        result = dg.execute_job(
            dg.build_reconstructable_job(build_job.__module__, build_job.__name__, (folder,), None, os.sep),
            self.instance,
            run_config=_QUIET,
            tags={"dagster/partition": partition, HOST_TAG: socket.gethostname()},
            asset_selection=[dg.AssetKey(name) for name in ("extracted_triples", *ASSET_OF_STAGE.values())],
        )
        self.work.extraction = extraction_of(self.instance, result.run_id)
        if failure := _failure_of(result):
            self.work.extraction.stopped = f"{failure}. `citegraph extract` does the same work in this terminal"
        return not failure


@contextmanager
def _runs(data_dir: DataDir, work: Work, partition: str | None) -> Iterator[_Runs]:
    store = work.store = Store(data_dir)
    definitions = citegraph_definitions(data_dir, work=work)
    with store.session():
        pass  # A bad store is reported before a run is recorded.
    with open_instance(store.folder, partition) as instance:
        fail_dead_runs(instance, Naming())
        yield _Runs(store, definitions, instance, work)


def _failure_of(result: dg.ExecuteInProcessResult | dg.JobExecutionResult) -> str | None:
    """Dagster takes Ctrl-C for itself, so it is raised again here."""
    if result.success:
        return None
    error = result.all_events[-1].job_failure_data.error if result.all_events[-1].is_job_failure else None
    if error and error.cls_name in (KeyboardInterrupt.__name__, dg.DagsterExecutionInterruptedError.__name__):
        raise KeyboardInterrupt
    return f"Dagster's run {result.run_id} failed" + (f": {error.message.strip()}" if error else "")
