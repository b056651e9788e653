CREATE OR REPLACE TEMP TABLE episode_tags AS
SELECT episode_id, unnest(map_entries(tags), recursive := true) FROM tagged_episodes;

CREATE OR REPLACE TEMP VIEW supporters AS SELECT fact_id, episode_id FROM citations WHERE role = 'supports';

-- A context episode counts for a tag only if the episodes that needed it have the tag too. Otherwise a verified
-- note that names the patient would vouch for whatever the next turn says of her.
CREATE OR REPLACE TEMP TABLE parent_tags AS
WITH needs AS (
    SELECT citations.fact_id, citations.episode_id, triples.episode_id AS needed_by
    FROM citations JOIN triples USING (triple_id)
    ANTI JOIN supporters ON supporters.fact_id = citations.fact_id AND supporters.episode_id = citations.episode_id
    WHERE role = 'context'
)
SELECT DISTINCT fact_id, episode_id, key, value FROM supporters JOIN episode_tags USING (episode_id)
UNION ALL
SELECT fact_id, needs.episode_id, own.key, own.value
FROM needs JOIN episode_tags AS own USING (episode_id)
LEFT JOIN episode_tags AS theirs ON theirs.episode_id = needed_by AND theirs.key = own.key AND theirs.value = own.value
GROUP BY ALL
HAVING count(theirs.key) = count(*);

CREATE OR REPLACE TEMP VIEW fact_tags AS
SELECT fact_id, key, value, count(*) AS parents_with, parents AS parents_total
FROM parent_tags JOIN facts USING (fact_id)
GROUP BY fact_id, key, value, parents;

CREATE OR REPLACE TEMP VIEW entity_tags AS
WITH tagged AS (
    SELECT entity_id, key, value, count(DISTINCT episode_id) AS parents_with
    FROM mentions JOIN episode_tags USING (episode_id)
    GROUP BY ALL
), totals AS (
    SELECT entity_id, count(DISTINCT episode_id) AS parents_total
    FROM mentions SEMI JOIN tagged USING (entity_id)
    GROUP BY ALL
)
FROM tagged JOIN totals USING (entity_id);
