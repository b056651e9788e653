-- The recorded cuts that may have yet to be made: in a revision that came since, or anywhere after a replay ($1).
SELECT episode_id, retracted, list((part, digest, cut_start, cut_end)) AS cuts
FROM stored_episodes AS stored JOIN redactions USING (record_id)
WHERE ($1 OR stored.redacted_at IS NULL)
    -- Only a later revision is read sentence by sentence, and it may say again what was retracted.
    AND if(
        part = 'sentence',
        stored.redacted_at IS NULL AND ingested_at >= redactions.redacted_at AND NOT retracted,
        ingested_at <= redactions.redacted_at OR NOT retracted
    )
    AND episode_id NOT IN (SELECT episode_id FROM deferred WHERE cuts IS NOT NULL)
GROUP BY ALL
