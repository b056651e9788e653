CREATE OR REPLACE TEMP TABLE mentions AS
SELECT *, opaque_id(namespace || '/' || lower(name)) AS entity_id
FROM (
    SELECT episode_id, subject AS name, subject_type AS type FROM triples
    UNION SELECT episode_id, object, object_type FROM triples
    UNION SELECT episode_id, about, 'Person' FROM episodes WHERE about IS NOT NULL
) JOIN (SELECT episode_id, namespace FROM episodes) USING (episode_id);

CREATE OR REPLACE TEMP TABLE entities AS
SELECT entity_id, namespace, min(name) AS name, min(type) AS type FROM mentions GROUP BY ALL;

CREATE OR REPLACE TEMP TABLE triple_entities AS
SELECT triple_id, opaque_id(namespace || '/' || lower(subject)) AS subject_id,
    opaque_id(namespace || '/' || lower(object)) AS object_id
FROM triples JOIN episodes USING (episode_id);
