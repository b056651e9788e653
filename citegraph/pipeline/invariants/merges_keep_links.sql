WITH placed AS (FROM triples LEFT JOIN triple_entities USING (triple_id))
SELECT triple_id FROM placed ANTI JOIN mentions
    ON mentions.entity_id = subject_id AND mentions.episode_id = placed.episode_id AND name = subject
UNION ALL
SELECT triple_id FROM placed ANTI JOIN mentions
    ON mentions.entity_id = object_id AND mentions.episode_id = placed.episode_id AND name = object
UNION ALL
SELECT entity_id FROM mentions ANTI JOIN entities USING (entity_id)
