-- The episodes that pass on another's words.
CREATE OR REPLACE TEMP TABLE forwards AS
SELECT episode, namespace, bare_words(left(content, 20000)) AS words, length(gist(content)) AS gist_length
FROM comparable
WHERE passes_on(content) OR contains(place, 'forwarded');
