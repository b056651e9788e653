-- Triples that would be open in a current fact, now or later, at a time when they or their fact were not.
-- Nothing changes between one boundary and the next, so it is enough to look at the boundaries.
WITH open_intervals AS (
    SELECT 'now' AS side, * FROM temp.triple_facts
    UNION ALL BY NAME
    SELECT 'was' AS side, * FROM derived.triple_facts SEMI JOIN touched_triples USING (triple_id)
), sides AS (
    SELECT side, triple_id, fact_id, open_until, greatest(open_from, held_from) AS open_from
    FROM open_intervals JOIN (
        SELECT 'now' AS side, fact_id, held_from FROM temp.facts
        UNION ALL
        SELECT 'was', fact_id, held_from FROM derived.facts SEMI JOIN touched_subjects USING (subject_id)
    ) USING (side, fact_id)
), dispute_intervals AS (
    SELECT 'now' AS side, * FROM temp.disputes
    UNION ALL BY NAME
    SELECT 'was' AS side, * FROM derived.disputes
), moments AS (
    SELECT DISTINCT triple_id, greatest(session_time(), moment) AS moment
    FROM (
        SELECT triple_id, unnest([session_time(), open_from, open_until, disputed_from, disputed_until]) AS moment
        FROM sides LEFT JOIN dispute_intervals USING (side, fact_id)
    )
), current_at AS (
    SELECT side, triple_id, moment
    FROM sides JOIN moments USING (triple_id)
    WHERE coalesce(open_from <= moment, true) AND coalesce(moment < open_until, true)
        AND NOT EXISTS (
            FROM dispute_intervals AS d
            WHERE d.side = sides.side AND d.fact_id = sides.fact_id
                AND coalesce(disputed_from <= moment, true) AND coalesce(moment < disputed_until, true)
        )
), revived AS (
    SELECT triple_id, moment FROM current_at WHERE side = 'now'
    EXCEPT
    SELECT triple_id, moment FROM current_at WHERE side = 'was'
)
SELECT triple_id, record_id, predicate, 'disputed' AS kind, session_time() AS marked_at
FROM triples SEMI JOIN revived USING (triple_id) JOIN episodes USING (episode_id)
