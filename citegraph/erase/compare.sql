CREATE OR REPLACE TEMP TABLE facts_before AS FROM derived.facts SEMI JOIN touched_subjects USING (subject_id);

-- A fact lives on in the facts that its surviving triples support.
CREATE OR REPLACE TEMP TABLE successors AS
SELECT DISTINCT was.fact_id, now.fact_id AS successor_id
FROM derived.triple_facts AS was JOIN temp.triple_facts AS now USING (triple_id);

CREATE OR REPLACE TEMP TABLE facts_removed AS
SELECT fact_id, subject_id, statement, status FROM facts_before ANTI JOIN successors USING (fact_id);

CREATE OR REPLACE TEMP TABLE survivors AS
SELECT was.fact_id, was.subject_id, was.statement, successor_id,
    was.parents AS parents_before, now.parents AS parents_after, was.status AS status_before, now.status AS status_after
FROM facts_before AS was JOIN successors USING (fact_id) JOIN temp.facts AS now ON now.fact_id = successor_id;

CREATE OR REPLACE TEMP VIEW facts_weakened AS
SELECT fact_id, subject_id, statement, parents_before, parents_after FROM survivors WHERE parents_after < parents_before;

CREATE OR REPLACE TEMP VIEW facts_changed AS
SELECT fact_id, subject_id, statement, status_before, status_after FROM survivors WHERE status_after <> status_before;

CREATE OR REPLACE TEMP TABLE policies_changed AS
WITH still_satisfied AS (
    SELECT DISTINCT policy, successors.fact_id
    FROM successors JOIN satisfied_after ON satisfied_after.fact_id = successor_id
), flipped AS (
    SELECT *, 'holds' AS before, 'fails' AS after FROM (FROM satisfied_before EXCEPT FROM still_satisfied)
    UNION ALL
    SELECT *, 'fails', 'holds' FROM (FROM still_satisfied EXCEPT FROM satisfied_before)
)
SELECT policy, subject_id, statement, before, after FROM flipped JOIN facts_before USING (fact_id);

-- Requests that are served together share one recompute. Each answers for the subjects that its episodes were cited
-- for; one served alone answers for everything.
CREATE OR REPLACE TEMP TABLE subjects_by_receipt AS
SELECT receipt_id, subject_id
FROM affected JOIN derived.citations USING (episode_id) JOIN facts_before USING (fact_id)
UNION
SELECT receipt_id, subject_id
FROM (SELECT any_value(receipt_id) AS receipt_id FROM affected HAVING count(DISTINCT receipt_id) = 1), touched_subjects;
