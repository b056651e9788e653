-- Where both are in crowds, they are neighbours.
SELECT unnest([a.number, b.number]), unnest([b.number, a.number]), 'opposes'
FROM opposing AS a JOIN opposites USING (predicate)
JOIN opposing AS b ON a.subject_id = b.subject_id AND b.predicate = opposite AND a.object_id = b.object_id
WHERE NOT a.is_crowded AND (b.is_crowded OR a.number < b.number)
UNION ALL
-- "Adidas" is broader than "Adidas shoes", and opposes it if it comes later.
SELECT unnest([a.number, b.number]), unnest([b.number, a.number]), 'opposes'
FROM broader_triples AS a
JOIN opposing AS b ON a.subject_id = b.subject_id AND b.predicate = opposite AND b.object_words = narrower_words
WHERE b.is_dated AND a.start > b.start
