"""Episodes that have not been extracted, and may concern someone."""

import re

from citegraph.core import database
from citegraph.core.database import Connection
from citegraph.query.lookup import among

_TITLES = frozenset({"dr", "mr", "mrs", "ms", "mx", "prof", "the"})
_STATES = {"pending": "awaits extraction", "failed": "failed extraction"}


def names_for(db: Connection, entity_ids: list[str]) -> list[str]:
    """Whatever a text might call these entities: a name, any one word of a name, or an identifier."""
    of_entities = among("entity_id", entity_ids)
    names = database.column(db, f"SELECT DISTINCT name FROM mentions WHERE {of_entities}")
    words = [word for name in names for word in re.findall(r"\w{2,}", name) if word.lower() not in _TITLES]
    return [*names, *words, *database.column(db, f"SELECT value FROM identifiers WHERE {of_entities}")]


def has_unextracted(db: Connection) -> bool:
    return bool(database.value(db, "SELECT true FROM episodes WHERE extraction <> 'done' LIMIT 1"))


def unextracted_about(db: Connection, namespace: str, entity_ids: list[str], names: list[str]) -> list[str]:
    """A line for each one that mentions an entity or uses a name, or is in a thread in which any turn does."""
    found = database.rows(
        db,
        f"""WITH unread AS (
            FROM episodes WHERE extraction <> 'done' AND namespace = $namespace
        ), nearby AS (
            FROM unread UNION ALL FROM episodes SEMI JOIN unread USING (namespace, source, thread)
        ), names AS (
            SELECT '(^|[^a-z0-9])(' || string_agg(regexp_escape(name_key(name)), '|') || ')($|[^a-z0-9])' AS pattern
            FROM unnest($names::VARCHAR[]) AS given(name)
        ), theirs AS (
            SELECT episode_id, source, thread FROM nearby, names
            WHERE episode_id IN (SELECT episode_id FROM mentions WHERE {among("entity_id", entity_ids)})
                OR regexp_matches(name_key(concat_ws(' ', speaker, about, content)), pattern)
        )
        SELECT id, source, extraction FROM unread
        WHERE episode_id IN (SELECT episode_id FROM theirs)
            OR EXISTS (FROM theirs WHERE theirs.source = unread.source AND theirs.thread = unread.thread)
        ORDER BY occurred_at DESC, id""",
        {"namespace": namespace, "names": names},
    )
    return [f"episode {row['id']} from {row['source']} {_STATES[row['extraction']]}" for row in found]
