WITH support AS NOT MATERIALIZED (FROM citations WHERE role = 'supports')
SELECT fact_id FROM facts ANTI JOIN support USING (fact_id)
UNION ALL
SELECT triple_id FROM triples ANTI JOIN support USING (triple_id)
