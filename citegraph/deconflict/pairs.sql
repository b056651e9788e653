-- Each triple with each rival that it conflicts with.
SELECT a.number, b.number AS rival, conflict_rule(b, a, relation) AS rule
FROM contested AS a JOIN contested AS b USING (subject_id, predicate)
LEFT JOIN relations ON relations.value = a.value AND other_value = b.value
WHERE NOT a.is_crowded AND (negates(b, a) OR gives_another_value(b, a)) AND rule IS NOT NULL
UNION ALL
SELECT a.number, b.number, conflict_rule(b, a, relation) AS rule
FROM neighbours JOIN contested AS a USING (number) JOIN contested AS b ON b.number = rival
LEFT JOIN relations ON relations.value = a.value AND other_value = b.value
WHERE rule IS NOT NULL
UNION ALL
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
UNION ALL
-- A later consent to one thing must not close a blanket withdrawal, which would free the others too. So it is no
-- rival of it, if it has the authority, and nor is a consent that a person has since settled as right.
SELECT unnest([a.number, b.number]), unnest([b.number, a.number]), 'negation'
FROM positive AS a JOIN blankets AS b USING (subject_id, predicate)
WHERE a.object_id <> b.object_id
    AND NOT (b.is_dated AND a.start > b.start AND a.said >= b.said AND may_overrule(a, b))
    AND NOT EXISTS (
        FROM positive AS review
        WHERE review.source = getvariable('review') AND settles(review, b)
            AND review.subject_id = a.subject_id AND review.predicate = a.predicate AND review.object_id = a.object_id
    )
UNION ALL
SELECT a.number, b.number, 'verdict'
FROM judged JOIN positive AS a USING (triple_id)
JOIN positive AS b ON b.triple_id = other_id AND a.subject_id = b.subject_id
WHERE (a.predicate, a.object_id) <> (b.predicate, b.object_id);
