-- An assistant's turn that says again what its user said in the thread.
INSERT INTO repeats
SELECT DISTINCT own.episode, min(repeated.episode)
FROM echoes JOIN numbered_episodes AS own USING (episode_id)
JOIN numbered_episodes AS repeated ON repeated.episode_id = repeated_id
GROUP BY triple_id, own.episode;
