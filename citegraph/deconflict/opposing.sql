CREATE OR REPLACE TEMP TABLE opposing AS
SELECT positive.*, words(object) AS object_words
FROM positive SEMI JOIN opposites USING (predicate) JOIN triples USING (triple_id);

-- A narrower name has every word of the broader, so it is enough to look it up by the rarest of them.
CREATE OR REPLACE TEMP TABLE broader_triples AS
WITH names AS (
    SELECT DISTINCT subject_id, object_words FROM opposing
), postings AS (
    SELECT *, count(*) OVER (PARTITION BY subject_id, word) AS uses
    FROM (SELECT *, unnest(list_distinct(object_words)) AS word FROM names)
), rarest AS (
    SELECT subject_id, object_words, arg_min(word, uses) AS word FROM postings GROUP BY ALL
)
SELECT number, start, subject_id, opposite, narrow.object_words AS narrower_words
FROM rarest AS broad JOIN postings AS narrow USING (subject_id, word)
JOIN (FROM opposing JOIN opposites USING (predicate)) AS own USING (subject_id)
WHERE own.object_words = broad.object_words AND len(broad.object_words) < len(narrow.object_words)
    AND list_has_all(narrow.object_words, broad.object_words);
