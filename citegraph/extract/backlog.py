"""What is still to be extracted, and reading it with its context, a bounded batch at a time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta, timezone
from pathlib import Path
from typing import Literal, NamedTuple

from citegraph.core.config import Config
from citegraph.core.database import Row
from citegraph.extract.interface import Passage
from citegraph.extract.standing import Standing, episode_files
from citegraph.store import Session, Store

CONTEXT_CHARACTERS = 1_000
"""How much of each earlier turn is offered: its end."""
_BATCH_EPISODES = 1_000
_BATCH_BYTES = 4_000_000


class Method(NamedTuple):
    """How a triple was extracted."""

    extractor: str
    model: str | None
    prompt_version: str
    has_parser: bool | None = None
    """None if no open statements are wanted, and False if they are but the encoder is missing."""


@dataclass(frozen=True)
class Redo:
    """A request to extract again what is done: all of it, or what another model, prompt or ontology read."""

    which: Literal["outdated", "all"]
    source: str | None = None


class Entry(NamedTuple):
    episode_id: str
    context_ids: list[str]
    size: int
    is_pending: bool


@dataclass(frozen=True)
class Job:
    episode: Passage
    context: tuple[Passage, ...]
    namespace: str
    label: str
    """How its user knows the episode. For the terminal only."""
    expires_at: float
    """When the first of the episode and its context passes its retention, in seconds since 1970."""
    drafts: list[Row] = field(default_factory=list)

    @property
    def episode_ids(self) -> list[str]:
        """Every episode that the extractor sees."""
        return [self.episode.episode_id, *(turn.episode_id for turn in self.context)]


def wants_parser(config: Config) -> bool:
    return config.extraction.backend == "local" and config.extraction.open_statements


def define_backlog(
    session: Session,
    shard: tuple[int, int] = (0, 1),
    redo: Redo | None = None,
    current: Method | None = None,
    first_position: int = 0,
) -> int:
    """Leaves the view `backlog`, and returns its size. Without `current`, a wanted parser is taken to be here."""
    session.run(Path(__file__).with_name("unexpired.sql"))
    session.run(
        Path(__file__).with_name("backlog.sql"),
        first_position=first_position,
        shard=shard[0],
        shards=shard[1],
        redo=redo is not None,
        redo_source=redo.source if redo else None,
        current_method=list(current[:3]) if current and redo and redo.which == "outdated" else None,
        has_parser=current.has_parser if current else wants_parser(session.config) or None,
        reads_any_language=session.config.extraction.backend != "local",
        context_turns=session.config.extraction.context_turns,
        context_characters=CONTEXT_CHARACTERS,
    )
    return int(session.value("SELECT count(*) FROM wanted"))


def read_backlog(session: Session) -> list[Entry]:
    query = "SELECT episode_id, context_ids, bytes + context_bytes, status IS NULL FROM backlog"
    return [Entry(*row) for row in session.db.execute(query).fetchall()]


def jobs(store: Store, entries: Sequence[Entry], standing: Standing) -> Iterator[Job]:
    """An entry is left out if its episode or its context has gone since the backlog was read."""
    for batch in _batches(entries):
        with store.session() as session:
            rows = _episodes(session, batch)
            drafts: dict[str, list[Row]] = {}
            ids = [entry.episode_id for entry in batch]
            for draft in session.rows("FROM drafts WHERE episode_id IN (SELECT unnest(?::VARCHAR[]))", [ids]):
                drafts.setdefault(draft["episode_id"], []).append(draft)
        standing.watch(rows, episode_files(session.manifest))
        for entry in batch:
            if rows.keys() >= {entry.episode_id, *entry.context_ids}:
                context = [rows[episode_id] for episode_id in entry.context_ids]
                yield _job(rows[entry.episode_id], context, drafts.get(entry.episode_id, []))


def _batches(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    size = 0
    for entry in entries:
        batch.append(entry)
        size += entry.size
        if len(batch) == _BATCH_EPISODES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _episodes(session: Session, batch: Sequence[Entry]) -> dict[str, Row]:
    own = [entry.episode_id for entry in batch]
    context = {episode_id for entry in batch for episode_id in entry.context_ids}
    session.run(Path(__file__).with_name("unexpired.sql"))
    rows = session.rows(
        """SELECT episode_id, id, namespace, source, speaker, about, occurred_at, utc_offset, expires_at,
            if(episode_id IN (SELECT unnest($own::VARCHAR[])), content, right(content, $tail)) AS content
        FROM unexpired WHERE episode_id IN (SELECT unnest($own::VARCHAR[] || $context::VARCHAR[]))""",
        {"own": own, "context": list(context.difference(own)), "tail": CONTEXT_CHARACTERS + 1},
    )
    return {row["episode_id"]: row for row in rows}


def _job(row: Row, context: list[Row], drafts: list[Row]) -> Job:
    return Job(
        _passage(row, row["content"]),
        tuple(_passage(turn, _tail(turn["content"])) for turn in context),
        row["namespace"],
        f"{row['source']}/{row['id']}",
        min((seen["expires_at"] for seen in (row, *context) if seen["expires_at"] is not None), default=math.inf),
        drafts,
    )


def _passage(row: Row, content: str) -> Passage:
    zone = timezone(timedelta(seconds=row["utc_offset"] or 0))
    occurred_at = row["occurred_at"] and row["occurred_at"].astimezone(zone)
    return Passage(row["episode_id"], content, row["speaker"], row["about"], occurred_at)


def _tail(content: str) -> str:
    if len(content) <= CONTEXT_CHARACTERS:
        return content
    # The first word may have been cut, and would then read as another name.
    words = content[-CONTEXT_CHARACTERS:].split(maxsplit=1)
    return words[-1] if words else ""
