"""Running a model's calls side by side, so that none is wasted and none sends text that has been erased.

Each piece of an episode is read, then verified in a batch with others of its namespace. After each step its findings
go to the outbox as a draft, from which a later run carries on. An episode is done when all its pieces are verified.
Only the calls themselves run in other threads.
"""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from citegraph.core.config import Config
from citegraph.extract.backlog import Job
from citegraph.extract.cost import CLAIMS_IN_A_BATCH, reading_cost, verifying_cost
from citegraph.extract.interface import failure_reason
from citegraph.extract.model import ModelExtractor, cut
from citegraph.extract.outbox import FINDINGS, Outbox
from citegraph.extract.reflection import Findings, Reflection
from citegraph.extract.spans import Span
from citegraph.extract.standing import Standing
from citegraph.models.budget import Budget, BudgetError
from citegraph.models.chat import ChatClient, prompt_tokens
from citegraph.models.errors import MOST_ERRORS_IN_A_ROW, ExtractorUnavailableError, RequestError
from citegraph.models.usage import Usage

_MOST_WAITING_NAMESPACES = 64
_POLL_SECONDS = 0.25


@dataclass
class _Episode:
    reflection: Reflection
    unverified: int
    findings: dict[Span, Findings] = field(default_factory=dict)
    abandoned: bool = False


@dataclass
class _Piece:
    job: Job
    span: Span
    episode: _Episode
    findings: Findings
    is_read: bool
    guess: Usage = field(default_factory=Usage)
    """What the budget has set aside for the step that it is at."""

    @property
    def size(self) -> int:
        return len(self.job.episode.content[self.span[0] : self.span[1]].encode())


_Call = list[_Piece]
"""One piece to read, or a batch to verify."""


class _GoneError(Exception):
    """An episode of this call has been erased, revised or has expired since it was read from the store."""


def extract_with_model(config: Config, jobs: Iterable[Job], outbox: Outbox, standing: Standing, shards: int) -> None:
    """Raises ExtractorUnavailableError, once the calls in flight are in, if the run had to stop."""
    with ChatClient(config.extraction, outbox.usage) as client:
        _Calls(config, client, outbox, standing, Budget(config.extraction, shards, outbox.usage), jobs).run()


class _Calls:
    def __init__(
        self,
        config: Config,
        client: ChatClient,
        outbox: Outbox,
        standing: Standing,
        budget: Budget,
        jobs: Iterable[Job],
    ) -> None:
        self._config, self._client, self._outbox = config, client, outbox
        self._standing, self._budget = standing, budget
        self._extractor = ModelExtractor(config, client)
        self._prompt_tokens = prompt_tokens(self._extractor.prompt.system, self._extractor.prompt.reply)
        self._pieces: Iterator[_Piece] = (piece for job in jobs for piece in self._pieces_of(job))
        self._deferred: _Piece | None = None
        self._waiting: dict[str, _Call] = {}
        self._to_verify: deque[_Call] = deque()
        self._returned: SimpleQueue[tuple[_Call, list[Findings] | Exception]] = SimpleQueue()
        self._in_flight = 0
        self._suspects: list[tuple[_Piece, RequestError]] = []
        """Errors since the last success: the episode's fault if another call succeeds, else the server's."""
        self._stop: ExtractorUnavailableError | None = None

    def run(self) -> None:
        limit = 1  # The first call goes alone, so that a bad key or model name is tried once.
        while True:
            while self._in_flight < limit and (call := self._next_call()):
                self._in_flight += 1
                # A daemon, so that an interrupt doesn't wait for a slow server.
                threading.Thread(target=self._make, args=(call,), daemon=True).start()
            if not self._in_flight:
                break
            try:
                call, result = self._returned.get(timeout=_POLL_SECONDS)
            except Empty:
                pass
            else:
                self._in_flight -= 1
                limit = self._config.extraction.concurrency
                self._outbox.usage = self._client.usage
                self._take(call, result)
            self._outbox.commit_if_due()
        for piece, error in self._suspects:
            self._stop = self._stop or ExtractorUnavailableError(str(error))
            if not error.server_fault:
                self._fail(piece, error)
        if self._stop:
            raise self._stop

    def _pieces_of(self, job: Job) -> Iterator[_Piece]:
        """The pieces that are not verified yet. A draft counts only if it was made from the same question."""
        asked = (job.episode_ids, self._config.extraction.model, self._extractor.prompt.version)
        drafts: dict[Span, Findings] = {}
        for row in job.drafts:
            span, findings = (row["piece_start"], row["piece_end"]), FINDINGS.validate_json(row["findings"])
            is_best = findings.verified or span not in drafts
            if is_best and (row["episode_ids"], row["model"], row["prompt_version"]) == asked:
                drafts[span] = findings
        content = job.episode.content
        spans = cut(content, (0, len(content)), self._config.extraction.piece_characters)
        episode = _Episode(Reflection(self._config, job.episode, job.context), len(spans))
        for span in spans:
            piece = _Piece(job, span, episode, drafts.get(span, Findings()), is_read=span in drafts)
            if piece.findings.verified:
                self._finish(piece)
            elif not episode.abandoned:
                yield piece

    def _next_call(self) -> _Call | None:
        if (self._stop and not isinstance(self._stop, BudgetError)) or len(self._suspects) >= MOST_ERRORS_IN_A_ROW:
            return None
        while not self._to_verify and not self._stop and (piece := self._deferred or next(self._pieces, None)):
            try:
                self._set_aside_for(piece)
            except BudgetError as error:
                # A call in flight may count both as promised and as spent, so the last word waits until all are in.
                self._deferred, self._stop = piece, None if self._in_flight else error
                break
            self._deferred = None
            if not piece.is_read:
                return [piece]
            self._await_verification(piece)
        if not self._to_verify and not self._in_flight:
            self._to_verify.extend(self._waiting.values())
            self._waiting.clear()
        return self._to_verify.popleft() if self._to_verify else None

    def _set_aside_for(self, piece: _Piece) -> None:
        guess = verifying_cost(1, piece.size)
        if not piece.is_read:
            context_bytes = sum(len(turn.content.encode()) for turn in piece.job.context)
            guess += reading_cost(self._prompt_tokens, 1, piece.size, context_bytes)
        self._budget.promise(guess, self._outbox.usage)
        piece.guess = guess

    def _settle(self, piece: _Piece, still_owed: Usage) -> None:
        self._budget.settle(piece.guess - still_owed)
        piece.guess = still_owed

    def _make(self, call: _Call) -> None:
        def before_send() -> None:
            self._budget.require_some_left(self._client.usage)
            if not all(map(self._stands, call)):
                raise _GoneError

        first = call[0]
        try:
            if first.is_read:
                result = self._extractor.verify(call, before_send)
            else:
                result = [self._extractor.read(first.job, first.span, first.episode.reflection, before_send)]
        except Exception as error:  # noqa: BLE001 - handed to the main thread, where it fails this episode only
            self._returned.put((call, error))
        else:
            self._returned.put((call, result))

    def _take(self, call: _Call, result: list[Findings] | Exception) -> None:
        if isinstance(result, ExtractorUnavailableError):
            self._stop = result
        elif isinstance(result, _GoneError):
            for piece in call:
                if piece.is_read and self._stands(piece):
                    self._await_verification(piece)
                else:
                    self._abandon(piece)
        elif isinstance(result, Exception) and len(call) > 1:
            self._to_verify.extend([piece] for piece in call)
        elif isinstance(result, RequestError):
            self._suspects.append((call[0], result))
        elif isinstance(result, Exception):
            self._fail(call[0], result)
        else:
            while self._suspects:
                self._fail(*self._suspects.pop())
            for piece, findings in zip(call, result, strict=True):
                if len(call) > 1 and len(findings.triples) < len(piece.findings.triples):
                    # Another text in the batch may have ordered that verdict, so it counts only if given alone.
                    self._to_verify.append([piece])
                else:
                    self._advance(piece, findings)

    def _advance(self, piece: _Piece, findings: Findings) -> None:
        piece.findings, piece.is_read = findings, True
        self._outbox.draft(piece.job, piece.span, findings)
        if findings.verified:
            self._settle(piece, Usage())
            self._finish(piece)
        else:
            self._settle(piece, verifying_cost(1, piece.size))
            self._await_verification(piece)

    def _await_verification(self, piece: _Piece) -> None:
        namespace = piece.job.namespace
        batch = [*self._waiting.get(namespace, ()), piece]
        # A batch is kept to about the size of a reading call, which the model is known to take.
        too_long = sum(each.span[1] - each.span[0] for each in batch) > self._config.extraction.piece_characters
        if len(batch) > 1 and (too_long or sum(len(each.findings.triples) for each in batch) > CLAIMS_IN_A_BATCH):
            self._to_verify.append(self._waiting.pop(namespace))
        self._waiting.setdefault(namespace, []).append(piece)
        if len(self._waiting) > _MOST_WAITING_NAMESPACES:
            self._to_verify.append(self._waiting.pop(next(iter(self._waiting))))

    def _finish(self, piece: _Piece) -> None:
        episode = piece.episode
        episode.findings[piece.span] = piece.findings
        episode.unverified -= 1
        if not episode.unverified:
            self._outbox.done(piece.job, [episode.findings[span] for span in sorted(episode.findings)])

    def _fail(self, piece: _Piece, error: Exception) -> None:
        if not piece.episode.abandoned:
            self._outbox.failed(piece.job, failure_reason(error))
        self._abandon(piece)

    def _abandon(self, piece: _Piece) -> None:
        piece.episode.abandoned = True
        self._settle(piece, Usage())

    def _stands(self, piece: _Piece) -> bool:
        return self._standing.holds(piece.job.episode_ids, piece.job.expires_at)
