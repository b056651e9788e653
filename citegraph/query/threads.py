"""Conversations: the turns around an episode, what someone said, and where they are named."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from citegraph.core import database
from citegraph.core.database import Connection, Row
from citegraph.core.errors import CitegraphError, NotFoundError
from citegraph.query.facts import StatedFact
from citegraph.query.lookup import Entity, among, find_namespace, look_up
from citegraph.query.titles import titles_of

_LONGEST_TEXT, _BEFORE_A_NAME = 2_000, 100
_MOST_FACTS = 25
_APPEARANCES = Path(__file__).with_name("appearances.sql").read_text("utf-8")
_NAMES = """SELECT list(key) AS keys, list(key) FILTER (is_own) AS unshared_keys,
        string_agg(regexp_escape(name), '|') FILTER (is_own) AS unshared_names
    FROM (SELECT *, key NOT IN (SELECT key FROM names WHERE namespace = $namespace AND entity_id <> $id) AS is_own
        FROM names WHERE entity_id = $id)"""
_THREAD = """SELECT episode_id FROM episodes WHERE episode_id = $episode_id
    OR thread = $thread AND source = $source AND namespace = $namespace ORDER BY occurred_at, position"""
_SPOKEN_AS = """SELECT episode_id FROM episodes WHERE speaker = $speaker AND source = $source AND namespace = $namespace
    ORDER BY occurred_at DESC, position DESC"""


@dataclass
class Turn:
    episode_id: str
    id: str
    source: str
    title: str
    occurred_at: datetime | None
    speaker: str | None
    text: str
    """Up to 2,000 characters of the content. A cut is marked with …"""
    facts: list[StatedFact]
    """The first 25 that it supports."""


@dataclass
class Thread:
    episode_id: str
    """The episode that was asked for."""
    namespace: str
    title: str
    turns: list[Turn]
    earlier: int
    later: int
    """How many turns the limit cut from each end."""


@dataclass
class Appearances:
    name: str
    said: list[Turn]
    said_total: int
    named: list[Turn]
    """Others' episodes that name them, or are about them. Both lists have the latest first."""
    named_total: int


def find_episode(db: Connection, given: str, namespace: str | None = None) -> Row:
    """By its opaque id, or by the user's own."""
    query = """SELECT episode_id, namespace, source, thread, speaker FROM episodes
        WHERE {} = ? AND namespace = coalesce(?, namespace) ORDER BY episode_id LIMIT 10"""
    asked = [given, None if namespace is None else find_namespace(db, namespace)]
    found = database.rows(db, query.format("episode_id"), asked) or database.rows(db, query.format("id"), asked)
    if not found:
        raise NotFoundError(f"No episode has the id {given!r}. It may have been erased or revised.")
    if len(found) > 1:
        listed = ", ".join(f"{each['episode_id']} ({each['source']})" for each in found)
        raise CitegraphError(f"Several episodes have the id {given!r}. Use one of: {listed}")
    return found[0]


def thread_of(db: Connection, episode: Row, at: datetime, limit: int | None) -> Thread:
    """The `limit` turns nearest to the episode, in order. One with no thread stands alone."""
    ids = database.column(db, _THREAD, {key: episode[key] for key in ("episode_id", "thread", "source", "namespace")})
    size = min(limit or len(ids), len(ids))
    first = max(0, min(ids.index(episode["episode_id"]) - size // 2, len(ids) - size))
    title, turns = titles_of(db, ids[:1])[ids[0]], turns_of(db, ids[first : first + size], at)
    return Thread(episode["episode_id"], episode["namespace"], title, turns, first, len(ids) - first - size)


def appearances_of(db: Connection, entity: Entity, at: datetime, limit: int | None) -> Appearances:
    said, named = episodes_of(db, entity)
    shown = turns_of(db, said[:limit], at), turns_of(db, named[:limit], at, entity.name)
    return Appearances(entity.name, shown[0], len(said), shown[1], len(named))


def episodes_of(db: Connection, entity: Entity) -> tuple[list[str], list[str]]:
    """The ids of those that it spoke, and of those that name it, the latest first."""
    own = {"id": entity.entity_id, "namespace": entity.namespace}
    rows = db.execute(_APPEARANCES, own | database.rows(db, _NAMES, own)[0]).fetchall()
    return [each for each, spoke in rows if spoke], [each for each, spoke in rows if not spoke]


def speaker_of(db: Connection, episode: Row, at: datetime, limit: int | None) -> str | Appearances:
    """The id of its speaker's entity. One whom no fact names may have none, and has only that label."""
    own = """SELECT DISTINCT entity_id FROM mentions
        WHERE episode_id = ? AND name_key(name) = name_key(?) AND type <> 'Value'"""
    named = "SELECT DISTINCT entity_id FROM names WHERE namespace = ? AND key = name_key(?)"
    for query, key in ((own, "episode_id"), (named, "namespace")):
        if len(found := database.column(db, query, [episode[key], episode["speaker"]])) == 1:
            return str(found[0])
    ids = database.column(db, _SPOKEN_AS, {key: episode[key] for key in ("speaker", "source", "namespace")})
    if not ids:
        raise NotFoundError("That episode has no speaker.")
    return Appearances(episode["speaker"], turns_of(db, ids[:limit], at), len(ids), [], 0)


def turns_of(db: Connection, ids: list[str], at: datetime, name: str = "") -> list[Turn]:
    """A long text is cut so as to keep the first use of `name`."""
    columns = "SELECT episode_id, id, source, occurred_at, speaker, content FROM episodes"
    rows = {row["episode_id"]: row for row in database.rows(db, look_up(columns, "episode_id", ids))}
    supported = f"""SELECT episode_id, fact_id, statement, status FROM citations JOIN statuses_at(?) USING (fact_id)
        WHERE role = 'supports' AND {among("episode_id", ids)} GROUP BY ALL ORDER BY min(quote_start), statement"""
    facts, titles = defaultdict(list), titles_of(db, ids)
    for episode_id, *fact in db.execute(supported, [at]).fetchall():
        facts[episode_id].append(StatedFact(*fact))
    texts = {each: _excerpt(row.pop("content"), name) for each, row in rows.items()}
    return [Turn(**rows[each], title=titles[each], text=texts[each], facts=facts[each][:_MOST_FACTS]) for each in ids]


def _excerpt(content: str, name: str) -> str:
    start = max(0, content.find(name) - _BEFORE_A_NAME) if len(content) > _LONGEST_TEXT else 0
    return "…" * (start > 0) + content[start : start + _LONGEST_TEXT] + "…" * (start + _LONGEST_TEXT < len(content))
