"""The `openai` extractor's two calls: one reads a piece of an episode, and one verifies a batch of what was read."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from semantic_text_splitter import TextSplitter

from citegraph.core.config import Config
from citegraph.extract import verification
from citegraph.extract.backlog import Job
from citegraph.extract.interface import Candidate
from citegraph.extract.prompt import VERIFICATION, Prompt, as_json, candidates, describe
from citegraph.extract.reflection import Findings, Reflection
from citegraph.extract.spans import Span
from citegraph.models.chat import ChatClient
from citegraph.models.errors import FlaggedError, TooLongError

_MOST_SPLITS = 2
_SHORTEST_TO_SPLIT = 100
_SPLIT_SHARE = 0.6  # More than half, so that a cut can fall between sentences and still give two parts.


def cut(content: str, span: Span, most_characters: int) -> list[Span]:
    """Cut at the strongest borders that will do: paragraphs, lines, sentences, then words."""
    start, end = span
    if end - start <= most_characters:
        return [span]
    chunks = TextSplitter(most_characters).chunk_indices(content[start:end])
    return [(start + at, start + at + len(text)) for at, text in chunks]


class ModelExtractor:
    def __init__(self, config: Config, client: ChatClient) -> None:
        self.prompt = Prompt(config)
        self._config = config
        self._client = client

    def read(self, job: Job, piece: Span, reflection: Reflection, before_send: Callable[[], None]) -> Findings:
        findings = Findings()
        for start, proposed in self._propose(job, piece, before_send, _MOST_SPLITS):
            found = reflection.on(proposed, start)
            findings.triples += found.triples
            findings.rejections += found.rejections
        findings.verified = not findings.triples
        return findings

    def verify(self, drafts: Sequence[verification.Draft], before_send: Callable[[], None]) -> list[Findings]:
        question = verification.question(self._config, drafts)
        answer = self._client.ask(VERIFICATION, question, verification.Verdicts, before_send)
        return verification.judged(answer.reply, drafts)

    def _propose(
        self, job: Job, piece: Span, before_send: Callable[[], None], splits_left: int
    ) -> list[tuple[int, list[Candidate]]]:
        """A reply that was cut off is never used. Its piece is split and read again."""
        text = as_json(describe(job.episode, job.context, piece))
        try:
            reply = self._client.ask(self.prompt.system, text, self.prompt.reply, before_send).reply
        except FlaggedError:
            if not job.context:
                raise
            # The cause may be an earlier turn, which would fail every turn that has it for context.
            return self._propose(replace(job, context=()), piece, before_send, splits_left)
        except TooLongError:
            length = piece[1] - piece[0]
            if not splits_left or length < _SHORTEST_TO_SPLIT:
                raise
            parts = cut(job.episode.content, piece, int(length * _SPLIT_SHARE))
            return [found for part in parts for found in self._propose(job, part, before_send, splits_left - 1)]
        return [(piece[0], candidates(reply, job.episode, job.context))]
