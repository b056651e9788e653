-- A record number or a date of birth says who someone is, and not what they have to do with.
CREATE TEMP VIEW telling_facts AS
FROM facts WHERE predicate NOT IN (SELECT predicate FROM predicates WHERE identifies OR unchanging);

-- The algorithm's result follows the order of its nodes, so that order never follows an opaque id or an arrival.
CREATE TEMP TABLE nodes AS
WITH named AS NOT MATERIALIZED (
    FROM entities WHERE type NOT IN ('Value', 'Identifier') AND namespace IN (SELECT unnest(getvariable('grouped_namespaces')))
), namesakes AS (
    SELECT namespace, name, type FROM named GROUP BY ALL HAVING count(*) > 1
), first_mentions AS (
    SELECT entity_id, min((source, id, name)) AS first_mention
    FROM mentions SEMI JOIN (FROM named SEMI JOIN namesakes USING (namespace, name, type)) USING (entity_id)
    JOIN stored_episodes USING (episode_id)
    GROUP BY entity_id
)
SELECT entity_id, namespace, name, type,
    (row_number() OVER (ORDER BY namespace, name, type, first_mention) - 1)::INTEGER AS node
FROM named LEFT JOIN first_mentions USING (entity_id);

CREATE TEMP TABLE links AS
SELECT fact_id, subjects.node, objects.node AS other, negated
FROM telling_facts JOIN nodes AS subjects ON subjects.entity_id = subject_id
LEFT JOIN nodes AS objects ON objects.entity_id = object_id;

-- Most of what a discussion says has a value as its object, which ties nobody. So the subjects of one thread's facts
-- are also tied, more loosely, to the one that it says most about.
CREATE TEMP TABLE ties AS
WITH discussed AS (
    SELECT namespace, source, thread, node, count(*) AS facts
    FROM (FROM stored_episodes WHERE thread IS NOT NULL) JOIN citations USING (episode_id) JOIN links USING (fact_id)
    WHERE role = 'supports' GROUP BY ALL
), pairs AS (
    SELECT node, other, 2 AS weight FROM links WHERE NOT negated
    UNION ALL
    SELECT node, first(node) OVER (PARTITION BY namespace, source, thread ORDER BY facts DESC, node), 1 FROM discussed
)
SELECT least(node, other) AS node, greatest(node, other) AS other, sum(weight)::INTEGER AS weight
FROM pairs WHERE node <> other GROUP BY ALL;
