-- A short cut, which changes no result. Comparing every pair of a topic with thousands of triples would stall the
-- build. But a triple matters to another only while one of them is open, so it is enough to line them up by start,
-- and to pair each with those that start before it is surely closed.

-- Two triples can conflict only from different sides of one contest: for or against an object, or for two values.
CREATE OR REPLACE TEMP TABLE line_up AS
WITH entries AS (
    SELECT number, start, [subject_id, predicate, object_id]::VARCHAR AS contest, negated::VARCHAR AS side
    FROM contested WHERE is_crowded
    UNION ALL
    SELECT number, start, [subject_id, predicate]::VARCHAR, object_id
    FROM contested AS a WHERE is_crowded AND single_valued AND is_positive(a)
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

-- The last start that can matter to a triple. Any rival that closes it gives one, so a few likely ones are tried.
-- A review has none, since it also closes what starts after it.
CREATE OR REPLACE TEMP TABLE horizons AS
WITH ahead AS (
    SELECT number, contest, next_start + unnest([0, 2, 8, 64]) AS place FROM line_up
), tries AS (
    SELECT ahead.number, contest, unnest([place, next_side]) AS place FROM ahead JOIN line_up USING (contest, place)
), closings AS (
    SELECT a.number, min(closing_time(b, a)) AS closed_at
    FROM tries JOIN line_up USING (contest, place)
    JOIN contested AS a ON a.number = tries.number JOIN contested AS b ON b.number = line_up.number
    WHERE negates(b, a) OR gives_another_value(b, a)
    GROUP BY a.number
)
SELECT number, if(source = getvariable('review'), never(), least(stated_end - 1, closed_at)) AS horizon
FROM contested LEFT JOIN closings USING (number)
WHERE is_crowded;

CREATE OR REPLACE TEMP TABLE reaches AS
SELECT a.number, a.side, a.next_side, last.next_start AS beyond
FROM (FROM line_up JOIN horizons USING (number)) AS a
ASOF JOIN line_up AS last ON last.contest = a.contest AND last.start <= horizon;

-- Both ways round.
CREATE OR REPLACE TEMP VIEW neighbours AS
SELECT unnest([a.number, b.number]) AS number, unnest([b.number, a.number]) AS rival
FROM (SELECT number, side, unnest(range(next_side, beyond)) AS place FROM reaches) AS a JOIN line_up AS b USING (place)
WHERE a.side <> b.side;
