-- A legal hold stops retention, so a record that it plainly covers is kept however old it is.
CREATE OR REPLACE TEMP VIEW held_on_arrival AS
SELECT sequence FROM staged SEMI JOIN holds
    ON holds.episode IS NULL
    AND coalesce(holds.source = staged.source, true) AND coalesce(holds.namespace = staged.namespace, true)
    AND (holds.subject IS NULL OR lower(holds.subject) IN (lower(about), lower(speaker)) OR list_contains(
        [lower(pair.key || '=' || pair.value) FOR pair IN list_concat(map_entries(about_id), map_entries(speaker_id))],
        lower(holds.subject)
    ));

-- Each record of the chosen files, and whether it may come in.
CREATE OR REPLACE TEMP TABLE arrived AS
SELECT file_number, file_id, sequence, episode_id, record_id, getvariable('position') + sequence AS position,
    CASE
        WHEN is_expired(occurred_at, session_time(), retain_days) AND NOT held AND NOT waits THEN 'expired'
        -- What outlived the erasure of its equal is another record.
        WHEN is_barred AND episode_id NOT IN (SELECT episode_id FROM stored_episodes) THEN 'barred'
        ELSE 'admitted'
    END AS verdict,
    -- It stands, or stands again, as it was cut. The copy itself is as barred as any.
    episode_id IN (SELECT episode_id FROM stored_episodes WHERE redacted_at IS NOT NULL) AS is_uncut_copy
FROM (SELECT *, sequence IN (FROM held_on_arrival) AS held, sequence IN (SELECT sequence FROM spared) AS waits FROM staged)
JOIN chosen_files USING (file_number) LEFT JOIN sources USING (source);

CREATE OR REPLACE TEMP TABLE standing AS
SELECT record_id, episode_id FROM episodes SEMI JOIN arrived USING (record_id);

CREATE OR REPLACE TEMP TABLE unseen AS
SELECT episode_id, min(sequence) AS sequence
FROM arrived ANTI JOIN stored_episodes USING (episode_id)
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
    FROM staged SEMI JOIN (FROM arrived WHERE verdict = 'admitted') USING (sequence)
    WHERE revised_at IS NOT NULL OR revision_number IS NOT NULL
), known AS (
    SELECT record_id, episode_id, revised_at, revision_number
    FROM stored_episodes SEMI JOIN ordered USING (record_id)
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
WHERE has_several OR record_id IN (SELECT record_id FROM stored_episodes);

-- A record that changed and changed back within the batch stands as it did, and needs a row to say so.
CREATE OR REPLACE TEMP TABLE restated AS
SELECT record_id, standing.episode_id, max(position) AS position
FROM arrived JOIN standing USING (record_id) ANTI JOIN revised USING (record_id)
WHERE arrived.episode_id IN (SELECT episode_id FROM unseen)
GROUP BY ALL;

-- Dagster shows partitions, so one is named after a source only if the config declares it.
CREATE OR REPLACE TEMP VIEW new_episodes AS
SELECT staged.*, file, NULL AS redacted_at, session_time() AS ingested_at, getvariable('position') + sequence AS position,
    partition_name(CASE
        WHEN source IN (SELECT source FROM sources) THEN source
        WHEN channel IN (SELECT source FROM sources) THEN channel
        ELSE 'default'
    END) || '/' || strftime(session_time(), '%Y-%m-%d') AS partition
FROM staged SEMI JOIN unseen USING (sequence) JOIN chosen_files USING (file_number);
