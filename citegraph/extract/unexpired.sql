-- An episode past its retention is never read, even while a hold or a late build keeps it in the store.
CREATE OR REPLACE TEMP VIEW unexpired AS
SELECT episodes.*, epoch(coalesce(occurred_at, ingested_at)) + retain_days * 86400.0 AS expires_at
FROM episodes LEFT JOIN sources USING (source)
WHERE NOT is_expired(occurred_at, ingested_at, retain_days);
