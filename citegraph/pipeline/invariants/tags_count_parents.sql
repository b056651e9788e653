SELECT fact_id
FROM fact_tags LEFT JOIN facts USING (fact_id)
WHERE parents_total IS DISTINCT FROM parents OR parents_with NOT BETWEEN 1 AND parents_total
