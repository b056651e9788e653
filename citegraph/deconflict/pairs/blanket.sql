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
