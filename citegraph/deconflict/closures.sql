-- A review closes what conflicts with it, but not what is said afterwards: a new reaction must still warn.
CREATE OR REPLACE TEMP MACRO settles(rival, a) AS
    rival.source = getvariable('review') AND NOT rival.is_end AND a.start < rival.stated_end
    AND CASE WHEN a.is_dated THEN a.said < rival.said ELSE a.ingested <= rival.ingested END;

CREATE OR REPLACE TEMP MACRO supersedes(rival, a) AS
    a.is_dated AND rival.start > a.start AND rival.said >= a.said AND rival.authority >= a.authority
    AND NOT rival.has_only_an_end
    AND (NOT a.is_protected OR (rival.source = a.source AND a.source <> getvariable('default_source')));

CREATE OR REPLACE TEMP MACRO closing_time(rival, a) AS
    CASE WHEN settles(rival, a) OR supersedes(rival, a) THEN greatest(rival.start, a.start) END;

-- A closed triple still closes others, so one pass is enough and the order of arrival can't matter.
CREATE OR REPLACE TEMP TABLE closed AS
WITH closings AS (
    SELECT a.number, min(closing_time(b, a)) AS closed_at
    FROM conflicts JOIN contested AS a USING (number) JOIN contested AS b ON b.number = rival
    GROUP BY a.number
)
SELECT contested.*, least(stated_end, closed_at) AS finish FROM contested LEFT JOIN closings USING (number);
