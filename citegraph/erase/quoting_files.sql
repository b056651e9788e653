-- The mail that may quote these episodes: the rest of their threads, whichever mailbox it came from.
-- A reply that names only its parent has that for its thread, so replies are followed down by id.
WITH RECURSIVE conversations (namespace, thread) AS (
    SELECT namespace, unnest([thread, thread_id(id)]) FROM stored_episodes
    WHERE thread IS NOT NULL AND episode_id IN (SELECT unnest(?::VARCHAR[]))
    UNION
    SELECT namespace, thread_id(id) FROM stored_episodes JOIN conversations USING (namespace, thread)
)
SELECT episode_id FROM stored_episodes SEMI JOIN conversations USING (namespace, thread)
