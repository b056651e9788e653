"""One episode in full, with the facts that cite it."""

from dataclasses import dataclass
from datetime import datetime

from citegraph.core import database
from citegraph.core.database import Connection
from citegraph.core.errors import NotFoundError
from citegraph.query.facts import StatedFact
from citegraph.query.lookup import among

_MOST_CITING = 200


@dataclass
class CitingFact(StatedFact):
    role: str
    quote_start: int
    quote_end: int


@dataclass
class EpisodeAccount:
    episode_id: str
    id: str
    namespace: str
    source: str
    occurred_at: datetime | None
    ingested_at: datetime
    speaker: str | None
    about: str | None
    thread: str | None
    file: str | None
    place: str | None
    tags: dict[str, str]
    extraction: str
    failure: str | None
    content: str
    cited_by: list[CitingFact]
    """The first 200, in the order of their quotes."""


def explain_episode(db: Connection, episode_id: str, at: datetime) -> EpisodeAccount:
    found = database.rows(db, "FROM episodes WHERE episode_id = ?", [episode_id])
    if not found:
        raise NotFoundError(f"No episode has the id {episode_id!r}. It may have been erased or revised.")
    citing = database.rows(
        db,
        f"""SELECT DISTINCT fact_id, statement, status, role, quote_start, quote_end
        FROM citations JOIN statuses_at(?) USING (fact_id) WHERE episode_id = ?
        ORDER BY quote_start, statement, role LIMIT {_MOST_CITING}""",
        [at, episode_id],
    )
    columns = {name: found[0][name] for name in EpisodeAccount.__annotations__ if name != "cited_by"}
    return EpisodeAccount(**columns, cited_by=[CitingFact(**row) for row in citing])


def contents_of(db: Connection, episode_ids: list[str]) -> dict[str, str]:
    return dict(
        db.execute(f"SELECT episode_id, content FROM episodes WHERE {among('episode_id', episode_ids)}").fetchall()
    )
