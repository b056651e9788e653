-- Everything is numbered within its namespace, so that ranking is arithmetic on arrays. Numbers break ties, so they
-- never follow an opaque id.
CREATE OR REPLACE TEMP TABLE search_passages AS
SELECT namespace, (row_number() OVER reading - 1)::INTEGER AS number, episode_id, passage_start,
    passage_start + length(text) AS passage_end,
    passage_start = 0 AND NOT coalesce(thread = lag(thread) OVER reading AND source = lag(source) OVER reading, false)
        AS opens_thread,
    contains(text, '?') OR contains(text, '？') AS asks, occurred_at, text, concat_ws(' ', speaker, about) AS people
FROM passages
WINDOW reading AS (
    PARTITION BY namespace
    ORDER BY source, thread, occurred_at, CASE WHEN thread IS NOT NULL THEN position END, id, passage_start
);

CREATE OR REPLACE TEMP TABLE search_entities AS
WITH namesakes AS (
    SELECT unnest(list(entity_id)) AS entity_id FROM entities WHERE type <> 'Value'
    GROUP BY namespace, name, type HAVING count(*) > 1
), first_mentions AS (
    SELECT entity_id, min(number) AS first_mention
    FROM mentions SEMI JOIN namesakes USING (entity_id) JOIN search_passages USING (episode_id)
    GROUP BY entity_id
)
SELECT namespace, (row_number() OVER (PARTITION BY namespace ORDER BY name, type, first_mention) - 1)::INTEGER AS number,
    entity_id, len(string_split(name, ' ')) AS words
FROM entities LEFT JOIN first_mentions USING (entity_id)
WHERE type <> 'Value';

CREATE OR REPLACE TEMP TABLE search_predicates AS
SELECT namespace, (row_number() OVER (PARTITION BY namespace ORDER BY predicate) - 1)::INTEGER AS number, predicate
FROM (SELECT DISTINCT namespace, predicate FROM facts);

-- A value has no number. Its fact leads back to its subject, so no walk goes anywhere by it.
CREATE OR REPLACE TEMP TABLE numbered_facts AS
SELECT facts.namespace, fact_id, independent_sources,
    subjects.number AS subject_number, predicates.number AS predicate_number,
    coalesce(objects.number, subjects.number) AS object_number,
    if(is_open OR objects.number IS NULL, statement, NULL) AS own_words,
    (row_number() OVER (
        PARTITION BY facts.namespace ORDER BY subject_number, predicate_number, object_number, object, negated, held_from
    ) - 1)::INTEGER AS number
FROM facts
JOIN search_predicates AS predicates USING (namespace, predicate)
JOIN search_entities AS subjects ON subjects.entity_id = subject_id
LEFT JOIN search_entities AS objects ON objects.entity_id = object_id;

-- A quote belongs to the passage in which it starts. Only long episodes need the costlier join.
CREATE OR REPLACE TEMP TABLE search_links AS
WITH quotes AS NOT MATERIALIZED (
    SELECT fact_id, episode_id, quote_start FROM citations WHERE role = 'supports'
), long_passages AS (
    SELECT episode_id, passage_start, number, occurred_at FROM search_passages SEMI JOIN pieces USING (episode_id)
), short_passages AS (
    SELECT episode_id, number, occurred_at FROM search_passages ANTI JOIN pieces USING (episode_id)
), placed AS (
    SELECT fact_id, number, occurred_at FROM quotes JOIN short_passages USING (episode_id)
    UNION ALL
    SELECT fact_id, number, occurred_at
    FROM (FROM quotes SEMI JOIN pieces USING (episode_id)) AS quotes
    ASOF JOIN long_passages ON quotes.episode_id = long_passages.episode_id AND quote_start >= passage_start
)
SELECT namespace, numbered_facts.number AS fact_number, placed.number AS passage_number, occurred_at
FROM placed JOIN numbered_facts USING (fact_id);
