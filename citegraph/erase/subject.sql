-- A cheap, generous filter: `subject.py` reads what passes it.
CREATE OR REPLACE TEMP MACRO may_name_them(text) AS regexp_matches(
    lower(strip_accents(text)),
    array_to_string([regexp_escape(strip_accents(needle)) FOR needle IN getvariable('needles')::VARCHAR[]], '|')
);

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
SELECT DISTINCT entity_id, name
FROM names
WHERE namespace = getvariable('namespace') AND entity_id IS DISTINCT FROM getvariable('entity_id')
    AND may_name_them(name)
    AND entity_id NOT IN (SELECT entity_id FROM entities WHERE type = 'Identifier')
    AND NOT list_contains([lower(split_part(pair, '=', 2)) FOR pair IN getvariable('identifiers')::VARCHAR[]], lower(name));

CREATE OR REPLACE TEMP VIEW speakers AS
SELECT DISTINCT speaker
FROM episodes ANTI JOIN mentioning USING (episode_id)
WHERE namespace = getvariable('namespace') AND may_name_them(speaker);

CREATE OR REPLACE TEMP TABLE other_mentions AS
SELECT episode_id, name FROM mentions SEMI JOIN other_names USING (entity_id, name);

CREATE OR REPLACE TEMP VIEW others_in_threads AS
SELECT DISTINCT source, thread, name FROM other_mentions JOIN episodes USING (episode_id) WHERE thread IS NOT NULL;

CREATE OR REPLACE TEMP VIEW shared_identifiers AS
SELECT DISTINCT predicate, value
FROM identifiers JOIN entities USING (entity_id)
WHERE namespace = getvariable('namespace') AND entity_id IS DISTINCT FROM getvariable('entity_id')
    AND list_contains(getvariable('identifiers')::VARCHAR[], predicate || '=' || value);

-- Every revision, whether or not anything was extracted from it.
CREATE OR REPLACE TEMP VIEW candidates AS
WITH labelled AS (
    SELECT episode_id, record_id, source, thread, speaker, about, file, content,
        concat_ws(chr(10), speaker, about, thread, id, place,
            as_labels(speaker_id), as_labels(about_id), as_labels(tags),
            array_to_string([section.label FOR section IN sections], chr(10)),
            array_to_string([concat_ws(chr(10), t.subject, t.predicate || '=' || t.object) FOR t IN supplied], chr(10))
        ) AS labels
    FROM stored_episodes
    WHERE namespace = getvariable('namespace')
)
SELECT labelled.*, other_names
FROM labelled
LEFT JOIN (SELECT episode_id, list(name ORDER BY length(name) DESC) AS other_names FROM other_mentions GROUP BY ALL)
    USING (episode_id)
WHERE may_name_them(concat_ws(chr(10), content, labels, file));
