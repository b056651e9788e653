-- The values that may replace one another, as each triple writes them. An entity's name and type would not do: they
-- can come from another subject's episode, whose erasure would then change these facts.
CREATE OR REPLACE TEMP TABLE written_values AS
WITH written AS (
    SELECT number, predicate, object, object_type, lower(object) AS name, replace(lower(quote), '''', '’') AS text,
        stated_end < never() AND stated_end::HUGEINT - start < getvariable('brief_days') * 86400e6 AS is_brief
    FROM contenders AS a JOIN triples USING (triple_id, predicate)
    WHERE has_one_value AND is_positive(a)
), placed AS (
    SELECT *, instr(text, replace(name, '''', '’')) AS place FROM written
)
SELECT number, predicate, object, object_type, is_brief,
    if(place = 0, '', string_split(right(text[:place - 1], 120), '. ')[-1]
        || '§' || string_split(left(text[place + length(name):], 120), '. ')[1]) AS sentence
FROM placed;

CREATE OR REPLACE TEMP TABLE numbered_values AS
WITH families AS (SELECT lower(type) AS type, min(lower(family)) AS family FROM entity_types GROUP BY ALL)
SELECT row_number() OVER () AS value, written.*, unchanging,
    if(own.type = 'thing', NULL, own.family) AS family,
    if(expected.type = 'thing', NULL, expected.family) AS expected_family
FROM (SELECT DISTINCT predicate, object, object_type FROM written_values) AS written
JOIN predicates USING (predicate)
LEFT JOIN families AS own ON own.type = lower(written.object_type)
LEFT JOIN families AS expected ON expected.type = lower(predicates.object_type);

CREATE OR REPLACE TEMP VIEW stated_values AS
SELECT value, object, object_type, family, expected_family, unchanging FROM numbered_values;

-- A value replaces no other if it is unchanging, or is not said to last, or may be one of several.
CREATE OR REPLACE TEMP TABLE contested AS
FROM contenders LEFT JOIN (
    SELECT number, value, regexp_matches(sentence, getvariable('change')) AS states_change, NOT (
        unchanging OR is_brief OR regexp_matches(sentence, getvariable('passing'))
        OR CASE WHEN expected_family = 'organization' AND regexp_matches(sentence, getvariable('post'))
            THEN NOT states_change ELSE false END
    ) AS replaces
    FROM written_values JOIN numbered_values USING (predicate, object, object_type)
) USING (number);

CREATE OR REPLACE TEMP VIEW positive AS FROM contested AS a WHERE is_positive(a);

DROP TABLE written_values;
DROP TABLE contenders;
