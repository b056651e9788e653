"""What an extractor is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from citegraph.models.errors import EpisodeError


@dataclass(frozen=True)
class Passage:
    """An episode as an extractor sees it. `occurred_at` keeps the offset that it was written with."""

    episode_id: str
    content: str
    speaker: str | None = None
    about: str | None = None
    occurred_at: datetime | None = None


@dataclass(frozen=True)
class Candidate:
    """A triple before reflection."""

    subject: str
    subject_type: str
    predicate: str
    object: str
    object_type: str
    quote: str
    quote_start: int | None = None
    """The quote's offset in the content, if the extractor knows it. Otherwise reflection finds it."""
    negated: bool = False
    valid_at: datetime | None = None
    invalid_at: datetime | None = None
    context_ids: tuple[str, ...] = ()
    """The earlier turns without which this triple could not have been read."""
    unreadable_end: bool = False
    """An end was stated, but not as a date."""
    phrase: str | None = None
    """The English between subject and object, with tense and any negation: "did not go to", "plans to adopt".

    It only words the statement. Triples of one subject, predicate, object and polarity agree, whatever their phrases.
    """

    @property
    def quote_end(self) -> int:
        return (self.quote_start or 0) + len(self.quote)


def failure_reason(error: BaseException) -> str:
    """What is stored of a failure. An unexpected error's message may quote any episode, so only its type is."""
    return str(error) if isinstance(error, EpisodeError) else f"the extractor broke with {type(error).__name__}"


class Extractor(Protocol):
    name: str
    model: str | None
    version: str

    def extract(self, episode: Passage, context: Sequence[Passage]) -> list[Candidate]:
        """The triples that `episode` states. `context` holds earlier turns of its thread, oldest first."""
