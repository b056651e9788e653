CREATE OR REPLACE TEMP MACRO has_words(content, speaker, about, words) AS
    contains(lower(regexp_replace(concat_ws(' ', content, speaker, about), '\s+', ' ', 'g')), lower(words));

-- Triples of later turns that borrowed a name, or a word of a coined predicate, from what was cut.
CREATE OR REPLACE TEMP TABLE uprooted AS
WITH borrowing AS (
    FROM (SELECT triple_id, episode_id, subject, predicate, object, unnest(context_ids) AS context_id FROM stored_triples)
    WHERE context_id IN (SELECT episode_id FROM new_stored_episodes)
), borrowed AS (
    SELECT triple_id, episode_id, context_id, unnest([subject, object] || if(
        predicate IN (SELECT predicate FROM predicates), [], regexp_extract_all(predicate, '[^_]{4,}')
    )) AS words
    FROM borrowing
)
SELECT DISTINCT triple_id, borrowed.episode_id
FROM borrowed JOIN stored_episodes AS own USING (episode_id)
JOIN stored_episodes AS was ON was.episode_id = context_id
JOIN new_stored_episodes AS now ON now.episode_id = context_id
WHERE has_words(was.content, was.speaker, was.about, words)
    AND NOT has_words(now.content, now.speaker, now.about, words)
    AND NOT has_words(own.content, own.speaker, own.about, words);

DELETE FROM new_stored_triples WHERE triple_id IN (SELECT triple_id FROM uprooted);

-- A cut that is only being repeated is recorded already.
CREATE OR REPLACE TEMP TABLE new_redactions AS
SELECT DISTINCT * FROM new_redactions ANTI JOIN redactions USING (record_id, part, digest, cut_start, cut_end);
