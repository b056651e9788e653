SELECT entity_id
FROM mentions JOIN entities USING (entity_id) LEFT JOIN episodes USING (episode_id)
WHERE entities.namespace IS DISTINCT FROM episodes.namespace
UNION ALL
SELECT fact_id
FROM citations LEFT JOIN facts USING (fact_id) JOIN episodes USING (episode_id)
WHERE facts.namespace IS DISTINCT FROM episodes.namespace
