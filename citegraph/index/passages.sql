CREATE OR REPLACE TEMP VIEW passages AS
SELECT episode_id, namespace, source, thread, occurred_at, position, id, speaker, about,
    coalesce(passage_start, 0) AS passage_start, coalesce(text, content) AS text
FROM episodes LEFT JOIN pieces USING (episode_id);

-- What is embedded. The namespace is in the id, so no vector is shared between two.
CREATE OR REPLACE TEMP VIEW texts AS
SELECT *, keyed_digest(json_array(namespace, text)::VARCHAR)[:32] AS text_id FROM (
    SELECT 'passage' AS kind, namespace, episode_id AS id, passage_start, concat_ws(': ', speaker, text) AS text
    FROM passages
    UNION ALL SELECT 'entity', namespace, entity_id, 0, name FROM entities WHERE type <> 'Value'
    UNION ALL SELECT 'fact', namespace, fact_id, 0, statement FROM facts
);
