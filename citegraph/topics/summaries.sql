CREATE TEMP TABLE members AS
WITH counts AS (
    SELECT node, count(*) AS ends, count(*) FILTER (is_subject) AS facts
    FROM (SELECT node, true AS is_subject FROM links UNION ALL SELECT other, false FROM links) GROUP BY node
)
SELECT community, entity_id, namespace, name, type, ends, facts,
    row_number() OVER (PARTITION BY community ORDER BY ends DESC, node) AS place
FROM communities JOIN nodes USING (node) JOIN counts USING (node);

-- The entity in most facts leads. Things say more of a topic than further people do, or than the leader's name again.
CREATE TEMP TABLE named_topics AS
SELECT community, opaque_id('topic' || leader_id) AS topic_id, namespace, count(*) AS entities, sum(facts) AS facts,
    array_to_string(min_by(name, (place > 1, contains(name, leader), -ends / if(type = 'Person', 4, 1), place), 3), ' · ')
        AS name,
    min_by(entity_id, (facts = 0, place), 5) AS subject_ids
FROM members JOIN (SELECT community, entity_id AS leader_id, name AS leader FROM members WHERE place = 1) USING (community)
GROUP BY community, leader_id, namespace;

CREATE TEMP VIEW topic_entities AS SELECT topic_id, entity_id FROM members JOIN named_topics USING (community);

-- The best fact of each predicate comes before the second of any, so that one list doesn't fill the summary.
CREATE TEMP VIEW topics AS
WITH candidates AS (
    SELECT subjects.community, fact_id, coalesce(objects.community <> subjects.community, false) AS leads_out,
        if(status = 'current', '', upper(status[1]) || status[2:] || ': ') || statement AS line,
        (status = 'ended', -parents, is_open, subjects.place, objects.place, statement, held_from) AS merit,
        row_number() OVER (PARTITION BY subjects.community, predicate ORDER BY leads_out, merit) AS turn
    FROM telling_facts SEMI JOIN (SELECT unnest(subject_ids) AS subject_id FROM named_topics) USING (subject_id)
    JOIN members AS subjects ON subjects.entity_id = subject_id
    LEFT JOIN members AS objects ON objects.entity_id = object_id
), chosen AS (
    SELECT community, min_by({line: line, fact_id: fact_id}, (leads_out, turn, merit), 5) AS lines
    FROM candidates GROUP BY community
)
SELECT *, array_to_string([each.line FOR each IN lines], chr(10)) AS summary, [each.fact_id FOR each IN lines] AS fact_ids
FROM named_topics JOIN chosen USING (community);
