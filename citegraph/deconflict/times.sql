-- Times are microseconds here, with a value for each open end, so that intervals compare without null checks.
CREATE OR REPLACE TEMP MACRO always() AS -9000000000000000000;
CREATE OR REPLACE TEMP MACRO never() AS 9000000000000000000;
CREATE OR REPLACE TEMP MACRO present() AS epoch_us(session_time());
CREATE OR REPLACE TEMP MACRO as_time(micros) AS
    make_timestamptz(CASE WHEN micros > always() AND micros < never() THEN micros END::BIGINT);

-- Opaque ids differ from store to store, so they never break a tie: time, source and the user's id do.
CREATE OR REPLACE TEMP TABLE ranked_episodes AS
SELECT episode_id, record_id, source,
    sources.authority IS NULL
        AND (source = getvariable('agent_source') OR regexp_full_match(id, getvariable('agent_id'))) AS is_unranked_agent,
    coalesce(sources.authority, if(is_unranked_agent, 0, 1)) AS authority,
    epoch_us(occurred_at) AS occurred, epoch_us(ingested_at) AS ingested, epoch_us(stood_at) AS stood,
    row_number() OVER (ORDER BY occurred_at NULLS LAST, source, id) AS episode_rank
FROM episodes LEFT JOIN sources USING (source) LEFT JOIN standings USING (record_id, episode_id);

-- When each triple was said and when it starts. A claim is what agreeing triples share.
CREATE OR REPLACE TEMP TABLE timed AS
WITH dated AS (
    SELECT triple_id, episode_id, record_id, subject_id, predicate, object_id, negated, source, authority,
        is_unranked_agent, episode_rank, quote_start, occurred, ingested,
        greatest(epoch_us(extracted_at), stood) AS arrived,
        epoch_us(valid_at) AS stated_start,
        coalesce(epoch_us(invalid_at), never()) AS stated_end,
        stated_start IS NULL AND stated_end <= coalesce(occurred, present()) AS has_only_an_end
    FROM triples JOIN triple_entities USING (triple_id) JOIN ranked_episodes USING (episode_id)
)
SELECT * EXCLUDE (stated_start),
    CASE WHEN has_only_an_end THEN stated_end - 1 ELSE coalesce(stated_start, occurred, always()) END AS start,
    coalesce(occurred, start) AS said,
    start > always() AS is_dated,
    stated_start IS NOT NULL AS states_start,
    false AS is_end
FROM dated;

-- A stated end also acts as a negation that starts then. It is never published.
CREATE OR REPLACE TEMP VIEW assertions AS
SELECT 2 * rowid AS number, * FROM timed
UNION ALL BY NAME
SELECT 2 * rowid + 1 AS number, * REPLACE (
    NOT negated AS negated, stated_end AS start, CASE WHEN is_dated THEN said ELSE stated_end END AS said,
    never() AS stated_end, false AS has_only_an_end, true AS is_dated, true AS is_end
)
FROM timed
WHERE stated_end < never();
