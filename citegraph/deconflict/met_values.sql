-- The values that `pairs/` will set against each other.
CREATE OR REPLACE TEMP VIEW met_values AS
WITH few AS (SELECT DISTINCT subject_id, predicate, object_id, value FROM contested WHERE NOT is_crowded)
SELECT a.value, b.value AS other_value
FROM few AS a JOIN few AS b USING (subject_id, predicate)
WHERE a.object_id < b.object_id
UNION ALL
SELECT a.value, b.value FROM neighbours JOIN contested AS a USING (number) JOIN contested AS b ON b.number = rival;
