-- In a crowd, the last start that can matter to a triple. A review has none, since it also closes what starts after it.
CREATE OR REPLACE TEMP TABLE horizons AS
WITH closings AS (
    SELECT a.number, min(closing_time(b, a, conflict_rule(b, a, relation))) AS closed_at
    FROM tries LEFT JOIN relations USING (value, other_value)
    JOIN contested AS a USING (number) JOIN contested AS b ON b.number = rival
    WHERE conflict_rule(b, a, relation) IS NOT NULL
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
