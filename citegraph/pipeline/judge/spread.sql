-- A fact ends only when all its triples are closed, so a verdict on two claims is extended, without another call, to
-- the other triples that make them. Each of those is paired with the first and the last few of the opposing claim.
WITH contradicting AS (
    SELECT claim, other_claim,
        arg_min({episode_ids: episode_ids, model: model}, (judged_at, len(episode_ids))) AS verdict
    FROM judged_claims WHERE conflicts
    GROUP BY ALL
), parties AS MATERIALIZED (
    SELECT claim, triple_id, episode_id,
        least(
            row_number() OVER (PARTITION BY claim ORDER BY place),
            row_number() OVER (PARTITION BY claim ORDER BY place DESC)
        ) <= 5 AS is_outermost
    FROM judgeable
    WHERE claim IN (SELECT unnest([claim, other_claim]) FROM contradicting)
), sided AS (
    SELECT claim, other_claim, verdict FROM contradicting
    UNION ALL SELECT other_claim, claim, verdict FROM contradicting
), pairs AS (
    SELECT least(one.triple_id, other.triple_id) AS triple_id, greatest(one.triple_id, other.triple_id) AS other_id,
        any_value(verdict) AS verdict, any_value([one.episode_id, other.episode_id]) AS own_ids
    FROM sided JOIN parties AS one USING (claim)
    JOIN parties AS other ON other.claim = other_claim AND other.is_outermost
    GROUP BY ALL
), stored AS (
    SELECT least(triple_id, other_id) AS triple_id, greatest(triple_id, other_id) AS other_id FROM conflict_verdicts
)
SELECT triple_id, other_id, true AS conflicts, list_distinct(verdict.episode_ids || own_ids) AS episode_ids,
    verdict.model AS model, session_time() AS judged_at
FROM pairs ANTI JOIN stored USING (triple_id, other_id)
