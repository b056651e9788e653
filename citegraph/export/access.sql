-- `copied` holds the episodes that are a person's own, or surely name them.
CREATE OR REPLACE TEMP VIEW copied_episodes AS
SELECT *, ingested_at AS received_at, episode_id IN (FROM superseded) AS is_earlier_version
FROM stored_episodes SEMI JOIN copied USING (episode_id)
ORDER BY occurred_at NULLS LAST, position;

CREATE OR REPLACE TEMP VIEW copied_triples AS
SELECT stored_triples.*, subject_id, object_id, coalesce(protected, false) AS protected
FROM stored_triples SEMI JOIN copied USING (episode_id)
LEFT JOIN triple_entities USING (triple_id) LEFT JOIN predicates USING (predicate);

CREATE OR REPLACE TEMP VIEW copied_identifiers AS
SELECT predicate AS kind, value FROM identifiers
WHERE entity_id = getvariable('entity_id') AND predicate <> 'unnamed_speaker'
ORDER BY ALL;

-- A protected fact is its subject's alone.
CREATE OR REPLACE TEMP VIEW copied_facts AS
WITH supports AS (
    SELECT fact_id, list({episode_id: episode_id, source: source, quote_start: quote_start, quote_end: quote_end}
        ORDER BY occurred_at, position, quote_start) AS sources
    FROM citations JOIN copied_episodes USING (episode_id)
    WHERE role = 'supports'
    GROUP BY fact_id
)
SELECT fact_id, statement, status, valid_at, invalid_at, sources, subject_id = getvariable('entity_id') AS is_subject
FROM facts JOIN supports USING (fact_id) LEFT JOIN predicates USING (predicate)
WHERE is_subject OR (object_id = getvariable('entity_id') AND protected IS NOT TRUE)
ORDER BY NOT is_subject, predicate, valid_at, statement;

CREATE OR REPLACE TEMP VIEW copied_sources AS
SELECT source, count(*) AS records, any_value(retain_days) AS retain_days
FROM copied_episodes LEFT JOIN sources USING (source)
GROUP BY source ORDER BY source;
