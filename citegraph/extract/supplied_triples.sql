CREATE OR REPLACE TEMP VIEW supplied_triples AS
WITH listed AS (
    -- A triple given twice is one triple.
    SELECT episode_id, content, unnest(list_distinct(supplied), recursive := true)
    FROM episodes SEMI JOIN with_supplied USING (episode_id)
    WHERE position >= getvariable('first_unextracted')
)
SELECT
    opaque_id(concat_ws(chr(31), episode_id, subject, listed.subject_type, predicate, object, listed.object_type,
        negated, coalesce(epoch_us(valid_at), 1), coalesce(epoch_us(invalid_at), 1), quote)) AS triple_id,
    episode_id, subject, predicate, object, negated, valid_at, invalid_at,
    coalesce(listed.subject_type, predicates.subject_type, 'Thing') AS subject_type,
    coalesce(listed.object_type, predicates.object_type, 'Thing') AS object_type,
    coalesce(nullif(quote, ''), content) AS quote,
    coalesce(instr(content, listed.quote), 1) - 1 AS quote_start,
    quote_start + length(coalesce(nullif(listed.quote, ''), content)) AS quote_end,
    [] AS context_ids, 'supplied' AS extractor, NULL AS model, NULL AS prompt_version, session_time() AS extracted_at,
    NULL AS phrase
FROM listed LEFT JOIN predicates USING (predicate);

CREATE OR REPLACE TEMP VIEW supplied_extractions AS
SELECT episode_id, 'done' AS status, NULL AS reason, 'supplied' AS extractor, NULL AS model, NULL AS prompt_version,
    session_time() AS extracted_at, NULL AS has_parser
FROM with_supplied;
