-- `query.policy.satisfies`, for every fact at once.
WITH matching_parents AS (
    SELECT policy, fact_id, count(*) AS matching
    FROM (
        SELECT policy, fact_id
        FROM parent_tags
        JOIN (SELECT policy, cardinality(tags) AS wanted, unnest(map_entries(tags), recursive := true) FROM policies)
            USING (key, value)
        GROUP BY policy, fact_id, episode_id, wanted
        HAVING count(*) = wanted
    )
    GROUP BY ALL
)
SELECT policy, fact_id
FROM facts JOIN policies USING (predicate) LEFT JOIN matching_parents USING (policy, fact_id)
WHERE NOT negated AND CASE require
    WHEN 'any' THEN status IN ('current', 'disputed') AND (cardinality(tags) = 0 OR matching > 0)
    ELSE status = 'current' AND (cardinality(tags) = 0 OR matching = parents)
END
