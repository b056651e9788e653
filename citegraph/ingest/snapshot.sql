CREATE OR REPLACE TEMP TABLE exported AS
SELECT record_id, max(occurred_at) AS occurred_at
FROM staged
WHERE file_number = getvariable('file_number')
GROUP BY record_id;

CREATE OR REPLACE TEMP TABLE held AS
SELECT table_id, record_id, episode_id, occurred_at FROM snapshot_records JOIN episodes USING (record_id);

-- The exports that this file succeeds.
CREATE OR REPLACE TEMP TABLE earlier_exports AS
SELECT snapshots.*, count(held.record_id) AS records
FROM snapshots LEFT JOIN held USING (table_id) LEFT JOIN exported USING (record_id)
GROUP BY ALL
HAVING path_id = getvariable('path_id')
    OR 2 * count(exported.record_id) >= greatest(1, least(records, (SELECT count(*) FROM exported)));

CREATE OR REPLACE TEMP TABLE missing AS
SELECT record_id, episode_id FROM held SEMI JOIN earlier_exports USING (table_id) ANTI JOIN exported USING (record_id);

-- An old export that was copied again has a new modification time, but its rows give it away.
CREATE OR REPLACE TEMP TABLE goes_back_in_time AS
SELECT bool_or(exported.occurred_at < held.occurred_at) AND (SELECT max(occurred_at) FROM exported) < max(held.occurred_at)
FROM held SEMI JOIN earlier_exports USING (table_id) LEFT JOIN exported USING (record_id);

CREATE OR REPLACE TEMP VIEW exported_rows AS FROM staged WHERE file_number = getvariable('file_number');

-- What the export would replace or withdraw. One with bad rows withdraws nothing.
CREATE OR REPLACE TEMP VIEW table_rows AS
SELECT record_id, episode_id, content, supplied,
    episode_id NOT IN (SELECT episode_id FROM exported_rows)
        AND (NOT getvariable('has_bad_rows') OR record_id IN (SELECT record_id FROM exported)) AS is_leaving
FROM episodes SEMI JOIN (FROM held SEMI JOIN earlier_exports USING (table_id)) USING (episode_id);

-- Signs that the last row is the start of a longer one. A mapping's wording may close it with a full stop.
CREATE OR REPLACE TEMP VIEW last_row AS
WITH final AS (
    SELECT record_id, episode_id, content FROM exported_rows ORDER BY sequence DESC LIMIT 1
)
SELECT bool_or(is_leaving) OR final.episode_id NOT IN (SELECT episode_id FROM held) AS changes_table,
    bool_or(is_leaving AND (
        length(earlier.content) > length(final.content) AND starts_with(earlier.content, rtrim(final.content, '.'))
        OR earlier.record_id = final.record_id AND EXISTS (FROM missing)
    )) AS is_truncated
FROM final, table_rows AS earlier
GROUP BY final.episode_id;

-- A fact is not lost if another row still speaks of it, even to deny it. A row of text has yet to be extracted.
CREATE OR REPLACE TEMP VIEW protected_facts AS
WITH said AS (
    SELECT record_id, is_leaving, t.subject, t.predicate, t.object FROM (SELECT *, unnest(supplied) AS t FROM table_rows)
    UNION
    SELECT record_id, is_leaving, subject, predicate, object FROM triples JOIN table_rows USING (episode_id)
), supplied_again AS (
    SELECT DISTINCT t.subject, t.predicate, t.object, true AS is_supplied
    FROM (SELECT unnest(supplied) AS t FROM exported_rows)
), facts AS (
    SELECT predicate,
        bool_and(is_leaving AND is_supplied IS NULL AND contains(lower(content), lower(object)) IS NOT TRUE) AS is_lost
    FROM said JOIN predicates USING (predicate) LEFT JOIN supplied_again USING (subject, predicate, object)
    LEFT JOIN (SELECT record_id, content FROM exported_rows WHERE supplied IS NULL) USING (record_id)
    WHERE protected
    GROUP BY subject, predicate, object
)
SELECT count(*) AS held, count(*) FILTER (is_lost) AS lost,
    string_agg(DISTINCT predicate, ', ' ORDER BY predicate) FILTER (is_lost) AS predicates
FROM facts;
