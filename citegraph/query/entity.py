"""Why an entity is one: its mentions, the rules that joined them, and what was kept apart from it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.database import Connection
from citegraph.core.dates import utc_now
from citegraph.query.facts import Tag
from citegraph.query.lookup import Entity, aliases, among, entities_by_id
from citegraph.store.folder import DataFolder
from citegraph.store.snapshot import Snapshot, read_snapshot

_MOST_LISTED = 200
_MOST_NEIGHBOURS = 16
# What a reader must not miss comes first: disputes, and what is protected, such as an allergy.
_NEIGHBOURS = f"""
    WITH chosen AS (
        SELECT fact_id, statement, status, predicate, subject_id = $id AS is_outgoing,
            if(is_outgoing, object_id, subject_id) AS entity_id, if(is_outgoing, object, subject) AS name,
            count(*) OVER () AS total
        FROM facts_at($at) LEFT JOIN predicates USING (predicate)
        WHERE subject_id = $id OR object_id = $id
        QUALIFY object_id NOT IN (SELECT entity_id FROM entities WHERE type = 'Value') OR protected
        ORDER BY status <> 'disputed', protected IS NOT TRUE, is_open, NOT is_outgoing, parents DESC, statement
        LIMIT {_MOST_NEIGHBOURS}
    )
    FROM chosen ORDER BY NOT is_outgoing, predicate, name"""


@dataclass(frozen=True)
class Neighbour:
    fact_id: str
    statement: str
    status: str
    predicate: str
    is_outgoing: bool
    entity_id: str
    name: str


@dataclass
class Mention:
    name: str
    episode_id: str
    id: str
    source: str
    occurred_at: datetime | None


@dataclass
class Merge:
    mention: Mention
    mentions: int
    """How many mentions of that name joined in this way. `mention` is one of them."""
    joined: Mention
    rule: str
    evidence: str


@dataclass
class LookAlike:
    entity: Entity
    kind: str
    reason: str


@dataclass
class EntityAccount:
    """The lists of mentions, merges and look-alikes stop at 200. The tables of those names hold them all."""

    entity_id: str
    namespace: str
    name: str
    type: str
    names: list[str]
    identifiers: list[str]
    """As they are looked up: "has_mrn=17"."""
    mentions_total: int
    mentions: list[Mention]
    merges: list[Merge]
    tags: list[Tag]
    look_alikes: list[LookAlike]


def explain_entity(db: Connection, entity: Entity) -> EntityAccount:
    its = among("entity_id", [entity.entity_id])
    mentions, merges = _mentions_and_merges(db, its)
    tags = f"SELECT key, value, parents_with, parents_total FROM entity_tags WHERE {its} ORDER BY key, value"
    return EntityAccount(
        **vars(entity),
        names=aliases(db, entity.entity_id),
        identifiers=database.column(db, f"SELECT predicate || '=' || value FROM identifiers WHERE {its} ORDER BY 1"),
        mentions_total=database.value(db, f"SELECT count(*) FROM mentions WHERE {its}"),
        mentions=mentions,
        merges=merges,
        tags=[Tag(**row) for row in database.rows(db, tags)],
        look_alikes=_look_alikes(db, entity),
    )


def successor_of(db: Connection, folder: DataFolder, config: Config, old_id: str) -> str | None:
    """The entity that has taken in the one with this id. Only the store has the key to ids."""

    def find(store: Snapshot) -> str | None:
        store.db.register("published_mentions", db.sql("FROM mentions WHERE type <> 'Value'").to_arrow_table())
        found: str | None = store.value(Path(__file__).with_name("successor.sql").read_text("utf-8"), [old_id])
        return found

    return read_snapshot(folder, config, utc_now(), find) if folder.manifest.exists() else None


def closest_neighbours(db: Connection, entity_id: str, at: datetime) -> tuple[list[Neighbour], int]:
    """A few of the entities, but not the values, that facts tie to this one; and how many such facts hold."""
    rows = db.execute(_NEIGHBOURS, {"id": entity_id, "at": at}).fetchall()
    return [Neighbour(*row[:-1]) for row in rows], rows[0][-1] if rows else 0


def _mentions_and_merges(db: Connection, its: str) -> tuple[list[Mention], list[Merge]]:
    """Episodes are looked up by their sort key, which is far quicker than a join. So a long list is a sample."""
    named = f"SELECT DISTINCT name, episode_id FROM mentions WHERE {its} ORDER BY 2, 1 LIMIT ?"
    mentioned = db.execute(named, [_MOST_LISTED]).fetchall()
    joined = database.rows(db, f"FROM merges WHERE {its} ORDER BY rule = 'same_name', name LIMIT ?", [_MOST_LISTED])
    ids = [row[1] for row in mentioned] + [row[key] for row in joined for key in ("episode_id", "other_episode_id")]
    query = f"""SELECT episode_id, id, source, occurred_at FROM episodes WHERE {among("episode_id", ids)}
        ORDER BY occurred_at NULLS LAST, source, id"""
    episodes = {row["episode_id"]: row for row in database.rows(db, query)}
    order = {episode_id: number for number, episode_id in enumerate(episodes)}
    mentions = [Mention(name, **episodes[episode_id]) for name, episode_id in mentioned]
    merges = [
        Merge(
            Mention(row["name"], **episodes[row["episode_id"]]),
            row["mentions"],
            Mention(row["other_name"], **episodes[row["other_episode_id"]]),
            row["rule"],
            row["evidence"],
        )
        for row in joined
    ]
    return (
        sorted(mentions, key=lambda mention: order[mention.episode_id]),
        sorted(merges, key=lambda merge: order[merge.mention.episode_id]),
    )


def _look_alikes(db: Connection, entity: Entity) -> list[LookAlike]:
    query = """SELECT if(entity_id = $1, other_id, entity_id), kind, reason FROM doubtful_pairs
        WHERE entity_id = $1 OR other_id = $1 ORDER BY 1 LIMIT $2"""
    doubts = {other_id: why for other_id, *why in db.execute(query, [entity.entity_id, _MOST_LISTED]).fetchall()}
    return [LookAlike(other, *doubts[other.entity_id]) for other in entities_by_id(db, list(doubts))]
