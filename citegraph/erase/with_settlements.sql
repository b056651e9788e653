-- A person's settlement restates what they saw, so it goes when any of that does.
WITH RECURSIVE seen AS (
    SELECT episode_id AS review_id, unnest(episode_ids) AS episode_id FROM settlements
), widened AS (
    FROM chosen
    UNION
    SELECT number, review_id FROM widened JOIN seen USING (episode_id)
)
FROM widened
