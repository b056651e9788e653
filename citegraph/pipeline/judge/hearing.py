"""Putting questions to the model in batches, and storing the answers."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel

from citegraph.core.database import Row
from citegraph.extract.standing import Standing, episode_files, still_standing
from citegraph.models.budget import Budget, take_spending
from citegraph.models.chat import ChatClient, prompt_tokens
from citegraph.models.errors import MOST_ERRORS_IN_A_ROW, EpisodeError, ExtractorUnavailableError, RequestError
from citegraph.models.usage import Usage, record_usage
from citegraph.pipeline.judge.report import JudgeReport
from citegraph.pipeline.shards import refresh
from citegraph.pipeline.stages import RESOLVE
from citegraph.resolve.keys import define_keys
from citegraph.store import Session, Store

_HERE = Path(__file__).parent
# A verdict goes when any episode of its call does, so a larger batch would cost more to erase from.
_BATCH = 8
_RULING_TOKENS = 10


class _Ruling(BaseModel):
    number: int
    answer: Literal["yes", "no", "unsure"]


class Rulings(BaseModel):
    rulings: list[_Ruling]


@dataclass(frozen=True)
class _Subject:
    """One kind of question. `name`.sql lists those not yet asked, and `name`.md is the prompt."""

    name: str
    table: str
    verdict: Callable[[str], Row]


_VERDICT_OF_ANSWER = {"yes": "same", "no": "different", "unsure": "unsure"}
_LOOK_ALIKES = _Subject("look_alikes", "identity_verdicts", lambda answer: {"verdict": _VERDICT_OF_ANSWER[answer]})
_CONTRADICTIONS = _Subject("contradictions", "conflict_verdicts", lambda answer: {"conflicts": answer == "yes"})


class _GoneError(Exception):
    """An episode of the batch has been erased, revised or has expired since it was read."""


def hear(store: Store) -> JudgeReport:
    report = JudgeReport()
    # A second build waits here, then finds the questions answered. Erasure never takes this lock.
    with FileLock(store.folder.store / "judge.lock"):
        with store.session() as session:
            spent = take_spending(session)
        try:
            with ChatClient(store.config.extraction, spent) as client:
                budget = Budget(store.config.extraction, 1, spent)
                hearing = _Hearing(store, client, budget, Standing(store), report)
                # Identity comes first, since only the triples of one entity can contradict each other.
                for count in hearing.run(_LOOK_ALIKES):
                    report.pairs_judged += count
                for count in hearing.run(_CONTRADICTIONS):
                    report.conflicts_judged += count
        except ExtractorUnavailableError as error:
            report.stopped = str(error)
    with store.session() as session:
        _spread_conflicts(session)
    return report


def _spread_conflicts(session: Session) -> None:
    if session.manifest.rows("conflict_verdicts"):
        refresh(session, RESOLVE)
        session.run(_HERE / "claims.sql")
        session.append("conflict_verdicts", (_HERE / "spread.sql").read_text("utf-8"))


@dataclass
class _Hearing:
    store: Store
    client: ChatClient
    budget: Budget
    standing: Standing
    report: JudgeReport
    usage: Usage = field(default_factory=Usage)
    errors_in_a_row: int = 0

    def run(self, subject: _Subject) -> Iterator[int]:
        """Yields the number of verdicts stored after each call."""
        system = (_HERE / f"{subject.name}.md").read_text("utf-8")
        for _, of_namespace in groupby(self._questions(subject), lambda question: question["namespace"]):
            questions = list(of_namespace)
            for start in range(0, len(questions), _BATCH):
                batch = questions[start : start + _BATCH]
                seen = sorted({episode_id for question in batch for episode_id in question["episode_ids"]})
                before = self.client.usage
                answers = self._ask(system, batch, seen)
                stored = self._store(subject, batch, answers, seen, self.client.usage - before)
                self.report.unanswered += len(batch) - stored
                yield stored

    def _questions(self, subject: _Subject) -> list[Row]:
        with self.store.session() as session:
            refresh(session, RESOLVE)
            define_keys(session)
            session.run(_HERE / "claims.sql")
            session.run(_HERE / f"{subject.name}.sql", most=session.config.resolution.most_judged)
            questions = session.rows("FROM questions ORDER BY namespace, rank")
            cited = (episode_id for question in questions for episode_id in question["episode_ids"])
            files = episode_files(session.manifest)
        self.standing.watch(cited, files)
        return questions

    def _ask(self, system: str, batch: list[Row], seen: list[str]) -> dict[int, str]:
        expires_at = min(question["expires_at"] or math.inf for question in batch)

        def withhold_what_is_gone() -> None:
            if not self.standing.holds(seen, expires_at):
                raise _GoneError

        shown = [{"number": number, "a": each["a"], "b": each["b"]} for number, each in enumerate(batch, 1)]
        text = json.dumps(shown, ensure_ascii=False)
        guess = Usage(1, prompt_tokens(system + text, Rulings), len(batch) * _RULING_TOKENS)
        self.budget.promise(guess, self.client.usage)
        try:
            rulings = self.client.ask(system, text, Rulings, withhold_what_is_gone).reply.rulings
        except RequestError as error:
            # If a later call succeeds, this batch was at fault, and must not hold up the others in every build.
            self.report.stopped = str(error)
            self.errors_in_a_row += 1
            if self.errors_in_a_row == MOST_ERRORS_IN_A_ROW:
                raise ExtractorUnavailableError(str(error)) from None
            return {}
        except (EpisodeError, _GoneError):
            return {}
        finally:
            self.budget.settle(guess)
        self.report.stopped, self.errors_in_a_row = None, 0
        times = Counter(ruling.number for ruling in rulings)
        return {ruling.number: ruling.answer for ruling in rulings if times[ruling.number] == 1}

    def _store(
        self, subject: _Subject, batch: list[Row], answers: dict[int, str], seen: list[str], usage: Usage
    ) -> int:
        self.usage += usage
        vars(self.report).update(vars(self.usage))
        with self.store.session() as session:
            record_usage(session, "judge", usage)
            if len(still_standing(session, seen)) < len(seen):
                return 0
            common = {"episode_ids": seen, "model": session.config.extraction.model, "judged_at": session.now}
            rows = [
                question["key"] | subject.verdict(answers[number]) | common
                for number, question in enumerate(batch, 1)
                if number in answers
            ]
            return session.append_rows(subject.table, rows)
