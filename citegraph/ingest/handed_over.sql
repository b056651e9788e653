-- Each record of some files from the inbox: the episodes that it holds, and whether it is erased, redacted or expired.
-- A refused export's records were not stored, and stand for the stored revisions that they would have replaced.
WITH records AS (
    SELECT file_number, sequence, place, episode_id, record_id, is_barred, file_number IN $refused AS is_refused
    FROM staged WHERE file_number IN (SELECT unnest($files::BIGINT[]))
), revisions AS (
    SELECT record_id, list(episode_id) AS revision_ids
    FROM stored_episodes SEMI JOIN (FROM records WHERE is_refused) USING (record_id)
    GROUP BY record_id
), judged AS (
    SELECT *, coalesce(is_barred, false) OR coalesce(is_redacted, NOT is_refused) AS is_out
    FROM records
    LEFT JOIN (SELECT episode_id, redacted_at IS NOT NULL AS is_redacted FROM stored_episodes) USING (episode_id)
)
SELECT file_number, coalesce(place, ''), if(is_out, [], list_distinct([episode_id] || coalesce(revision_ids, []))), is_out
FROM judged LEFT JOIN revisions USING (record_id)
ORDER BY sequence
