CREATE OR REPLACE TEMP TABLE supports AS
SELECT triples.*, record_id, subject_id, object_id
FROM triples JOIN triple_facts USING (triple_id) JOIN facts USING (fact_id, subject_id)
JOIN episodes USING (episode_id)
WHERE fact_id = (SELECT fact_id FROM triple_facts WHERE triple_id = getvariable('fact_id'));

-- Another extractor may choose another name for the same thing. Only names that the episode holds are kept, so that
-- nothing here derives from other episodes.
CREATE OR REPLACE TEMP TABLE names_in_supports AS
WITH known AS (
    SELECT entity_id, name, type, episode_id FROM mentions
    WHERE entity_id IN (SELECT unnest([subject_id, object_id]) FROM supports)
), written AS (
    SELECT entity_id, name FROM known UNION SELECT entity_id, split_part(name, ' ', 1) FROM known WHERE type = 'Person'
)
SELECT record_id, entity_id, name FROM known JOIN supports USING (episode_id)
UNION
SELECT record_id, entity_id, name
FROM written, (FROM episodes SEMI JOIN supports USING (episode_id)) WHERE contains(lower(content), lower(name));

CREATE OR REPLACE TEMP TABLE new_rejected_claims AS
WITH claims AS (
    SELECT record_id, episode_id, predicate, negated,
        list(DISTINCT record_name_key(record_id, name)) FILTER (entity_id = subject_id) AS subject_keys,
        list(DISTINCT record_name_key(record_id, name)) FILTER (entity_id = object_id) AS object_keys
    FROM supports JOIN names_in_supports USING (record_id)
    GROUP BY record_id, episode_id, predicate, negated
), spared AS (
    SELECT record_id, wording_key(record_id, subject, object, valid_at, invalid_at) AS key
    FROM triples JOIN claims USING (episode_id, predicate, negated)
    WHERE record_name_key(record_id, subject) IN subject_keys AND record_name_key(record_id, object) IN object_keys
    EXCEPT
    SELECT record_id, wording_key(record_id, subject, object, valid_at, invalid_at) FROM supports
)
SELECT getvariable('decision').id AS decision_id, claims.*, coalesce(keys, []) AS spared_keys,
    getvariable('decision').operator AS operator, session_time() AS decided_at
FROM claims LEFT JOIN (SELECT record_id, list(key) AS keys FROM spared GROUP BY record_id) USING (record_id);

CREATE OR REPLACE TEMP VIEW new_reviewed_passages AS
SELECT DISTINCT decision_id, 'reject' AS kind, episode_id, supports.predicate, quote_start AS passage_start,
    quote_end AS passage_end, operator, decided_at
FROM supports JOIN new_rejected_claims USING (episode_id);
