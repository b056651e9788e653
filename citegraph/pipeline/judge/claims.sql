-- The episodes that may be shown to a model, and when each stops being one.
CREATE OR REPLACE TEMP VIEW showable AS
SELECT episode_id, namespace, source, id, occurred_at, speaker, content,
    epoch(coalesce(occurred_at, ingested_at)) + retain_days * 86400.0 AS expires_at
FROM episodes LEFT JOIN sources USING (source)
WHERE NOT is_expired(occurred_at, ingested_at, retain_days);

-- The positive triples that a verdict may pair. A model never gets to end or dispute what is protected,
-- or an open statement.
CREATE OR REPLACE TEMP VIEW judgeable AS
SELECT triple_id, episode_id, subject_id, object_id, predicate, (subject_id, predicate, object_id) AS claim,
    predicates.predicate IS NOT NULL AS is_declared, (occurred_at, source, id, quote_start, predicate, object) AS place
FROM triples JOIN triple_entities USING (triple_id) JOIN episodes USING (episode_id)
LEFT JOIN predicates USING (predicate)
WHERE NOT negated AND protected IS NOT TRUE AND triples.phrase IS NULL AND triples.object_type <> 'Value';

CREATE OR REPLACE TEMP VIEW judged_claims AS
SELECT one.claim, other.claim AS other_claim, conflicts, episode_ids, model, judged_at
FROM conflict_verdicts JOIN judgeable AS one USING (triple_id) JOIN judgeable AS other ON other.triple_id = other_id;
