-- The id is a digest of what the triple says and where, so extracting it again gives the same one.
CREATE OR REPLACE TEMP TABLE identified AS
SELECT DISTINCT ON (triple_id)
    opaque_id(concat_ws(chr(31), episode_id, subject, subject_type, predicate, object, object_type, negated,
        coalesce(epoch_us(valid_at), 1), coalesce(epoch_us(invalid_at), 1), quote_start, quote_end)) AS triple_id,
    * EXCLUDE (triple_id, extracted_at)
FROM found_triples
ORDER BY triple_id, rowid;

CREATE OR REPLACE TEMP TABLE replaced_triples AS
SELECT triple_id, extracted_at FROM stored_triples SEMI JOIN (FROM outcomes WHERE status = 'done') USING (episode_id);

-- A triple that was there before keeps the time at which it was learned.
CREATE OR REPLACE TEMP TABLE new_triples AS
SELECT identified.*, coalesce(earlier.extracted_at, session_time()) AS extracted_at
FROM identified LEFT JOIN replaced_triples AS earlier USING (triple_id);

-- A failure doesn't undo an earlier success, and failing in the same way again changes nothing.
CREATE OR REPLACE TEMP TABLE new_extractions AS
SELECT outcomes.*, earlier.status IS NOT NULL AS replaces
FROM outcomes LEFT JOIN extractions AS earlier USING (episode_id)
WHERE outcomes.status = 'done'
    OR earlier.status IS NULL
    OR earlier.status <> 'done' AND (outcomes.status = 'unread' OR earlier.reason <> outcomes.reason);

-- An assistant's triples make no facts of their own.
CREATE OR REPLACE TEMP VIEW episodes_with_facts AS
SELECT count(DISTINCT episode_id)
FROM new_triples ANTI JOIN (FROM stored_episodes WHERE speaker_role <> 'user') USING (episode_id);
