-- A client binds these anew, so they use only what DuckDB 1.2 has: CASE, and not if().
CREATE MACRO statuses_at(moment) AS TABLE
SELECT * REPLACE (
    CASE
        WHEN held_until <= greatest(moment::TIMESTAMPTZ, held_from) THEN 'ended'
        WHEN held_from > moment::TIMESTAMPTZ THEN 'upcoming'
        WHEN fact_id IN (
            SELECT fact_id FROM disputes
            WHERE coalesce(disputed_from <= moment::TIMESTAMPTZ, true)
                AND coalesce(moment::TIMESTAMPTZ < disputed_until, true)
        ) THEN 'disputed'
        ELSE 'current'
    END AS status
)
FROM facts;
COMMENT ON MACRO TABLE statuses_at IS 'All facts, each with its status at a time.';

CREATE MACRO facts_at(moment) AS TABLE
FROM statuses_at(moment) WHERE status IN ('current', 'disputed') AND NOT negated;
COMMENT ON MACRO TABLE facts_at IS 'The facts that held at a time. Disputed ones are kept, negated ones left out.';

CREATE VIEW current_facts AS FROM facts_at(now());
COMMENT ON VIEW current_facts IS
    'The facts that hold now, by the clock. Disputed ones are kept, negated ones left out.';

-- A summary is rendered from facts whenever it is read, so it can hold nothing that they don't.
CREATE MACRO summaries_at(moment) AS TABLE
WITH sides AS (
    SELECT subject_id AS entity_id, true AS is_subject, * FROM statuses_at(moment)
    UNION ALL
    SELECT object_id, false, * FROM statuses_at(moment) WHERE object_id <> subject_id
), listed AS (
    -- An entity's own facts of one predicate share a sentence while they hold. Any other fact has one to itself,
    -- and so has an open statement, whose tense is its own.
    SELECT *, coalesce(protected, false) AND NOT negated AND status <> 'ended' AS warns,
        CASE WHEN is_subject AND NOT is_open AND status IN ('current', 'disputed')
            THEN concat_ws(' ', status, negated, predicate) ELSE fact_id END AS sentence_key,
        row_number() OVER (PARTITION BY entity_id, sentence_key ORDER BY parents DESC, valid_at DESC, object) AS place,
        place <= CASE WHEN warns THEN 25 ELSE 5 END AS is_named
    FROM sides LEFT JOIN predicates USING (predicate)
), sentences AS (
    SELECT entity_id, namespace, status, is_subject, is_open, warns, negated, count(*) AS facts, sum(parents) AS parents,
        max(coalesce(held_until, held_from)) AS latest,
        list(fact_id ORDER BY place) FILTER (is_named) AS fact_ids,
        list(CASE WHEN place = 1 THEN statement ELSE object END ORDER BY place) FILTER (is_named)
            || CASE WHEN NOT bool_and(is_named) THEN [count(*) FILTER (NOT is_named) || ' more'] ELSE [] END AS parts,
        CASE status
            WHEN 'disputed' THEN 'Disputed: '
            WHEN 'ended' THEN concat_ws(' ', 'Ended', strftime(timezone('UTC', max(invalid_at)), '%Y-%m-%d')) || ': '
            WHEN 'upcoming' THEN 'From ' || strftime(timezone('UTC', max(held_from)), '%Y-%m-%d') || ': '
            ELSE ''
        END AS opening
    FROM listed
    GROUP BY entity_id, namespace, sentence_key, status, is_subject, is_open, warns, negated
), written AS (
    SELECT *, opening || concat_ws(
        CASE WHEN negated THEN ' or ' ELSE ' and ' END, nullif(array_to_string(parts[:-2], ', '), ''), parts[-1]
    ) || CASE WHEN ends_with(parts[-1], '.') THEN '' ELSE '.' END AS sentence
    FROM sentences
)
-- What is protected, such as an allergy, comes first, so that the bound on length cuts it last.
-- Open statements come after all others, the best supported and then the latest first.
SELECT entity_id, namespace, row_number() OVER (
        PARTITION BY entity_id
        ORDER BY is_open, NOT is_subject, NOT warns, list_position(['disputed', 'current', 'upcoming', 'ended'], status),
            negated AND NOT is_open, CASE WHEN status = 'ended' THEN 0 ELSE parents END DESC, latest DESC, sentence
    ) AS position,
    sentence, status, fact_ids, (sum(facts) OVER (PARTITION BY entity_id))::BIGINT AS entity_facts
FROM written
QUALIFY position <= 12;
COMMENT ON MACRO TABLE summaries_at IS 'The rows of summaries, by the status of each fact at a time.';

CREATE VIEW summaries AS FROM summaries_at(now());
COMMENT ON VIEW summaries IS 'One sentence of the summary of one entity, by the clock. An entity has at most 12.';
COMMENT ON COLUMN summaries.entity_id IS 'The entity.';
COMMENT ON COLUMN summaries.namespace IS 'The graph that it belongs to.';
COMMENT ON COLUMN summaries.position IS 'The place of the sentence in the summary, from 1.';
COMMENT ON COLUMN summaries.sentence IS 'The sentence, rendered from its facts.';
COMMENT ON COLUMN summaries.status IS 'The status that those facts share.';
COMMENT ON COLUMN summaries.fact_ids IS 'The facts that it names. Their citations are its citations.';
COMMENT ON COLUMN summaries.entity_facts IS 'How many facts the entity has in all, named in its summary or not.';
