-- A message takes its attachments and what it forwarded or quoted, whose ids the readers make from its own.
WITH parts AS (
    SELECT episode_id, namespace, source, id_variant, whole_of(id) AS whole
    FROM stored_episodes
    WHERE whole <> ''
)
SELECT number, episode_id FROM chosen
UNION
SELECT number, parts.episode_id
FROM chosen JOIN episodes USING (episode_id) JOIN parts USING (namespace, source)
WHERE parts.whole = episodes.id AND parts.id_variant IS NOT DISTINCT FROM episodes.id_variant
