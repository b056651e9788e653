"""Why an entity is one: its mentions, the rules that joined them, and what was kept apart from it."""

from dataclasses import dataclass
from datetime import datetime

from citegraph.core import database
from citegraph.core.database import Connection
from citegraph.query.lookup import Entity, aliases, among, entities_by_id

_MOST_LISTED = 200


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
class EntityTag:
    key: str
    value: str
    parents_with: int
    parents_total: int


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
    tags: list[EntityTag]
    look_alikes: list[LookAlike]


def explain_entity(db: Connection, entity: Entity) -> EntityAccount:
    its = among("entity_id", [entity.entity_id])
    mentions, merges = _mentions_and_merges(db, its)
    tags = f"SELECT key, value, parents_with, parents_total FROM entity_tags WHERE {its} ORDER BY key, value"
    return EntityAccount(
        entity.entity_id,
        entity.namespace,
        entity.name,
        entity.type,
        names=aliases(db, entity.entity_id),
        identifiers=database.column(db, f"SELECT predicate || '=' || value FROM identifiers WHERE {its} ORDER BY 1"),
        mentions_total=database.value(db, f"SELECT count(*) FROM mentions WHERE {its}"),
        mentions=mentions,
        merges=merges,
        tags=[EntityTag(**row) for row in database.rows(db, tags)],
        look_alikes=_look_alikes(db, entity),
    )


def _mentions_and_merges(db: Connection, its: str) -> tuple[list[Mention], list[Merge]]:
    """Episodes are looked up by their sort key, which is far quicker than a join. So a long list is a sample."""
    named = db.execute(
        f"SELECT DISTINCT name, episode_id FROM mentions WHERE {its} ORDER BY 2, 1 LIMIT ?", [_MOST_LISTED]
    )
    mentioned = named.fetchall()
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
