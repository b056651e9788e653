-- The names that the cascade might join as a long form and a short one. Those share a first or a last word.
CREATE OR REPLACE TEMP TABLE shortenable AS
SELECT spelling, namespace, family, form, string_split(form, ' ') AS words
FROM spellings
WHERE name_number IN (SELECT profile & 4294967295 FROM open_profiles)
    AND (family IN ('organization', 'location') OR (family = 'person' AND contains(form, ' ')));

-- A list is the values that one source gives one predicate of one subject. A turn is a run of one name in it.
-- Where a subject has one value at a time, turns and stated years tell values apart. Where it may have several,
-- two people's names in one episode do. A predicate that is not declared may be of either kind.
CREATE OR REPLACE TEMP VIEW look_alike_values AS
WITH said AS (
    SELECT hash(source, subjects.name_number, predicate) AS list_id, triple_id, episode, object, predicate
    FROM numbered_triples JOIN numbered_episodes USING (episode)
    JOIN spellings AS subjects ON subjects.spelling = subject
    WHERE NOT negated AND episode NOT IN (SELECT episode FROM settling_episodes)
), crowded AS (
    SELECT list_id FROM said JOIN shortenable ON spelling = object
    GROUP BY list_id HAVING count(DISTINCT form) > least(count(DISTINCT words[1]), count(DISTINCT words[-1]))
), ordered AS (
    SELECT list_id, triple_id, episode, predicate, spelling, year(valid_at) AS year,
        coalesce(valid_at, invalid_at, occurred_at) AS at_time,
        form IS DISTINCT FROM lag(form) OVER (PARTITION BY list_id ORDER BY at_time, episode, spelling) AS is_new
    FROM (FROM said SEMI JOIN crowded USING (list_id)) JOIN spellings ON spelling = object
    JOIN (SELECT triple_id, valid_at, invalid_at, occurred_at FROM triples JOIN episodes USING (episode_id))
        USING (triple_id)
), turns AS (
    SELECT *, sum(is_new::INTEGER) OVER (PARTITION BY list_id ORDER BY at_time, episode, spelling)::INTEGER AS turn
    FROM ordered
)
SELECT namespace, family, form, list_id,
    coalesce(list(DISTINCT turn) FILTER (single_valued IS NOT false), []) AS turns,
    coalesce(list(DISTINCT year) FILTER (single_valued IS NOT false AND year IS NOT NULL), []) AS years,
    coalesce(list(DISTINCT episode) FILTER (single_valued IS NOT true AND family = 'person'), []) AS episodes
FROM turns JOIN shortenable USING (spelling) LEFT JOIN predicates USING (predicate)
GROUP BY ALL;

-- "Otis Vane is the father of Otis Quill Vane" names two people.
CREATE OR REPLACE TEMP VIEW related_look_alikes AS
SELECT DISTINCT one.namespace, one.family, least(one.form, other.form), greatest(one.form, other.form)
FROM numbered_triples
JOIN shortenable AS one ON one.spelling = subject
JOIN shortenable AS other ON other.spelling = object
WHERE one.family = other.family AND list_has_any(one.words, other.words);
