-- Arrivals that have expired suddenly. A file given by path can be read again, so it only revises what is stored.
INSERT INTO spared
SELECT sequence, episode_id
FROM staged JOIN chosen_files USING (file_number) JOIN cutoffs USING (source)
WHERE occurred_at <= due_until AND (occurred_at <= routine_until) IS NOT TRUE AND is_barred IS NOT TRUE
    AND (is_only_copy OR record_id IN (SELECT record_id FROM stored_episodes))
