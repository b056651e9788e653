-- `label` is what Neo4j takes for the type of a relationship. A denial must not read as its opposite.
SELECT fact_id AS id, subject_id AS source, object_id AS target, if(negated, 'not_', '') || predicate AS label,
    fact_id, predicate, negated, statement, status, valid_at, invalid_at, created_at, expired_at, parents, is_open,
    episode_ids, source_ids, sources
FROM statuses_at($at) JOIN (
    SELECT fact_id, to_json(list(episode_id ORDER BY source, id)) AS episode_ids,
        to_json(list(id ORDER BY source, id)) AS source_ids, to_json(list(source ORDER BY source, id)) AS sources
    FROM (SELECT DISTINCT fact_id, episode_id FROM citations WHERE role = 'supports') JOIN episodes USING (episode_id)
    WHERE namespace = $namespace GROUP BY fact_id
) USING (fact_id)
ORDER BY fact_id
