"""What a search returns. Whatever was searched, a hit has an id, a text, a status, tags and citations."""

from dataclasses import dataclass, field
from datetime import datetime

from citegraph.query.facts import Citation, Fact, StatedFact, Tag


@dataclass(kw_only=True)
class _Found:
    id: str
    """A fact's id, an entity's, or the user's id for an episode."""
    text: str
    """A statement, a name, or the passage that matched."""
    tags: list[Tag]
    score: float = 0
    """Comparable only within one search."""
    found_by: dict[str, float] = field(default_factory=dict)
    """Each route that found it, with what that route gave to the score."""
    hops: int | None = None
    """How many facts the graph route followed to reach a fact or entity: 1 for a fact of the entity it started from."""


@dataclass(kw_only=True)
class FactHit(Fact, _Found):
    weight: float
    """What support, recency and feedback multiplied the score by."""


@dataclass(kw_only=True)
class EntityHit(_Found):
    entity_id: str
    namespace: str
    name: str
    type: str
    aliases: list[str]
    citations: list[Citation]
    """Its latest few mentions, with the role `mentions`."""
    status: None = None


@dataclass(kw_only=True)
class EpisodeHit(_Found):
    episode_id: str
    namespace: str
    source: str
    occurred_at: datetime | None
    speaker: str | None
    thread: str | None
    citations: list[Citation]
    """The passage, with the role `matches`."""
    facts: list[StatedFact]
    """The facts that the passage supports, up to 100."""
    status: str | None
    """The status that those facts share, or `mixed`. None if there are none."""


Hit = FactHit | EntityHit | EpisodeHit
