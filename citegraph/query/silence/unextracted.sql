-- The episodes that no extractor has read, and that mention the subject or have a word of their name, or whose thread
-- does. They may be in any language, so a name counts wherever no Latin letter or digit adjoins it.
WITH unread AS (
    FROM episodes WHERE extraction <> 'done' AND namespace = $namespace
), nearby AS (
    FROM unread UNION ALL FROM episodes SEMI JOIN unread USING (namespace, source, thread)
), names AS (
    SELECT '(^|[^a-z0-9])(' || string_agg(regexp_escape(name_key(name)), '|') || ')($|[^a-z0-9])' AS pattern
    FROM unnest($names::VARCHAR[]) AS given(name)
), theirs AS (
    SELECT episode_id, source, thread FROM nearby, names
    WHERE episode_id IN (SELECT unnest($mentioning::VARCHAR[]))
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
ORDER BY occurred_at DESC, id
