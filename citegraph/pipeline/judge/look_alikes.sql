-- Pairs that differ in an identifier, or that an erasure keeps apart, are for a person to decide.
CREATE OR REPLACE TEMP TABLE unjudged_pairs AS
WITH verdicts AS (
    SELECT row_number() OVER () AS verdict, record_ids, mention_keys FROM identity_verdicts
    WHERE NOT list_has_any(episode_ids, (SELECT coalesce(list(episode_id), []) FROM superseded))
), asked AS (
    SELECT min(entity_id) AS one, max(entity_id) AS other
    FROM (SELECT verdict, unnest(mention_keys) AS mention_key FROM verdicts)
    JOIN mention_keys_in('mentions') USING (mention_key)
    WHERE record_id IN (SELECT unnest(record_ids) FROM verdicts)
    GROUP BY verdict
), differing AS (
    SELECT doubtful_pairs.entity_id, other_id
    FROM doubtful_pairs JOIN identifiers AS own USING (entity_id)
    JOIN identifiers AS theirs ON theirs.entity_id = other_id AND theirs.predicate = own.predicate
    GROUP BY doubtful_pairs.entity_id, other_id, own.predicate HAVING NOT bool_or(own.value = theirs.value)
)
SELECT entity_id, other_id
FROM doubtful_pairs ANTI JOIN differing USING (entity_id, other_id)
ANTI JOIN asked ON (one, other) = (least(entity_id, other_id), greatest(entity_id, other_id))
WHERE kind NOT IN ('erasure', 'identifier');

-- An entity is shown by its three latest episodes, and the latest stands for it in the verdict.
CREATE OR REPLACE TEMP TABLE shown_mentions AS
SELECT mentions.*, (occurred_at, source, id, name) AS place
FROM mentions JOIN showable USING (episode_id)
WHERE entity_id IN (SELECT unnest([entity_id, other_id]) FROM unjudged_pairs) AND source <> 'review'
QUALIFY row_number() OVER (PARTITION BY entity_id, episode_id ORDER BY name, type) = 1
    AND dense_rank() OVER (PARTITION BY entity_id ORDER BY occurred_at DESC, source, id) <= 3;

CREATE OR REPLACE TEMP TABLE questions AS
WITH shown AS MATERIALIZED (
    SELECT entity_id, namespace, max(place) AS place, arg_max(record_id, place) AS record_id,
        arg_max(mention_key, place) AS mention_key, list(episode_id) AS episode_ids, min(expires_at) AS expires_at,
        {
            name: arg_max(name, (length(name), place)), type: arg_max(type, place),
            excerpts: list({
                date: strftime(occurred_at, '%Y-%m-%d'), speaker: speaker,
                text: substr(content, greatest(1, instr(content, name) - 200), 500)
            } ORDER BY place)
        } AS side
    FROM mention_keys_in('shown_mentions') JOIN showable USING (episode_id)
    GROUP BY entity_id, namespace
)
SELECT a.namespace, row_number() OVER (ORDER BY greatest(a.place, b.place) DESC, least(a.place, b.place)) AS rank,
    a.side AS a, b.side AS b,
    {record_ids: [a.record_id, b.record_id], mention_keys: [a.mention_key, b.mention_key]} AS key,
    a.episode_ids || b.episode_ids AS episode_ids, least(a.expires_at, b.expires_at) AS expires_at
FROM unjudged_pairs JOIN shown AS a USING (entity_id) JOIN shown AS b ON b.entity_id = other_id
QUALIFY rank <= getvariable('most');
