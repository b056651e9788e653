-- The people whose answer may rest on lost words: those of the same conversation, if the words have a cue or if they
-- have a fact of the predicate, which its object's name alone can put in doubt.
WITH lost AS (
    SELECT episode_id, namespace, source, coalesce(thread, episode_id) AS scope,
        episode_id IN (SELECT unnest($hinted::VARCHAR[])) AS has_cue
    FROM episodes WHERE episode_id IN (SELECT unnest($lost::VARCHAR[]))
), nearby AS (
    SELECT episode_id, namespace, source, scope, concat_ws(' ', speaker, about, content) AS text
    FROM (SELECT *, coalesce(thread, episode_id) AS scope FROM episodes) SEMI JOIN lost USING (namespace, source, scope)
), name_words AS (
    -- As in `check`, a word that is in many names points to nobody.
    SELECT * FROM (
        SELECT DISTINCT entity_id, namespace, unnest(regexp_extract_all(key, '\pL{2,}')) AS word
        FROM names SEMI JOIN (FROM entities WHERE type = 'Person') USING (entity_id)
    ) QUALIFY count(*) OVER (PARTITION BY namespace, word) <= 20
), present AS (
    SELECT entity_id, namespace, source, scope FROM nearby JOIN (SELECT episode_id, entity_id FROM mentions) USING (episode_id)
    UNION
    SELECT entity_id, namespace, source, scope
    FROM (SELECT * EXCLUDE (text), unnest(regexp_extract_all(name_key(text), '\pL{2,}')) AS word FROM nearby)
    JOIN name_words USING (namespace, word)
), held AS (
    SELECT subject_id AS entity_id, list(DISTINCT object) AS objects FROM facts
    WHERE predicate = $predicate AND NOT negated GROUP BY ALL
)
SELECT entity_id, list(episode_id) AS episode_ids, coalesce(any_value(objects), []) AS objects
FROM present JOIN lost USING (namespace, source, scope) LEFT JOIN held USING (entity_id)
SEMI JOIN (FROM entities WHERE type = 'Person') USING (entity_id)
WHERE entity_id IS DISTINCT FROM $erased AND (has_cue OR objects IS NOT NULL)
GROUP BY entity_id
ORDER BY bool_or(has_cue) DESC, entity_id
LIMIT $most
