"""Stored episodes that no extractor has read, and that may concern someone."""

from citegraph.core import database
from citegraph.query.lookup import among
from citegraph.query.silence.records import Records

_STATES = {"pending": "awaits extraction", "failed": "failed extraction", "unread": "could not be read"}


def unextracted(records: Records, predicate: str) -> list[str]:
    """A line for each that mentions the subject or has a word of their name, or whose thread does."""
    if not database.value(records.db, "SELECT true FROM episodes WHERE extraction <> 'done' LIMIT 1"):
        return []
    naming = records.naming
    found = database.rows(
        records.db,
        f"""WITH unread AS (
            FROM episodes WHERE extraction <> 'done' AND namespace = $namespace
        ), nearby AS (
            FROM unread UNION ALL FROM episodes SEMI JOIN unread USING (namespace, source, thread)
        ), names AS (
            SELECT '(^|[^a-z0-9])(' || string_agg(regexp_escape(name_key(name)), '|') || ')($|[^a-z0-9])' AS pattern
            FROM unnest($names::VARCHAR[]) AS given(name)
        ), theirs AS (
            SELECT episode_id, source, thread FROM nearby, names
            WHERE episode_id IN (SELECT episode_id FROM mentions WHERE {among("entity_id", records.entity_ids)})
                OR regexp_matches(name_key(concat_ws(' ', speaker, about, content)), pattern)
        ), dismissed AS (
            SELECT episode_id, max(passage_end - passage_start) AS span FROM dismissals
            WHERE predicate = $predicate GROUP BY episode_id
        )
        SELECT episode_id, id, source, extraction, length(content) AS characters
        FROM unread LEFT JOIN dismissed USING (episode_id)
        WHERE coalesce(span, 0) < length(content) AND (
            episode_id IN (SELECT episode_id FROM theirs)
            OR EXISTS (FROM theirs WHERE theirs.source = unread.source AND theirs.thread = unread.thread)
        )
        ORDER BY occurred_at DESC, id""",
        {
            "namespace": records.namespace,
            "names": [*naming.names, *naming.words, *naming.identifiers],
            "predicate": predicate,
        },
    )
    return [
        f"episode {row['id']} from {row['source']} {_STATES[row['extraction']]} "
        f"[doubt {row['episode_id']}:{predicate}:0-{row['characters']}]"
        for row in found
    ]
