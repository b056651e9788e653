-- Episodes and names become numbers here, so that the later steps join and group integers.
-- Episodes are numbered by time, source and the user's id, which two stores agree on.
CREATE OR REPLACE TEMP TABLE numbered_episodes AS
SELECT episode_id, record_id, namespace, source, thread,
    row_number() OVER (
        ORDER BY occurred_at NULLS LAST, source, id, namespace, hash(about, about_id, speaker, speaker_id, content)
    )::INTEGER AS episode
FROM episodes;

-- A scope is a thread, or an episode that has none.
CREATE OR REPLACE TEMP TABLE scopes AS
SELECT episode, min(episode) OVER (PARTITION BY namespace, source, thread) AS scope
FROM numbered_episodes
WHERE thread IS NOT NULL;

-- An episode's hosts are whom it is about and who spoke it. They have no type of their own.
CREATE OR REPLACE TEMP TABLE named_hosts AS
WITH hosts AS (
    SELECT episode_id, coalesce(about, map_values(about_id)[1]) AS name, about_id AS ids, true AS is_about
    FROM episodes WHERE about IS NOT NULL OR cardinality(about_id) > 0
    UNION ALL
    SELECT episode_id, speaker, speaker_id, false
    FROM episodes
    -- Where a father speaks about a son of his name, the name means the son.
    WHERE speaker IS NOT NULL
        AND NOT coalesce(speaker = about AND list_has_any(map_keys(speaker_id), map_keys(about_id)), false)
)
SELECT episode, namespace, name, ids, is_about FROM hosts JOIN numbered_episodes USING (episode_id);

-- A value, such as "a great night", is no name, and takes no part in identity: `entities.sql` places it last.
CREATE OR REPLACE TEMP TABLE named_triples AS
SELECT triple_id, episode, namespace, subject, if(subject_type = 'Value', 'Thing', subject_type) AS subject_type,
    predicate, object, negated, triples.object_type = 'Value' AND (identifies OR unchanging) IS NOT TRUE AS has_value,
    if(triples.object_type = 'Value', 'Thing', triples.object_type) AS object_type
FROM triples JOIN numbered_episodes USING (episode_id)
LEFT JOIN (SELECT predicate, identifies, unchanging FROM predicates) USING (predicate);

CREATE OR REPLACE TEMP TABLE written_names AS
WITH written AS (
    SELECT DISTINCT namespace, subject AS name, subject_type AS type, true AS is_subject FROM named_triples
    UNION ALL SELECT DISTINCT namespace, object, object_type, false FROM named_triples WHERE NOT has_value
    UNION ALL SELECT DISTINCT namespace, name, '', true FROM named_hosts
), typed AS (
    SELECT namespace, name, type, name_key(name) AS folded, bool_or(is_subject) AS is_subject,
        any_value(family) IS NOT NULL AS is_declared,
        coalesce(any_value(family), nullif(lower(type), ''), 'person') AS own_family
    FROM written LEFT JOIN type_families ON lower_type = lower(type)
    GROUP BY namespace, name, type
)
SELECT *, normal_form(own_family, name, folded) AS own_form, lower(type) IN ('', 'thing') AS is_untyped,
    row_number() OVER (ORDER BY namespace, name, type)::INTEGER AS spelling
FROM typed;

-- An untyped name takes the one family that has it. A host is a person unless only one other family has its name.
CREATE OR REPLACE TEMP TABLE spellings AS
WITH typed AS (
    SELECT DISTINCT namespace, own_family AS family, own_form AS form FROM written_names WHERE NOT is_untyped
), readings AS (
    SELECT spelling, type, namespace, family, normal_form(family, name, folded) AS form
    FROM written_names
    JOIN (SELECT DISTINCT namespace, family FROM typed UNION SELECT namespace, 'person' FROM named_hosts)
        USING (namespace)
    WHERE is_untyped
), hosts AS (
    SELECT spelling, any_value(family) AS family, any_value(form) AS form
    FROM readings SEMI JOIN typed USING (namespace, family, form)
    WHERE type = '' AND family NOT IN ('identifier', 'date')
    GROUP BY spelling HAVING count(*) = 1
), known AS (
    FROM typed
    UNION SELECT namespace, own_family, own_form FROM written_names ANTI JOIN hosts USING (spelling) WHERE type = ''
), things AS (
    SELECT spelling, any_value(family) AS family, any_value(form) AS form
    FROM readings SEMI JOIN known USING (namespace, family, form)
    WHERE type <> ''
    GROUP BY spelling HAVING count(*) = 1
), settled AS (
    SELECT written_names.*, coalesce(taken.family, own_family) AS family, coalesce(taken.form, own_form) AS form
    FROM written_names LEFT JOIN (FROM hosts UNION ALL FROM things) AS taken USING (spelling)
), titled AS (
    SELECT *, CASE WHEN family = 'person' AND NOT is_code(name) THEN title_of(folded) ELSE '' END AS title FROM settled
)
-- Spellings of one normal form share a name number.
SELECT *, min(spelling) OVER same AS name_number,
    (family IN ('person', 'organization') OR bool_or(is_subject) OVER same) AND is_placeholder(form) AS is_nameless,
    family = 'person' AND is_stand_in(form) AS is_stand_in
FROM titled
WINDOW same AS (PARTITION BY namespace, family, form, title);

CREATE OR REPLACE TEMP TABLE numbered_triples AS
SELECT triple_id, episode, subjects.spelling AS subject, predicate, objects.spelling AS object, negated,
    if(has_value, said.object, NULL) AS value_words
FROM named_triples AS said
JOIN spellings AS subjects
    ON (subjects.namespace, subjects.name, subjects.type) = (said.namespace, subject, subject_type)
LEFT JOIN spellings AS objects ON objects.namespace = said.namespace
    AND objects.name = if(has_value, NULL, object) AND objects.type = object_type;

DROP TABLE named_triples;

CREATE OR REPLACE TEMP TABLE triple_mentions AS
SELECT episode, subject AS spelling FROM numbered_triples
UNION SELECT episode, object FROM numbered_triples WHERE object IS NOT NULL;

CREATE OR REPLACE TEMP TABLE hosts AS
SELECT episode, spelling, name, name_number, family, form, title, ids, is_about
FROM named_hosts JOIN (FROM spellings WHERE type = '') USING (namespace, name);
