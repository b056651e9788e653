-- Triples of one subject and predicate. This file and those beside it pair each triple with its rivals.
SELECT a.number, b.number AS rival, conflict_rule(b, a, relation) AS rule
FROM contested AS a JOIN contested AS b USING (subject_id, predicate)
LEFT JOIN relations ON relations.value = a.value AND other_value = b.value
WHERE NOT a.is_crowded AND (negates(b, a) OR gives_another_value(b, a)) AND rule IS NOT NULL
