-- Pairs of episodes of which one repeats the other. A form's wording, filled in for two people, is no copy.
CREATE OR REPLACE TEMP VIEW comparable AS
SELECT episode, episode_id, episodes.namespace, occurred_at, speaker, content, place,
    hash(episodes.namespace, about, about_id) AS topic
FROM episodes JOIN numbered_episodes USING (episode_id)
WHERE episodes.source <> getvariable('review');

-- The same text, exported twice. Two people may well write the same short sentence, so that needs the same speaker
-- and time as well, or without a speaker the same time of day.
CREATE OR REPLACE TEMP TABLE repeats AS
WITH digested AS (
    SELECT episode, topic, md5_number(
        CASE WHEN strlen(content) >= 200 THEN content ELSE concat(epoch_us(occurred_at), speaker, chr(31), content) END
    ) AS digest
    FROM comparable
    WHERE strlen(content) >= 200
        OR (occurred_at IS NOT NULL AND (speaker IS NOT NULL OR epoch_us(occurred_at) % 86400000000 <> 0))
)
SELECT episode, min(episode) OVER (PARTITION BY topic, digest) AS other FROM digested QUALIFY episode <> other;
