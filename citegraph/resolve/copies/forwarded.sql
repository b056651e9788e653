-- A forward or a quotation holds the whole gist of another episode, which makes up at least half of its own.
INSERT INTO repeats
WITH gists AS (
    SELECT episode, namespace, gist(content) AS gist, string_split(gist, ' ')[:4] AS opening
    FROM (FROM comparable SEMI JOIN forwards USING (namespace) WHERE strlen(content) <= 20000)
), distinct_gists AS (
    SELECT namespace, gist, hash(opening) AS run, min(episode) AS episode FROM gists WHERE len(opening) = 4 GROUP BY ALL
), runs AS (
    SELECT episode, unnest(list_distinct([hash(words[start:start + 3]) FOR start IN range(1, len(words) - 2)])) AS run
    FROM (SELECT episode, string_split(words, ' ') AS words FROM forwards)
)
SELECT forwards.episode, passed.episode
FROM runs JOIN forwards USING (episode) JOIN distinct_gists AS passed USING (namespace, run)
WHERE passed.episode <> forwards.episode AND 2 * length(gist) >= gist_length
    AND contains(' ' || words || ' ', ' ' || gist || ' ');
