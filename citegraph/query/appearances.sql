-- The episodes that an entity spoke or is named in. A name that it shares counts only where it was resolved to it.
WITH found AS (
    SELECT *, episode_id IN (SELECT episode_id FROM mentions WHERE entity_id = $id) AS is_mentioned
    FROM episodes WHERE namespace = $namespace
)
SELECT episode_id, list_contains(if(is_mentioned, $keys::VARCHAR[], $unshared_keys::VARCHAR[]), name_key(speaker)) AS spoke
FROM found
WHERE spoke OR is_mentioned OR list_contains($unshared_keys::VARCHAR[], name_key(about))
    -- The plain names are far quicker to look for than whole words.
    OR if(regexp_matches(content, $unshared_names::VARCHAR),
        regexp_matches(content, '(^|[^\pL\pN])(' || $unshared_names::VARCHAR || ')($|[^\pL\pN])'), false)
ORDER BY occurred_at DESC, position DESC
