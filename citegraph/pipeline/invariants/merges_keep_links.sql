WITH named AS (
    SELECT triple_id, unnest([hash(subject_id, episode_id, subject), hash(object_id, episode_id, object)]) AS mention
    FROM triples LEFT JOIN triple_entities USING (triple_id)
)
SELECT triple_id FROM named ANTI JOIN (SELECT hash(entity_id, episode_id, name) AS mention FROM mentions) USING (mention)
UNION ALL
SELECT entity_id FROM mentions ANTI JOIN entities USING (entity_id)
