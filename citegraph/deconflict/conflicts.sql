CREATE OR REPLACE TEMP VIEW positive AS FROM contested AS a WHERE is_positive(a);

CREATE OR REPLACE TEMP TABLE opposing AS
SELECT positive.*, words(object) AS object_words
FROM positive SEMI JOIN opposites USING (predicate) JOIN triples USING (triple_id);

-- Each triple with each rival that it conflicts with. It is a view, since it can be far larger than what is kept of it.
CREATE OR REPLACE TEMP VIEW conflicts AS
SELECT a.number, b.number AS rival, if(b.is_end, 'stated_end', 'negation') AS rule
FROM contested AS a JOIN contested AS b USING (subject_id, predicate)
WHERE NOT a.is_crowded AND negates(b, a)
UNION ALL
SELECT a.number, b.number, 'single_valued'
FROM contested AS a JOIN contested AS b USING (subject_id, predicate)
WHERE NOT a.is_crowded AND gives_another_value(b, a)
UNION ALL
SELECT a.number, b.number,
    CASE WHEN b.is_end THEN 'stated_end' WHEN negates(b, a) THEN 'negation' ELSE 'single_valued' END
FROM neighbours JOIN contested AS a USING (number) JOIN contested AS b ON b.number = rival
WHERE negates(b, a) OR gives_another_value(b, a)
UNION ALL
SELECT a.number, b.number, 'opposes'
FROM opposing AS a JOIN opposites USING (predicate)
JOIN opposing AS b ON a.subject_id = b.subject_id AND b.predicate = opposite
WHERE a.number <> b.number AND (a.object_id = b.object_id OR later_and_broader(a, b) OR later_and_broader(b, a))
UNION ALL
-- A later consent to one thing must not close a blanket withdrawal, which would free the others too. So it is no
-- rival of it, and nor is a consent that a person has since settled as right.
SELECT unnest([a.number, b.number]), unnest([b.number, a.number]), 'negation'
FROM positive AS a JOIN contested AS b USING (subject_id, predicate)
WHERE b.triple_id IN (FROM blanket_denials) AND NOT b.is_end AND a.object_id <> b.object_id
    AND NOT (b.is_dated AND a.start > b.start AND a.said >= b.said)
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
