"""Extracting every episode that is not yet done."""

import hashlib
import json
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

from filelock import FileLock

from citegraph.core.config import Config
from citegraph.extract.backlog import Entry, Job, Method, Redo, define_backlog, jobs, read_backlog
from citegraph.extract.interface import Extractor, failure_reason
from citegraph.extract.outbox import Outbox
from citegraph.extract.reflection import Reflection
from citegraph.extract.report import ExtractReport
from citegraph.extract.standing import Standing, episode_files
from citegraph.models.errors import ExtractorUnavailableError
from citegraph.store import Session, Store

__all__ = ["ExtractReport", "Redo", "current_method", "extract", "is_idle", "take_supplied"]

# An episode whose context is erased during one pass is read without it in the next.
_MOST_PASSES = 3


def extract(
    store: Store,
    on_progress: Callable[[int, int], None] | None = None,
    shard: tuple[int, int] = (0, 1),
    redo: Redo | None = None,
) -> ExtractReport:
    """Extract what is pending or failed in the i-th of n slices. The first slice takes supplied triples as well.

    Results are committed as they come. A bad key, a spent budget or a dead server sets `stopped` and raises nothing.
    """
    report = ExtractReport()
    with store.session() as session:
        if not redo and is_idle(session, shard):
            return report
        if not _backlog(session, report, shard) and not redo:
            return report
    # A second build waits here, then finds the work done. Erasure never takes this lock.
    with FileLock(store.folder.store / f"extraction-{shard[0]}-of-{shard[1]}.lock"):
        try:
            _work_through_backlog(store, report, on_progress or (lambda done, total: None), shard, redo)
        except ExtractorUnavailableError as error:
            report.stopped = str(error)
            with store.session() as session:
                report.pending = sum(entry.is_pending for entry in _backlog(session, report, shard))
    return report


def take_supplied(session: Session, report: ExtractReport) -> None:
    session.run(Path(__file__).with_name("supplied.sql"))
    report.triples += session.append("stored_triples", "FROM supplied_triples")
    report.done += session.append("extractions", "FROM supplied_extractions")


def is_idle(session: Session, shard: tuple[int, int] = (0, 1)) -> bool:
    """Whether the backlog was found empty, and nothing has changed since. It reads no table."""
    return bool(session.manifest.state.get("extraction_idle", {}).get(str(shard)) == _backlog_inputs(session))


def current_method(config: Config) -> Method:
    if config.extraction.backend == "openai":
        from citegraph.extract.prompt import Prompt

        return Method("openai", config.extraction.model, Prompt(config).version)
    extractor = _local_extractor(config)
    return Method(extractor.name, extractor.model, extractor.version)


def _work_through_backlog(
    store: Store,
    report: ExtractReport,
    on_progress: Callable[[int, int], None],
    shard: tuple[int, int],
    redo: Redo | None,
) -> None:
    method = current_method(store.config)
    finished, total = count(1), 0
    outbox = Outbox(store, method, report, lambda: on_progress(min(next(finished), total), total))
    standing = Standing(store)
    for passes in count():
        with store.session() as session:
            entries = _backlog(session, report, shard, redo, method)
        entries = [entry for entry in entries if entry.episode_id not in outbox.settled]
        report.pending = sum(entry.is_pending for entry in entries)
        if not entries or passes == _MOST_PASSES:
            return
        total = len(outbox.settled) + len(entries)
        on_progress(len(outbox.settled), total)
        try:
            if store.config.extraction.backend == "openai":
                from citegraph.extract.calls import extract_with_model

                extract_with_model(store.config, jobs(store, entries, standing), outbox, standing, shard[1])
            else:
                _extract_locally(store.config, jobs(store, entries, standing), outbox)
        finally:
            outbox.commit()
            vars(report).update(vars(outbox.usage))


def _extract_locally(config: Config, todo: Iterable[Job], outbox: Outbox) -> None:
    extractor = _local_extractor(config)
    for job in todo:
        try:
            candidates = extractor.extract(job.episode, job.context)
            findings = Reflection(config, job.episode, job.context).on(candidates)
        except ExtractorUnavailableError:
            raise
        except Exception as error:  # noqa: BLE001 - one odd text must not cost the others their facts
            outbox.failed(job, failure_reason(error))
        else:
            outbox.done(job, [findings])
        outbox.commit_if_due()


def _local_extractor(config: Config) -> Extractor:
    from citegraph.extract.local import LocalExtractor

    return LocalExtractor(config)


def _backlog(
    session: Session,
    report: ExtractReport,
    shard: tuple[int, int],
    redo: Redo | None = None,
    current: Method | None = None,
) -> list[Entry]:
    """Settle what needs no extractor, and list the rest."""
    if shard[0] == 0:
        take_supplied(session, report)
    define_backlog(session, shard, redo, current)
    entries = read_backlog(session)
    if not entries:
        session.manifest.state.setdefault("extraction_idle", {})[str(shard)] = _backlog_inputs(session)
    return entries


def _backlog_inputs(session: Session) -> str:
    retention = {name: source.retain_days for name, source in session.config.sources.items()}
    # What a clock that ran ahead made to look expired is to be read once it is put right.
    last_run = session.manifest.state.get("retention")
    inputs = [last_run, episode_files(session.manifest), list(session.manifest.files.get("extractions", ())), retention]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
