CREATE OR REPLACE TEMP TABLE needing_superseded AS
SELECT triple_id, episode_id
FROM (SELECT triple_id, episode_id, unnest(context_ids) AS context_id FROM triples)
WHERE context_id IN (SELECT episode_id FROM superseded);
