-- A cheap, generous filter: `recognition.py` reads what passes it.
CREATE OR REPLACE TEMP MACRO may_name_them(text) AS regexp_matches(name_key(text), getvariable('needle'));

CREATE OR REPLACE TEMP MACRO as_labels(pairs) AS
    array_to_string([pair.key || '=' || pair.value FOR pair IN map_entries(pairs)], chr(10));

CREATE OR REPLACE TEMP TABLE mentioning AS
SELECT DISTINCT episode_id FROM mentions WHERE entity_id = getvariable('entity_id');

CREATE OR REPLACE TEMP TABLE mentioning_look_alikes AS
SELECT DISTINCT episode_id
FROM mentions SEMI JOIN (
    SELECT if(entity_id = getvariable('entity_id'), other_id, entity_id) AS entity_id
    FROM doubtful_pairs
    WHERE getvariable('entity_id') IN (entity_id, other_id)
) USING (entity_id);

-- An identifier's own entity, "17" or "jo@example.org", is no namesake.
CREATE OR REPLACE TEMP TABLE other_names AS
SELECT DISTINCT entity_id, names.name, type = 'Person' AS is_person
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

CREATE OR REPLACE TEMP TABLE other_mentions AS
SELECT DISTINCT episode_id, name, is_person FROM mentions JOIN other_names USING (entity_id, name);

CREATE OR REPLACE TEMP VIEW mentioning_threads AS
SELECT DISTINCT source, thread FROM episodes SEMI JOIN mentioning USING (episode_id) WHERE thread IS NOT NULL;

CREATE OR REPLACE TEMP VIEW others_in_threads AS
SELECT DISTINCT source, thread, name FROM other_mentions JOIN episodes USING (episode_id) WHERE thread IS NOT NULL;

CREATE OR REPLACE TEMP VIEW shared_identifiers AS
SELECT DISTINCT predicate, value
FROM identifiers JOIN entities USING (entity_id) SEMI JOIN their_identifiers USING (predicate, value)
WHERE namespace = getvariable('namespace') AND entity_id IS DISTINCT FROM getvariable('entity_id');

-- Every revision that identity has not given to them, whether or not anything was extracted from it.
CREATE OR REPLACE TEMP VIEW candidates AS
WITH labelled AS (
    SELECT episode_id, record_id, source, thread, speaker, about, file, content,
        concat_ws(chr(10), speaker, about, thread, id, place,
            as_labels(speaker_id), as_labels(about_id), as_labels(tags),
            array_to_string([section.label FOR section IN sections], chr(10)),
            array_to_string([concat_ws(chr(10), t.subject, t.predicate || '=' || t.object) FOR t IN supplied], chr(10))
        ) AS labels
    FROM stored_episodes ANTI JOIN mentioning USING (episode_id)
    WHERE namespace = getvariable('namespace')
), others AS (
    SELECT episode_id, list((name, is_person) ORDER BY length(name) DESC) AS others FROM other_mentions GROUP BY ALL
), files AS (
    SELECT file, min(record_id) = max(record_id) AS is_only_record FROM stored_episodes GROUP BY file
)
SELECT labelled.*, coalesce(others, []) AS others, is_only_record AND about IS NULL AS is_named_by_file
FROM labelled LEFT JOIN others USING (episode_id) LEFT JOIN files USING (file)
WHERE may_name_them(concat_ws(chr(10), content, labels, file));
