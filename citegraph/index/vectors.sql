CREATE OR REPLACE TEMP VIEW search_vectors AS
WITH numbered AS (
    SELECT 'passage' AS kind, episode_id AS id, passage_start, number FROM search_passages
    UNION ALL SELECT 'entity', entity_id, 0, number FROM search_entities
    UNION ALL SELECT 'fact', fact_id, 0, number FROM search_facts
)
SELECT namespace, kind, number, model, vector
FROM text_ids JOIN numbered USING (kind, id, passage_start) JOIN vectors USING (text_id);
