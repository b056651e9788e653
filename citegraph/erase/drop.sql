-- Records that have no revision left.
CREATE OR REPLACE TEMP TABLE erased_records AS
SELECT record_id
FROM stored_episodes
WHERE record_id IN (SELECT record_id FROM stored_episodes SEMI JOIN erased USING (episode_id))
GROUP BY record_id
HAVING bool_and(episode_id IN (SELECT episode_id FROM erased));

-- A dated record that expired needs no tombstone: it is still expired when it returns.
CREATE OR REPLACE TEMP TABLE new_tombstones AS
WITH barred AS (
    FROM stored_episodes JOIN erased USING (episode_id) LEFT JOIN sources USING (source)
    WHERE kind <> 'retention' OR occurred_at IS NULL OR NOT is_expired(occurred_at, ingested_at, retain_days)
), barred_records AS (
    -- A retracted record may come back corrected, and an expired one renewed.
    FROM barred SEMI JOIN erased_records USING (record_id) WHERE kind = 'request'
), texts AS (
    -- The uncut text of a redacted episode is barred too.
    SELECT *, content_digest(namespace, occurred_at, speaker, content) AS digest
    FROM (FROM barred UNION ALL BY NAME FROM stored_episodes JOIN redacted USING (episode_id) WHERE is_text_cut)
), parties AS (
    -- Whose it was, so that another's record with that text or id is not barred.
    SELECT digest, kind,
        party_keys(about, about_id, speaker, speaker_id, supplied)
            || if(speaker_role IS NULL, [], conversation_keys(speaker, speaker_id, thread)) AS keys
    FROM texts
    UNION ALL
    SELECT record_id_of(namespace, source, id, NULL), kind,
        party_keys(about, about_id, speaker, speaker_id, supplied) || if(id_variant IS NULL, [], [''])
    FROM barred_records
), digests AS (
    SELECT digest, 'content' AS bars, kind FROM texts
    UNION
    SELECT episode_id, 'episode', kind FROM barred
    UNION
    SELECT record_id, 'record', kind FROM barred_records
    UNION
    SELECT keyed_digest(digest || unnest(keys)), 'party', kind FROM parties
)
SELECT digest, bars AS kind, bool_and(kind = 'retraction') AS retracted, session_time() AS erased_at
FROM digests ANTI JOIN tombstones USING (digest)
GROUP BY digest, bars;

-- A file that was read before is not opened again, but a build still says how much of it stays out.
CREATE OR REPLACE TEMP TABLE recounted_files AS
SELECT file_id, digest,
    barred + count(DISTINCT episode_id) FILTER (kind <> 'retention') AS barred,
    expired + count(DISTINCT episode_id) FILTER (kind = 'retention') AS expired
FROM read_files JOIN file_episodes USING (file_id) JOIN erased USING (episode_id)
GROUP BY file_id, digest, barred, expired;
