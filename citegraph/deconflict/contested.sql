CREATE OR REPLACE TEMP TABLE opposites AS
WITH declared AS (SELECT predicate, unnest(opposes) AS opposite FROM predicates)
FROM declared UNION SELECT opposite, predicate FROM declared;

CREATE OR REPLACE TEMP TABLE judged AS
SELECT triple_id, other_id FROM conflict_verdicts WHERE conflicts
UNION
SELECT other_id, triple_id FROM conflict_verdicts WHERE conflicts;

CREATE OR REPLACE TEMP TABLE blanket_denials AS
SELECT triple_id FROM triples JOIN predicates USING (predicate)
WHERE negated AND list_contains(blanket_objects, lower(object));

-- Most triples conflict with nothing. Only a topic, a subject and predicate, that has been said in two ways can.
CREATE OR REPLACE TEMP TABLE contenders AS
WITH opposed AS (
    SELECT subject_id, predicate FROM timed SEMI JOIN opposites USING (predicate)
    INTERSECT
    SELECT subject_id, opposite FROM timed JOIN opposites USING (predicate)
), paired AS (
    FROM opposed UNION SELECT subject_id, predicate FROM timed SEMI JOIN judged USING (triple_id)
), topics AS (
    SELECT subject_id, predicate, count(*) > getvariable('crowd') AS is_crowded,
        min(negated) <> max(negated) AS is_denied, min(object_id) <> max(object_id) AS has_several_values
    FROM assertions
    GROUP BY subject_id, predicate
)
SELECT assertions.*, is_crowded,
    coalesce(single_valued OR unchanging, false) AS has_one_value,
    coalesce(protected, false) AND NOT negated AND NOT is_end AS is_protected
FROM assertions JOIN (
    FROM topics LEFT JOIN predicates USING (predicate)
    WHERE is_denied OR ((single_valued OR unchanging) AND has_several_values)
        OR (subject_id, predicate) IN (FROM paired)
) USING (subject_id, predicate);
