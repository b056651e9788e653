-- Subjects, as they were, that lose a triple or a verdict, or whose triples now name other entities.
CREATE OR REPLACE TEMP TABLE touched_subjects AS
WITH changed AS (
    SELECT was.subject_id
    FROM derived.triple_entities AS was LEFT JOIN shard.triple_entities AS now USING (triple_id)
    WHERE was.subject_id IS DISTINCT FROM now.subject_id OR was.object_id IS DISTINCT FROM now.object_id
        OR triple_id IN (SELECT triple_id FROM (FROM verdicts_before EXCEPT FROM conflict_verdicts))
    UNION
    -- A fact may also lose a parent that only repeated another, or only lent a name.
    SELECT subject_id FROM derived.facts
    WHERE fact_id IN (SELECT fact_id FROM derived.citations SEMI JOIN affected USING (episode_id))
), heirs AS (
    SELECT now.subject_id
    FROM derived.triple_entities AS was SEMI JOIN changed USING (subject_id)
    JOIN shard.triple_entities AS now USING (triple_id)
)
FROM changed UNION FROM heirs;

CREATE OR REPLACE TEMP TABLE touched_triples AS FROM shard.triple_entities SEMI JOIN touched_subjects USING (subject_id);
