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
