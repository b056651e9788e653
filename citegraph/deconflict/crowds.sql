-- A short cut, which changes no result. Comparing every pair of a topic with thousands of triples would stall the
-- build. But a triple matters to another only while one of them is open, so it is enough to line them up by start,
-- and to pair each with those that start before it is surely closed.

-- Two triples can conflict only from different sides of one contest: for or against an object, for two values, or
-- for opposing predicates.
CREATE OR REPLACE TEMP TABLE line_up AS
WITH entries AS (
    SELECT number, start, [subject_id, predicate, object_id]::VARCHAR AS contest, negated::VARCHAR AS side
    FROM contested WHERE is_crowded
    UNION ALL
    SELECT number, start, [subject_id, predicate]::VARCHAR, object_id
    FROM contested AS a WHERE is_crowded AND has_one_value AND is_positive(a)
    UNION ALL
    SELECT number, start, [subject_id, least(predicate, opposite), greatest(predicate, opposite), object_id]::VARCHAR,
        predicate
    FROM contested AS a JOIN opposites USING (predicate) WHERE is_crowded AND is_positive(a)
), placed AS (
    SELECT number, start, side, dense_rank() OVER (ORDER BY contest) AS contest,
        row_number() OVER (ORDER BY contest, start, side) AS place
    FROM entries
), turns AS (
    SELECT *, side <> lag(side) OVER (PARTITION BY contest ORDER BY place) AS changes_side FROM placed
)
SELECT number, start, side, contest, place,
    max(place) OVER (PARTITION BY contest, start) + 1 AS next_start,
    min(place) FILTER (changes_side) OVER (
        PARTITION BY contest ORDER BY place ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING
    ) AS next_side
FROM turns;

-- Any rival that closes a triple bounds what can matter to it, so a few likely ones are tried.
CREATE OR REPLACE TEMP TABLE tries AS
WITH ahead AS (
    SELECT number, contest, next_start + unnest([0, 2, 8, 64]) AS place FROM line_up
), places AS (
    SELECT ahead.number, contest, unnest([place, next_side]) AS place FROM ahead JOIN line_up USING (contest, place)
)
SELECT a.number, b.number AS rival, a.value, b.value AS other_value
FROM places JOIN line_up AS own USING (number, contest)
JOIN line_up AS other ON other.contest = own.contest AND other.place = places.place AND other.side <> own.side
JOIN contested AS a ON a.number = own.number JOIN contested AS b ON b.number = other.number;
