SELECT a.number, b.number, conflict_rule(b, a, relation) AS rule
FROM neighbours JOIN contested AS a USING (number) JOIN contested AS b ON b.number = rival
LEFT JOIN relations ON relations.value = a.value AND other_value = b.value
WHERE rule IS NOT NULL
