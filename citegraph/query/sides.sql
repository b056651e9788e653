WITH seen AS (
    SELECT entity_id, count(*) AS episodes,
        max_by({episode_id: episode_id, source: source, id: id}, (coalesce(occurred_at, '-infinity'), source, id), 2) AS latest
    FROM (SELECT DISTINCT entity_id, episode_id FROM mentions WHERE entity_id IN (SELECT unnest(?::VARCHAR[])))
    JOIN episodes USING (episode_id) GROUP BY entity_id
)
SELECT entity_id, list_sort(list(predicate || '=' || value) FILTER (value IS NOT NULL)), episodes, latest
FROM seen LEFT JOIN identifiers USING (entity_id) GROUP BY ALL
