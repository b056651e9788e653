SELECT a.number, b.number, 'verdict'
FROM judged JOIN positive AS a USING (triple_id)
JOIN positive AS b ON b.triple_id = other_id AND a.subject_id = b.subject_id
WHERE (a.predicate, a.object_id) <> (b.predicate, b.object_id)
