-- A speaker's turns count for an entity only if no other goes by that name.
WITH unshared AS (
    SELECT key, min(entity_id) AS entity_id FROM names WHERE namespace = $namespace
    GROUP BY key HAVING count(DISTINCT names.entity_id) = 1
), speakers AS (
    SELECT entity_id, count(*) AS said FROM episodes JOIN unshared ON key = name_key(speaker)
    WHERE namespace = $namespace AND speaker IS NOT NULL GROUP BY entity_id
), subjects AS (
    SELECT subject_id AS entity_id, count(*) AS facts FROM facts WHERE namespace = $namespace GROUP BY subject_id
)
SELECT entity_id, name, coalesce(facts, 0) AS facts, coalesce(said, 0) AS said
FROM entities LEFT JOIN speakers USING (entity_id) LEFT JOIN subjects USING (entity_id)
WHERE namespace = $namespace AND (type IN (SELECT unnest($types::VARCHAR[])) OR said > 0)
ORDER BY coalesce(facts, 0) + coalesce(said, 0) DESC, name LIMIT $limit
