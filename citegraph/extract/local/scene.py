"""A sentence with all that the grammar has worked out about it, for a second reader."""

from dataclasses import dataclass

from citegraph.extract.local.layout import Segment
from citegraph.extract.local.people import Mentions, Person
from citegraph.extract.local.times import Time
from citegraph.extract.local.tokens import Sentence


@dataclass(frozen=True)
class Scene:
    segment: Segment
    sentence: Sentence
    times: list[Time]
    mentions: Mentions
    speaker: str | None
    implied: Person
    """The subject of a sentence that has none."""
