-- A mark goes with its record. Retracting a form must not free the late copies that its mark was holding down.
SELECT DISTINCT heir.triple_id, episodes.record_id, predicate, 'disputed' AS kind, marked_at
FROM marks SEMI JOIN erased_records USING (record_id)
JOIN (FROM triples JOIN triple_entities USING (triple_id) JOIN episodes USING (episode_id)) AS marked
    USING (record_id, predicate)
JOIN (FROM triples JOIN triple_entities USING (triple_id)) AS heir USING (subject_id, predicate, object_id, negated)
JOIN episodes ON episodes.episode_id = heir.episode_id
WHERE heir.extracted_at > marked_at
    AND marked.episode_id IN (SELECT episode_id FROM erased WHERE kind = 'retraction')
    AND heir.episode_id NOT IN (SELECT episode_id FROM erased)
