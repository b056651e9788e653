-- Each record of the chosen files, without its text.
CREATE OR REPLACE TEMP TABLE offered AS
SELECT file_number, file_id, sequence, episode_id, record_id, revised_at, revision_number, is_barred,
    participants IS NOT NULL AS has_participants,
    is_expired(occurred_at, session_time(), retain_days) AND sequence NOT IN (SELECT sequence FROM spared) AS has_expired,
    -- Dagster shows partitions, so one is named after a source only if the config declares it.
    coalesce(sources.source, channels.source, 'default') AS shown_source
FROM staged JOIN chosen_files USING (file_number)
LEFT JOIN sources USING (source) LEFT JOIN (SELECT source FROM sources) AS channels ON channels.source = channel;

-- The stored revisions of those records. An episode's id is made from its record's, so no other can be one of them.
CREATE OR REPLACE TEMP TABLE earlier AS
SELECT episode_id, record_id, revised_at, revision_number, redacted_at
FROM stored_episodes SEMI JOIN offered USING (record_id);

-- Whether each may come in.
CREATE OR REPLACE TEMP TABLE arrived AS
SELECT offered.*, getvariable('position') + sequence AS position,
    CASE
        WHEN has_expired AND sequence NOT IN (FROM held_on_arrival) THEN 'expired'
        -- What outlived the erasure of its equal is another record.
        WHEN is_barred AND episode_id NOT IN (SELECT episode_id FROM earlier) THEN 'barred'
        ELSE 'admitted'
    END AS verdict,
    -- It stands, or stands again, as it was cut. The copy itself is as barred as any.
    episode_id IN (SELECT episode_id FROM earlier WHERE redacted_at IS NOT NULL) AS is_uncut_copy
FROM offered;

DROP TABLE offered;

CREATE OR REPLACE TEMP TABLE standing AS
SELECT record_id, episode_id FROM episodes SEMI JOIN earlier USING (record_id);

CREATE OR REPLACE TEMP TABLE unseen AS
SELECT episode_id, min(sequence) AS sequence, arg_min(shown_source, sequence) AS shown_source
FROM arrived ANTI JOIN earlier USING (episode_id)
WHERE verdict = 'admitted'
GROUP BY episode_id;

-- A file that grew is read again. Its old lines must not overturn a revision that has come from elsewhere since.
CREATE OR REPLACE TEMP TABLE stale AS
SELECT sequence
FROM arrived
SEMI JOIN file_episodes USING (file_id, episode_id)
JOIN standing USING (record_id)
ANTI JOIN file_episodes AS known ON known.file_id = arrived.file_id AND known.episode_id = standing.episode_id;

-- Where a source orders its revisions, an older one never overturns a newer, and one seen before says nothing new.
INSERT INTO stale
WITH ordered AS (
    SELECT record_id, episode_id, revised_at, revision_number
    FROM arrived
    WHERE verdict = 'admitted' AND (revised_at IS NOT NULL OR revision_number IS NOT NULL)
), known AS (
    SELECT record_id, episode_id, revised_at, revision_number
    FROM earlier SEMI JOIN ordered USING (record_id)
    WHERE revised_at IS NOT NULL OR revision_number IS NOT NULL
), comparable AS (
    -- A time or a number orders a record's revisions only if all of them have one.
    SELECT record_id, episode_id,
        if(bool_and(revised_at IS NOT NULL) OVER record, revised_at, NULL) AS revised_at,
        if(bool_and(revision_number IS NOT NULL) OVER record, revision_number, NULL) AS revision_number
    FROM (FROM ordered UNION FROM known)
    WINDOW record AS (PARTITION BY record_id)
), outdated AS (
    SELECT episode_id FROM comparable
    QUALIFY rank() OVER (PARTITION BY record_id ORDER BY revised_at DESC, revision_number DESC) > 1
    UNION SELECT episode_id FROM known SEMI JOIN standing USING (record_id) ANTI JOIN standing USING (episode_id)
)
SELECT sequence FROM arrived SEMI JOIN outdated USING (episode_id);

-- Records that have had another revision, in the store or in this batch, and of which a new one now stands.
CREATE OR REPLACE TEMP TABLE revised AS
WITH latest AS (
    SELECT record_id, arg_max(episode_id, position) FILTER (is_fresh) AS episode_id,
        max(position) FILTER (is_fresh) AS position, min(episode_id) <> max(episode_id) AS has_several
    FROM (SELECT *, sequence NOT IN (FROM stale) AS is_fresh FROM arrived)
    WHERE verdict = 'admitted'
    GROUP BY record_id HAVING bool_or(is_fresh)
)
SELECT record_id, episode_id, position
FROM latest ANTI JOIN standing USING (record_id, episode_id)
WHERE has_several OR record_id IN (SELECT record_id FROM earlier);

-- A record that changed and changed back within the batch stands as it did, and needs a row to say so.
CREATE OR REPLACE TEMP TABLE restated AS
SELECT record_id, standing.episode_id, max(position) AS position
FROM arrived JOIN standing USING (record_id) ANTI JOIN revised USING (record_id)
WHERE arrived.episode_id IN (SELECT episode_id FROM unseen)
GROUP BY ALL;

CREATE OR REPLACE TEMP TABLE new_partitions AS
SELECT shown_source, partition_name(shown_source) || '/' || strftime(session_time(), '%Y-%m-%d') AS partition
FROM (SELECT DISTINCT shown_source FROM unseen);

CREATE OR REPLACE TEMP VIEW new_episodes AS
SELECT staged.*, file, partition, NULL AS redacted_at, session_time() AS ingested_at,
    getvariable('position') + sequence AS position
FROM staged JOIN (SELECT sequence, partition FROM unseen JOIN new_partitions USING (shown_source)) USING (sequence)
JOIN chosen_files USING (file_number);
