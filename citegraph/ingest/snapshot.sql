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
