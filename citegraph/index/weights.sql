-- Support adds up to 0.1, and half of that for a second independent source. Recency adds up to 0.1 and halves each
-- year. It is counted back from the namespace's latest episode, so the time of the build plays no part.
CREATE OR REPLACE TEMP TABLE fact_weights AS
WITH latest AS (
    SELECT namespace, fact_number AS number,
        max((coalesce(occurred_at, '-infinity'), passage_number))[2] AS passage_number
    FROM search_links GROUP BY ALL
), horizons AS (
    SELECT namespace, max(occurred_at) AS horizon FROM search_passages GROUP BY namespace
)
SELECT numbered_facts.*, episode_id AS latest_episode_id,
    floor((epoch(horizon) - epoch(occurred_at)) / 86400) AS days_behind,
    0.1 * (1 - 1 / greatest(independent_sources, 1)) AS support,
    coalesce(0.1 * 0.5 ** (days_behind / 365), 0) AS recency
FROM numbered_facts
JOIN latest USING (namespace, number)
JOIN horizons USING (namespace)
JOIN search_passages AS passages ON passages.namespace = latest.namespace AND passages.number = passage_number;

CREATE OR REPLACE TEMP VIEW search_facts AS SELECT *, 1 + support + recency AS weight FROM fact_weights;
