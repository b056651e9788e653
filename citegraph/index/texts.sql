CREATE OR REPLACE TEMP VIEW search_texts AS
WITH numbered AS (
    SELECT 'passage' AS kind, episode_id AS id, passage_start, number FROM search_passages
    UNION ALL SELECT 'entity', entity_id, 0, number FROM search_entities
    UNION ALL SELECT 'fact', fact_id, 0, number FROM search_facts
)
SELECT namespace, kind, number, text_id FROM texts JOIN numbered USING (kind, id, passage_start);
