-- Each entity that has gathered the mentions of several earlier ones is split, with one side for each of those.
-- A host has no type of its own and shows its entity's, which may have changed, so it is matched by name alone.
CREATE OR REPLACE TEMP TABLE erasure_splits AS
WITH matched AS NOT MATERIALIZED (
    SELECT cluster, episode, spelling, spellings.type, earlier.type AS earlier_type, earlier.entity_id AS was
    FROM placed_mentions JOIN spellings USING (spelling) JOIN numbered_episodes USING (episode)
    JOIN earlier_mentions AS earlier USING (episode_id, name)
    WHERE spellings.type IN (earlier.type, '') AND source <> getvariable('review')
), moved AS MATERIALIZED (
    SELECT cluster, episode, spelling, was FROM matched WHERE type <> ''
    UNION ALL
    SELECT cluster, episode, spelling, was FROM matched WHERE type = ''
    QUALIFY row_number() OVER (PARTITION BY episode, spelling ORDER BY earlier_type <> 'Person', earlier_type) = 1
), gathered AS (
    SELECT cluster FROM moved GROUP BY cluster HAVING min(was) <> max(was)
), keyed AS (
    -- Two mentions of one key can't be told apart, so they take one side.
    SELECT cluster, record_id, mention_key(record_id, own_family, spellings.name) AS mention_key,
        arg_min(was, spelling) AS was, min((episode, spelling)) AS place
    FROM moved SEMI JOIN gathered USING (cluster) JOIN spellings USING (spelling) JOIN numbered_episodes USING (episode)
    GROUP BY ALL
), sided AS (
    SELECT *, dense_rank() OVER (PARTITION BY cluster ORDER BY first_place) AS side
    FROM (SELECT *, min(place) OVER (PARTITION BY cluster, was) AS first_place FROM keyed)
), splits AS (
    SELECT cluster,
        opaque_id('erasure' || session_time() || string_agg(mention_key || side, '' ORDER BY mention_key))
            AS decision_id
    FROM sided GROUP BY cluster HAVING max(side) > 1
)
SELECT decision_id, 'erasure' AS kind, side, record_id, mention_key, NULL AS operator, decision_time() AS decided_at
FROM sided JOIN splits USING (cluster)
WHERE decision_id NOT IN (SELECT decision_id FROM decided_mentions);
