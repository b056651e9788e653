-- Gaps and islands: in order of start, a triple opens a fact unless an agreeing one is still open, or starts with it.
-- A fact takes the id of the triple that opens it.
CREATE OR REPLACE TEMP TABLE dated_members AS
WITH flagged AS (
    SELECT *, coalesce(start >= max(greatest(finish, start + 1)) OVER earlier, true) AS opens
    FROM spans
    WHERE is_dated
    WINDOW earlier AS (
        PARTITION BY subject_id, predicate, object_id, negated ORDER BY start, episode_rank, quote_start, triple_id
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
)
SELECT * EXCLUDE (opens), last_value(CASE WHEN opens THEN triple_id END IGNORE NULLS) OVER (
    PARTITION BY subject_id, predicate, object_id, negated ORDER BY start, episode_rank, quote_start, triple_id
    ROWS UNBOUNDED PRECEDING
) AS fact_id
FROM flagged;

-- An undated triple joins its claim's last fact, unless that has ended. Nor does an undated allergy wait for a
-- fact that has yet to start. The rest make facts of their own: one of those still open, one of those closed.
CREATE OR REPLACE TEMP TABLE undated_members AS
WITH undated AS (
    FROM spans WHERE NOT is_dated
), last_facts AS (
    SELECT subject_id, predicate, object_id, negated, fact_id, min(start) AS start, max(finish) AS finish
    FROM dated_members SEMI JOIN undated USING (subject_id, predicate, object_id, negated)
    GROUP BY subject_id, predicate, object_id, negated, fact_id
    QUALIFY row_number() OVER (
        PARTITION BY subject_id, predicate, object_id, negated ORDER BY min(start) DESC, max(finish) DESC
    ) = 1
), joinable AS (
    FROM last_facts LEFT JOIN predicates USING (predicate)
    WHERE finish > greatest(start, present()) AND NOT (start > present() AND coalesce(protected, false) AND NOT negated)
)
SELECT undated.*, coalesce(fact_id, first_value(triple_id) OVER (
    PARTITION BY subject_id, predicate, object_id, negated, undated.finish > present()
    ORDER BY episode_rank, quote_start, triple_id
)) AS fact_id
FROM undated LEFT JOIN joinable USING (subject_id, predicate, object_id, negated);

CREATE OR REPLACE TEMP VIEW members AS FROM dated_members UNION ALL BY NAME FROM undated_members;

CREATE OR REPLACE TEMP VIEW triple_facts AS
SELECT triple_id, fact_id, subject_id, as_time(start) AS open_from,
    -- An undated triple that was closed was never open, which a null here would not say.
    CASE WHEN finish = always() THEN session_time() ELSE as_time(finish) END AS open_until
FROM members;
