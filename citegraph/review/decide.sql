-- The mentions on each side of a new decision. A settlement's mentions follow others, and so take no side.
CREATE OR REPLACE TEMP TABLE decided AS
SELECT mentions.*,
    CASE
        WHEN entity_id <> getvariable('other') THEN 1
        WHEN len(getvariable('chosen_names')) > 0
            AND NOT list_contains(getvariable('chosen_names')::VARCHAR[], name) THEN 1
        WHEN len(getvariable('chosen_episodes')) > 0
            AND NOT list_has_any(getvariable('chosen_episodes')::VARCHAR[], [episode_id, id]) THEN 1
        ELSE 2
    END AS side
FROM mentions JOIN episodes USING (episode_id)
WHERE entity_id IN (getvariable('one'), getvariable('other')) AND source <> getvariable('review');

CREATE OR REPLACE TEMP VIEW new_decided_mentions AS
SELECT DISTINCT getvariable('decision').id AS decision_id, getvariable('decision').kind AS kind, side, record_id,
    mention_key, getvariable('decision').operator AS operator, decision_time() AS decided_at
FROM mention_keys_in('decided');

-- To be read once it has been resolved again: how many entities the mentions make, and how many hold both sides.
CREATE OR REPLACE TEMP VIEW decided_entities AS
SELECT count(*) AS entities, count(*) FILTER (sides > 1) AS mixed
FROM (
    SELECT count(DISTINCT side) AS sides
    FROM decided JOIN mentions USING (episode_id, name, is_host)
    WHERE is_host OR decided.type = mentions.type
    GROUP BY mentions.entity_id
);
