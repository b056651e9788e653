-- The ontology speaks for the predicates that it declares. A contradiction that no rule covers has an undeclared one,
-- with another value or with another predicate on the same object. Each claim is shown by its latest triple, and
-- compared only with the claim before it, so that the questions don't grow with the square of the claims.
CREATE OR REPLACE TEMP TABLE questions AS
WITH claims AS MATERIALIZED (
    SELECT claim, subject_id, predicate, object_id, is_declared, arg_max(triple_id, place) AS triple_id,
        max(place) AS place
    FROM judgeable SEMI JOIN showable USING (episode_id)
    WHERE subject_id IN (SELECT subject_id FROM judgeable WHERE NOT is_declared)
    GROUP BY ALL
), neighbours AS (
    SELECT *, lag(claims) OVER (PARTITION BY subject_id, predicate ORDER BY place) AS earlier FROM claims
    UNION ALL
    SELECT *, lag(claims) OVER (PARTITION BY subject_id, object_id ORDER BY place) FROM claims
), asked AS (
    SELECT claim, other_claim FROM judged_claims UNION SELECT other_claim, claim FROM judged_claims
), chosen AS MATERIALIZED (
    SELECT earlier.triple_id, neighbours.triple_id AS other_id,
        row_number() OVER (ORDER BY object_id <> earlier.object_id, place DESC, earlier.place) AS rank
    FROM neighbours ANTI JOIN asked ON asked.claim = neighbours.claim AND other_claim = earlier.claim
    WHERE earlier.triple_id IS NOT NULL AND NOT (is_declared AND earlier.is_declared)
    QUALIFY rank <= getvariable('most')
), shown AS (
    SELECT triple_id, episode_id, namespace, expires_at,
        {statement: concat_ws(' ', subject, replace(predicate, '_', ' '), object), words: left(quote, 400)} AS side
    FROM triples JOIN showable USING (episode_id)
    WHERE triple_id IN (SELECT unnest([triple_id, other_id]) FROM chosen)
)
SELECT a.namespace, rank, a.side AS a, b.side AS b, {triple_id: a.triple_id, other_id: b.triple_id} AS key,
    [a.episode_id, b.episode_id] AS episode_ids, least(a.expires_at, b.expires_at) AS expires_at
FROM chosen JOIN shown AS a USING (triple_id) JOIN shown AS b ON b.triple_id = other_id;
