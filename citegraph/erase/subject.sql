-- A cheap, generous filter: `recognition.py` reads what passes it.
CREATE OR REPLACE TEMP MACRO may_name_them(text) AS regexp_matches(name_key(text), getvariable('needle'));

CREATE OR REPLACE TEMP MACRO has_first_name(name) AS
    regexp_matches(name_key(name), '^' || getvariable('first_name') || ' \pL\pL');

CREATE OR REPLACE TEMP MACRO as_labels(pairs) AS
    array_to_string([pair.key || '=' || pair.value FOR pair IN map_entries(pairs)], chr(10));

CREATE OR REPLACE TEMP TABLE mentioning AS
SELECT episode_id, list(name) AS their_names FROM mentions WHERE entity_id = getvariable('entity_id') GROUP BY ALL;

CREATE OR REPLACE TEMP TABLE mentioning_look_alikes AS
SELECT episode_id, list(name) AS look_alikes
FROM mentions SEMI JOIN (
    SELECT if(entity_id = getvariable('entity_id'), other_id, entity_id) AS entity_id
    FROM doubtful_pairs
    WHERE getvariable('entity_id') IN (entity_id, other_id)
) USING (entity_id)
GROUP BY ALL;

-- An identifier's own entity, "17" or "jo@example.org", is no namesake.
CREATE OR REPLACE TEMP TABLE other_names AS
SELECT DISTINCT entity_id, names.name, entities.name AS full_name, type = 'Person' AS is_person
FROM names JOIN entities USING (entity_id, namespace)
WHERE namespace = getvariable('namespace') AND entity_id IS DISTINCT FROM getvariable('entity_id')
    AND type <> 'Identifier' AND may_name_them(names.name)
    AND lower(names.name) NOT IN (SELECT lower(value) FROM their_identifiers);

-- Identity sees only what stands. An old revision or a withdrawn row may be a namesake's, and say so by a number.
CREATE OR REPLACE TEMP VIEW former_namesakes AS
WITH former AS (
    FROM stored_episodes SEMI JOIN superseded USING (episode_id)
    WHERE namespace = getvariable('namespace')
        AND record_id NOT IN (SELECT record_id FROM stored_episodes SEMI JOIN mentioning USING (episode_id))
), numbered (name, predicate, value) AS (
    SELECT about, unnest(map_entries(about_id), recursive := true) FROM former
    UNION ALL SELECT speaker, unnest(map_entries(speaker_id), recursive := true) FROM former
    UNION ALL SELECT subject, predicate, object FROM stored_triples SEMI JOIN former USING (episode_id)
    WHERE NOT negated
)
SELECT DISTINCT name
FROM numbered JOIN predicates USING (predicate) SEMI JOIN their_identifiers USING (predicate)
WHERE single_valued AND may_name_them(name) AND lower(value) NOT IN (SELECT lower(value) FROM their_identifiers);

CREATE OR REPLACE TEMP VIEW others_identifiers AS
SELECT DISTINCT predicate, value
FROM identifiers JOIN entities USING (entity_id)
WHERE namespace = getvariable('namespace') AND entity_id IS DISTINCT FROM getvariable('entity_id');

CREATE OR REPLACE TEMP VIEW their_numbers AS
SELECT DISTINCT predicate, object
FROM triples JOIN mentioning USING (episode_id)
WHERE object_type = 'Identifier' AND NOT negated AND list_contains(their_names, subject);

-- Episodes with a protected fact of someone who is neither them nor known only as their relative.
CREATE OR REPLACE TEMP VIEW protecting_others AS
SELECT DISTINCT triples.episode_id
FROM triples JOIN predicates USING (predicate) LEFT JOIN mentioning USING (episode_id)
WHERE protected AND NOT list_contains(coalesce(their_names, []), subject) AND NOT regexp_matches(subject, '[''’]s ');

-- Every revision, whether or not anything was extracted from it.
CREATE OR REPLACE TEMP VIEW labelled AS
SELECT *, concat_ws(chr(10), speaker, about, thread, id, place,
    as_labels(speaker_id), as_labels(about_id), as_labels(tags),
    array_to_string([
        concat_ws(chr(10), concat(one.name, ' <' || one.ids['has_email'] || '>'), as_labels(one.ids))
        FOR one IN participants
    ], chr(10)),
    array_to_string([concat_ws(chr(10), t.subject, t.predicate || '=' || t.object) FOR t IN supplied], chr(10))
) AS labels, array_to_string([section.label FOR section IN sections], chr(10)) AS headings
FROM stored_episodes
WHERE namespace = getvariable('namespace');

CREATE OR REPLACE TEMP VIEW candidates AS
WITH others AS (
    SELECT episode_id, list((name, full_name, is_person)) AS others,
        bool_or(is_person AND has_first_name(full_name)) AS has_fellow
    FROM mentions JOIN other_names USING (entity_id, name) GROUP BY ALL
), files AS (
    SELECT file, min(record_id) = max(record_id) AS is_only_record FROM stored_episodes GROUP BY file
), searched AS (
    SELECT *, concat_ws(chr(10), content, labels, headings, file) AS written,
        name_key(concat_ws(chr(10), written, nullif(regexp_replace(content, getvariable('word_break'), '', 'g'), content)))
            AS text,
        their_names IS NOT NULL OR look_alikes IS NOT NULL OR regexp_matches(written, getvariable('mojibake'))
            AS must_be_read
    FROM labelled LEFT JOIN mentioning USING (episode_id) LEFT JOIN mentioning_look_alikes USING (episode_id)
    LEFT JOIN others USING (episode_id)
    WHERE must_be_read OR regexp_matches(text, getvariable('needle'))
    WINDOW company AS (PARTITION BY source, coalesce(thread, episode_id))
    -- A thread with another John, and no more of John Smith than "John", needs no reading.
    QUALIFY bool_or(must_be_read OR regexp_matches(text, getvariable('beyond_first_name'))) OVER company
        OR NOT bool_or(coalesce(has_fellow OR has_first_name(speaker), false)) OVER company
)
SELECT episode_id, source, thread, speaker, speaker_id, speaker_role, coalesce(about, map_values(about_id)[1]) AS about,
    about_id, participants, file, place, content, labels, headings,
    coalesce(their_names, []) AS their_names, coalesce(look_alikes, []) AS look_alikes, coalesce(others, []) AS others,
    is_only_record AND about IS NULL AS is_named_by_file,
    episode_id IN (FROM protecting_others) AS protects_another
FROM searched LEFT JOIN files USING (file);
