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
        OR (occurred_at IS NOT NULL AND (speaker IS NOT NULL OR occurred_at <> occurred_at::DATE))
)
SELECT episode, min(episode) OVER (PARTITION BY topic, digest) AS other FROM digested QUALIFY episode <> other;

-- Long texts whose fingerprints differ in at most 8 bits of 64. Each pair of bytes is a band, and two fingerprints are
-- compared only if they agree in a band, and one is among the first in it.
INSERT INTO repeats
WITH printed AS MATERIALIZED (
    SELECT episode, topic, fingerprint, min(episode) OVER (PARTITION BY topic, fingerprint) AS first
    FROM fingerprints JOIN comparable USING (episode_id)
    WHERE fingerprint IS NOT NULL
), bands AS (
    SELECT (255::UBIGINT << (8 * low)::UBIGINT) | (255::UBIGINT << (8 * high)::UBIGINT) AS band
    FROM range(8) AS lows(low), range(8) AS highs(high) WHERE low < high
), banded AS MATERIALIZED (
    SELECT episode, fingerprint, hash(topic, band, fingerprint & band) AS bucket FROM printed, bands
    WHERE episode = first
), leading_in_bucket AS (
    FROM banded QUALIFY row_number() OVER (PARTITION BY bucket ORDER BY episode) <= 32
)
SELECT episode, first FROM printed WHERE episode <> first
UNION ALL
SELECT later.episode, min(earlier.episode)
FROM banded AS later JOIN leading_in_bucket AS earlier USING (bucket)
WHERE earlier.episode < later.episode AND bit_count(xor(earlier.fingerprint, later.fingerprint)) <= 8
GROUP BY later.episode;

-- A forward or a quotation holds the whole gist of another episode, which makes up at least half of its own.
CREATE OR REPLACE TEMP TABLE forwards AS
SELECT episode, namespace, bare_words(left(content, 20000)) AS words, length(gist(content)) AS gist_length
FROM comparable
WHERE passes_on(content) OR contains(place, 'forwarded');

INSERT INTO repeats
WITH gists AS (
    SELECT episode, namespace, gist(content) AS gist, string_split(gist, ' ')[:4] AS opening
    FROM (FROM comparable SEMI JOIN forwards USING (namespace) WHERE strlen(content) <= 20000)
), distinct_gists AS (
    SELECT namespace, gist, hash(opening) AS run, min(episode) AS episode FROM gists WHERE len(opening) = 4 GROUP BY ALL
), runs AS (
    SELECT episode, unnest(list_distinct([hash(words[start:start + 3]) FOR start IN range(1, len(words) - 2)])) AS run
    FROM (SELECT episode, string_split(words, ' ') AS words FROM forwards)
)
SELECT forwards.episode, passed.episode
FROM runs JOIN forwards USING (episode) JOIN distinct_gists AS passed USING (namespace, run)
WHERE passed.episode <> forwards.episode AND 2 * length(gist) >= gist_length
    AND contains(' ' || words || ' ', ' ' || gist || ' ');

-- An assistant's turn that says again what its user said in the thread.
INSERT INTO repeats
SELECT DISTINCT own.episode, min(repeated.episode)
FROM echoes JOIN numbered_episodes AS own USING (episode_id)
JOIN numbered_episodes AS repeated ON repeated.episode_id = repeated_id
GROUP BY triple_id, own.episode;
