-- A closed triple still closes others, so one pass is enough and the order of arrival can't matter.
CREATE OR REPLACE TEMP TABLE closed AS
WITH closings AS (
    SELECT a.number, min(closing_time(b, a, rule)) AS closed_at
    FROM conflicts JOIN contested AS a USING (number) JOIN contested AS b ON b.number = rival
    GROUP BY a.number
)
SELECT contested.*, least(stated_end, closed_at) AS finish FROM contested LEFT JOIN closings USING (number);
