-- An undated record's days run from its first ingestion, whichever revision that was.
WITH aged AS (
    SELECT episode_id, source, due_until, routine_until,
        coalesce(occurred_at, min(ingested_at) OVER (PARTITION BY record_id)) AS since
    FROM stored_episodes JOIN cutoffs USING (source)
)
SELECT episode_id, source, since <= routine_until AS is_routine FROM aged WHERE since <= due_until
