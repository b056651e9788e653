-- A mark goes with its record. Retracting a form must not free the late copies that its mark was holding down.
SELECT DISTINCT heir.triple_id, episodes.record_id, predicate, 'disputed' AS kind, marked_at
FROM marks
JOIN (FROM triples JOIN triple_entities USING (triple_id) JOIN episodes USING (episode_id)) AS marked
    USING (record_id, predicate)
JOIN (FROM triples JOIN triple_entities USING (triple_id)) AS heir USING (subject_id, predicate, object_id, negated)
JOIN episodes ON episodes.episode_id = heir.episode_id
WHERE heir.extracted_at > marked_at
    AND (
        marks.record_id IN (FROM erased_records)
            AND marked.episode_id IN (SELECT episode_id FROM erased WHERE kind = 'retraction')
        OR marked.triple_id IN (SELECT triple_id FROM cut_triples WHERE kind = 'retraction')
    )
    AND heir.triple_id NOT IN (SELECT triple_id FROM cut_triples)
    AND heir.episode_id NOT IN (SELECT episode_id FROM erased)
