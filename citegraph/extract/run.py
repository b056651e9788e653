"""Extracting every episode that is not yet done."""

import hashlib
import json
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

from filelock import FileLock

from citegraph.core.config import Config
from citegraph.extract.backlog import Entry, Job, Method, Redo, define_backlog, jobs, read_backlog, wants_parser
from citegraph.extract.interface import Extractor, failure_reason
from citegraph.extract.outbox import Outbox
from citegraph.extract.reflection import Reflection
from citegraph.extract.report import ExtractReport
from citegraph.extract.standing import Standing, episode_files
from citegraph.models.budget import BudgetError
from citegraph.models.errors import ExtractorUnavailableError, LanguageError
from citegraph.store import Session, Store

__all__ = ["ExtractReport", "Redo", "current_method", "extract", "is_idle", "take_supplied"]

# An episode whose context is erased during one pass is read without it in the next.
_MOST_PASSES = 3


def extract(
    store: Store,
    on_progress: Callable[[int, int], None] | None = None,
    shard: tuple[int, int] = (0, 1),
    redo: Redo | None = None,
    download: bool = True,
) -> ExtractReport:
    """Extract what is pending or failed in the i-th of n slices. The first slice takes supplied triples as well.

    Results are committed as they come. A bad key, a spent budget or a dead server sets `stopped` and raises nothing.
    Without the encoder, which is fetched only if `download`, the grammar reads alone and `missing_encoder` says why.
    """
    report = ExtractReport()
    with store.session() as session:
        if not redo and is_idle(session, shard):
            return report
        if not _backlog(session, report, shard) and not redo:
            return report
    extractor, report.missing_encoder = _local_extractor(store.config, download)
    method = _method(store.config, extractor, report.missing_encoder)
    # A second build waits here, then finds the work done. Erasure never takes this lock.
    with FileLock(store.folder.store / f"extraction-{shard[0]}-of-{shard[1]}.lock"):
        try:
            progress = on_progress or (lambda done, total: None)
            _work_through_backlog(store, extractor, method, report, progress, shard, redo)
        except ExtractorUnavailableError as error:
            report.stopped, report.out_of_budget = str(error), int(isinstance(error, BudgetError))
            with store.session() as session:
                report.pending = sum(entry.is_pending for entry in _backlog(session, report, shard))
    if report.missing_encoder:
        with store.session() as session:
            define_backlog(session, shard)
            report.awaiting_encoder = session.value("SELECT count(*) FROM wanted WHERE status = 'done'")
    return report


def extract_these(store: Store, entries: list[Entry]) -> ExtractReport:
    """Like `extract`, for entries of the backlog that someone is waiting for. It doesn't wait for a build's turn."""
    report = ExtractReport()
    if entries:
        local, report.missing_encoder = _local_extractor(store.config, download=True)
        outbox = Outbox(store, _method(store.config, local, report.missing_encoder), report, None, lambda: None)
        try:
            _extract_entries(store, local, entries, outbox, Standing(store), 1)
        except ExtractorUnavailableError as error:
            report.stopped = str(error)
        report.awaiting_encoder = report.done if report.missing_encoder else 0
    return report


def take_supplied(session: Session, report: ExtractReport) -> None:
    first = session.value("SELECT min(position) FROM episodes ANTI JOIN extractions USING (episode_id)")
    if first is None or not session.run(Path(__file__).with_name("supplied.sql"), first_unextracted=first):
        return
    session.run(Path(__file__).with_name("supplied_triples.sql"))
    report.triples += session.append("stored_triples", "FROM supplied_triples")
    report.gave_facts += session.value("SELECT count(*) FROM with_supplied WHERE gives_facts")
    report.done += session.append("extractions", "FROM supplied_extractions")


def is_idle(session: Session, shard: tuple[int, int] = (0, 1)) -> bool:
    """Whether the backlog was found empty, and nothing has changed since. It reads no table."""
    return bool(session.manifest.state.get("extraction_idle", {}).get(str(shard)) == _backlog_inputs(session))


def current_method(config: Config) -> Method:
    """It fetches nothing."""
    return _method(config, *_local_extractor(config, download=False))


def _method(config: Config, local: Extractor | None, missing_encoder: str | None) -> Method:
    if local:
        return Method(local.name, local.model, local.version, not missing_encoder if wants_parser(config) else None)
    from citegraph.extract.prompt import Prompt

    return Method("openai", config.extraction.model, Prompt(config).version)


def _work_through_backlog(
    store: Store,
    local: Extractor | None,
    method: Method,
    report: ExtractReport,
    on_progress: Callable[[int, int], None],
    shard: tuple[int, int],
    redo: Redo | None,
) -> None:
    finished, total = count(1), 0
    outbox = Outbox(store, method, report, shard, lambda: on_progress(min(next(finished), total), total))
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
        _extract_entries(store, local, entries, outbox, standing, shard[1])


def _extract_entries(
    store: Store, local: Extractor | None, entries: list[Entry], outbox: Outbox, standing: Standing, shards: int
) -> None:
    try:
        if local:
            _extract_locally(local, store.config, jobs(store, entries, standing), outbox)
        else:
            from citegraph.extract.calls import extract_with_model

            extract_with_model(store.config, jobs(store, entries, standing), outbox, standing, shards)
    finally:
        outbox.commit()
        vars(outbox.report).update(vars(outbox.usage))


def _extract_locally(extractor: Extractor, config: Config, todo: Iterable[Job], outbox: Outbox) -> None:
    for job in todo:
        try:
            candidates = extractor.extract(job.episode, job.context)
            findings = Reflection(config, job.episode, job.context).on(candidates)
        except ExtractorUnavailableError:
            raise
        except LanguageError as error:
            outbox.unread(job, str(error))
        except Exception as error:  # noqa: BLE001 - one odd text must not cost the others their facts
            outbox.failed(job, failure_reason(error))
        else:
            outbox.done(job, [findings])
        outbox.commit_if_due()


def _local_extractor(config: Config, download: bool) -> tuple[Extractor | None, str | None]:
    """The extractor, unless the config names a model instead, and why it lacks a parser that it should have."""
    if config.extraction.backend != "local":
        return None, None
    from citegraph.extract.local.extractor import LocalExtractor
    from citegraph.models.encoder import ModelUnavailableError
    from citegraph.models.parser import load_parser

    try:
        return LocalExtractor(config, load_parser(download) if wants_parser(config) else None), None
    except ModelUnavailableError as error:
        return LocalExtractor(config, None), str(error)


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
    entries = read_backlog(session) if define_backlog(session, shard, redo, current) else []
    # What awaits a missing encoder is not listed, and is still to be done.
    if not entries and not (current and current.has_parser is False):
        session.manifest.state.setdefault("extraction_idle", {})[str(shard)] = _backlog_inputs(session)
    return entries


def _backlog_inputs(session: Session) -> str:
    retention = {name: source.retain_days for name, source in session.config.sources.items()}
    # What a clock that ran ahead made to look expired is to be read once it is put right.
    last_run = session.manifest.state.get("retention")
    outcomes = list(session.manifest.files.get("extractions", ()))
    extractor = [session.config.extraction.backend, wants_parser(session.config)]
    inputs = [last_run, episode_files(session.manifest), outcomes, retention, extractor]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
