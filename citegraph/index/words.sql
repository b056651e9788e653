-- Text is cut at spaces here, which is quick. Only the distinct words then go through Python to become terms.
-- Most statements are two entities and a predicate, and need no postings. One with a phrase or a value of its own does.
CREATE OR REPLACE TEMP TABLE word_postings AS
WITH aliases AS (
    SELECT namespace, number, list_distinct(flatten(list(string_split(name, ' ')))) AS words
    FROM (SELECT DISTINCT entity_id, name FROM mentions) JOIN search_entities USING (entity_id)
    GROUP BY ALL
), fields AS (
    SELECT 'person' AS field, namespace, number, string_split(people, ' ') AS words
    FROM search_passages WHERE people <> ''
    UNION ALL
    SELECT 'entity', namespace, number, words FROM aliases
    UNION ALL
    SELECT 'predicate', namespace, number, string_split(concat_ws(' ', predicate, phrase, description), ' ')
    FROM search_predicates LEFT JOIN predicates USING (predicate)
    UNION ALL
    SELECT 'fact', namespace, number, string_split(own_words, ' ') FROM numbered_facts WHERE own_words IS NOT NULL
)
SELECT 'passage' AS field, namespace, word, list(number) AS numbers
FROM (SELECT namespace, number, unnest(string_split(text, ' ')) AS word FROM search_passages)
GROUP BY namespace, word
UNION ALL
SELECT field, namespace, word, list(number)
FROM (SELECT field, namespace, number, unnest(words) AS word FROM fields)
GROUP BY field, namespace, word;
