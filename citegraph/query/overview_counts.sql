SELECT * FROM (
    SELECT count(*) AS episodes, count(*) FILTER (extraction <> 'done') AS unextracted,
        count(*) FILTER (occurred_at IS NULL) AS undated, min(occurred_at) AS first, max(occurred_at) AS last
    FROM episodes WHERE namespace = $namespace
), (
    SELECT count(*) AS facts, count(*) FILTER (status = 'disputed') AS disputed
    FROM statuses_at($at) WHERE namespace = $namespace
),
(SELECT count(*) AS passages FROM search_passages WHERE namespace = $namespace),
(SELECT count(DISTINCT passage_number) AS passages_with_facts FROM search_links WHERE namespace = $namespace),
(SELECT count(*) AS entities FROM entities WHERE namespace = $namespace AND type <> 'Value'),
(SELECT count(*) AS topics_total FROM topics WHERE namespace = $namespace)
