"""Results on their way to the store. A session is too dear for each one, so they are committed in batches."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from citegraph.core.database import Row
from citegraph.extract.backlog import Job, Method
from citegraph.extract.reflection import Findings, Rejection
from citegraph.extract.report import ExtractReport
from citegraph.extract.spans import Span
from citegraph.extract.standing import redacted_contents, still_standing
from citegraph.models.budget import note_spending
from citegraph.models.usage import Usage, record_usage
from citegraph.store import Session, Store
from citegraph.store.catalog import tables

FINDINGS = TypeAdapter(Findings)
_LEAST_SECONDS, _MOST_SECONDS = 1.0, 5.0
_WORK_TO_COMMIT_RATIO = 10
_UNPAID_PATIENCE = 10
"""What the local extractor read costs nothing to read again, so it is committed this many times less often."""
_LONGEST_REJECTED = 300


@dataclass(frozen=True)
class _Outcome:
    job: Job
    findings: Sequence[Findings] = ()
    status: str = "done"
    failure: str | None = None


class Outbox:
    def __init__(
        self,
        store: Store,
        method: Method,
        report: ExtractReport,
        shard: tuple[int, int] | None,
        on_outcome: Callable[[], None],
    ) -> None:
        self.settled: set[str] = set()
        """The episodes whose outcome has been committed."""
        self.usage = Usage()
        """What the run has spent so far. The next commit records what is new."""
        self._store = store
        self._method = method
        self.report = report
        self._shard = shard
        """None outside a build, whose judge has to know what is left of the budget."""
        self._on_outcome = on_outcome
        self._recorded = Usage()
        self._outcomes: list[_Outcome] = []
        self._drafts: dict[tuple[str, Span], tuple[Job, Findings]] = {}
        self._patience = _UNPAID_PATIENCE if method.extractor == "local" else 1
        self._due = time.monotonic() + _LEAST_SECONDS * self._patience

    def done(self, job: Job, findings: Sequence[Findings]) -> None:
        self._outcomes.append(_Outcome(job, findings))
        self._on_outcome()

    def failed(self, job: Job, reason: str) -> None:
        self._outcomes.append(_Outcome(job, status="failed", failure=reason))
        self._on_outcome()

    def unread(self, job: Job, reason: str) -> None:
        self._outcomes.append(_Outcome(job, status="unread", failure=reason))
        self._on_outcome()

    def draft(self, job: Job, piece: Span, findings: Findings) -> None:
        self._drafts[job.episode.episode_id, piece] = job, findings

    def commit_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.commit()

    def commit(self) -> None:
        """Nothing is stored of an episode that has since gone or been cut, or that was read beside one that has."""
        if not (self._outcomes or self._drafts or self.usage != self._recorded):
            return
        started = time.monotonic()
        with self._store.session() as session:
            jobs = [outcome.job for outcome in self._outcomes] + [job for job, _ in self._drafts.values()]
            standing = still_standing(session, {episode_id for job in jobs for episode_id in job.episode_ids})
            cut = redacted_contents(session, standing)
            seen = [passage for job in jobs for passage in (job.episode, *job.context) if passage.episode_id in cut]
            standing -= {each.episode_id for each in seen if not cut[each.episode_id].endswith(each.content)}
            outcomes = [outcome for outcome in self._outcomes if standing.issuperset(outcome.job.episode_ids)]
            done = {outcome.job.episode.episode_id for outcome in outcomes if outcome.failure is None}
            drafts = [
                self._row(job, piece_start=start, piece_end=end, findings=FINDINGS.dump_json(findings).decode())
                for (episode_id, (start, end)), (job, findings) in self._drafts.items()
                if episode_id not in done and standing.issuperset(job.episode_ids)
            ]
            session.append_rows("drafts", drafts)
            if outcomes:
                self._write(session, outcomes)
            record_usage(session, "extraction", self.usage - self._recorded)
            if self._shard:
                note_spending(session, self._shard, self.usage)
        self._outcomes, self._drafts, self._recorded = [], {}, self.usage
        self.settled.update(outcome.job.episode.episode_id for outcome in outcomes)
        pause = (time.monotonic() - started) * _WORK_TO_COMMIT_RATIO
        self._due = time.monotonic() + min(max(pause, _LEAST_SECONDS), _MOST_SECONDS) * self._patience

    def _write(self, session: Session, outcomes: list[_Outcome]) -> None:
        statuses, triples, rejections = [], [], []
        for outcome in outcomes:
            job = outcome.job
            statuses.append(self._row(job, status=outcome.status, reason=outcome.failure, extracted_at=session.now))
            for findings in outcome.findings:
                triples += [self._row(job, **vars(each), quote_end=each.quote_end) for each in findings.triples]
                rejections += [self._row(job, **_rejected(r), extracted_at=session.now) for r in findings.rejections]
        session.load_rows("outcomes", statuses, _columns("extractions"))
        session.load_rows("found_triples", triples, _columns("stored_triples"))
        session.run(Path(__file__).with_name("outbox.sql"))

        for table in ("rejections", "drafts"):
            session.delete(table, "episode_id IN (SELECT episode_id FROM outcomes WHERE status = 'done')")
        # Most episodes are read for the first time, and these tables are large.
        if session.value("SELECT count(*) FROM replaced_triples"):
            session.delete("stored_triples", "triple_id IN (SELECT triple_id FROM replaced_triples)")
        if session.value("SELECT bool_or(replaces) FROM new_extractions"):
            session.delete("extractions", "episode_id IN (SELECT episode_id FROM new_extractions)")
        session.append("extractions", "FROM new_extractions")
        self.report.triples += session.append("stored_triples", "FROM new_triples")
        self.report.gave_facts += session.value("FROM episodes_with_facts")
        self.report.rejected += session.append_rows("rejections", rejections)
        failures = [f"{outcome.job.label}: {outcome.failure}" for outcome in outcomes if outcome.status == "failed"]
        self.report.failures += failures
        self.report.failed += len(failures)
        self.report.unread += sum(outcome.status == "unread" for outcome in outcomes)
        self.report.done += sum(outcome.status == "done" for outcome in outcomes)

    def _row(self, job: Job, **more: object) -> Row:
        return {"episode_id": job.episode.episode_id, "episode_ids": job.episode_ids, **self._method._asdict(), **more}


def _rejected(rejection: Rejection) -> Row:
    proposed = rejection.candidate
    words = {key: getattr(proposed, key)[:_LONGEST_REJECTED] for key in ("subject", "predicate", "object", "quote")}
    return words | {"negated": proposed.negated, "reason": rejection.reason}


def _columns(table: str) -> dict[str, str]:
    return {name: column.type for name, column in tables()[table].columns.items()}
