-- Triples that came with their episode need no extractor and no reflection. Nor does a turn that can give no fact.
-- The position lets DuckDB pass over the files of earlier episodes.
CREATE OR REPLACE TEMP TABLE with_supplied AS
SELECT episode_id, len(supplied) > 0 AND coalesce(speaker_role, 'user') = 'user' AS gives_facts
FROM episodes ANTI JOIN extractions USING (episode_id)
WHERE position >= getvariable('first_unextracted') AND (supplied IS NOT NULL OR speaker_role IN ('system', 'tool'));
