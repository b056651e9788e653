-- Each triple that supports the fact, once for each revision of its record. Any triple's id finds its fact.
SELECT revision.episode_id, revision.episode_id = triples.episode_id AS stands,
    triple_id, subject_id, subject, predicate, object, negated
FROM triple_facts JOIN triples USING (triple_id) JOIN episodes USING (episode_id)
JOIN stored_episodes AS revision USING (record_id)
WHERE fact_id = (SELECT fact_id FROM triple_facts WHERE triple_id = $1)
