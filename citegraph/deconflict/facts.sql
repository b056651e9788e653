CREATE OR REPLACE TEMP TABLE runs AS
SELECT fact_id, any_value(subject_id) AS subject_id, any_value(predicate) AS predicate,
    any_value(object_id) AS object_id, any_value(negated) AS negated,
    -- The day of a review says nothing of when an undated fact began.
    NOT bool_and(is_dated) AND coalesce(min(start) FILTER (is_dated AND NOT starts_at_review), never())
        > min(start) FILTER (is_dated) AS stays_undated,
    CASE WHEN stays_undated THEN always() ELSE coalesce(min(start) FILTER (is_dated), always()) END AS start,
    max(finish) AS finish,
    if(stays_undated, NULL, min(start) FILTER (is_dated AND NOT has_only_an_end)) AS known_start,
    CASE WHEN max(finish) FILTER (end_erased_at IS NULL) IS DISTINCT FROM max(finish) THEN max(end_erased_at) END
        AS end_erased_at,
    min(ingested) AS learned,
    arg_min(phrase, (episode_rank, quote_start, phrase)) AS own_phrase
FROM members LEFT JOIN (SELECT triple_id, phrase FROM triples WHERE phrase IS NOT NULL) USING (triple_id)
GROUP BY fact_id;

-- The triples in conflict, each with its fact and the interval in which it is open.
CREATE OR REPLACE TEMP TABLE parties AS
SELECT closed.* REPLACE (CASE WHEN is_end THEN closed.finish ELSE members.finish END AS finish),
    fact_id, runs.start AS fact_start, runs.finish AS fact_finish
FROM closed JOIN members USING (triple_id) JOIN runs USING (fact_id);

-- The conflicts that show: those that end a fact, and those in which both sides are open at once.
CREATE OR REPLACE TEMP TABLE clashes AS
SELECT DISTINCT a.fact_id, b.fact_id AS rival_id, b.triple_id, b.ingested, rule,
    b.source = getvariable('review') AS by_review,
    greatest(a.start, a.fact_start, b.start) AS disputed_from,
    least(a.finish, b.finish) AS disputed_until,
    coalesce(closing_time(b, a, rule) = a.finish, false)
        AND a.finish = a.fact_finish AND a.finish < a.stated_end AS ends
FROM conflicts JOIN parties AS a USING (number) JOIN parties AS b ON b.number = rival
WHERE NOT a.is_end AND (ends OR disputed_from < disputed_until);

CREATE OR REPLACE TEMP TABLE endings AS
SELECT fact_id, triple_id, ingested, CASE WHEN by_review THEN 'review' ELSE rule END AS rule FROM clashes WHERE ends
UNION
SELECT fact_id, triple_id, ingested, 'stated_end'
FROM members JOIN runs USING (fact_id)
WHERE stated_end = runs.finish AND stated_end < never();

CREATE OR REPLACE TEMP TABLE dispute_spans AS
SELECT fact_id, rival_id, disputed_from, disputed_until FROM clashes WHERE disputed_from < disputed_until
UNION
SELECT fact_id, NULL, disputed_from, disputed_until FROM marked_disputes JOIN members USING (triple_id);

CREATE OR REPLACE TEMP VIEW disputes AS
SELECT fact_id, rival_id, as_time(disputed_from) AS disputed_from, as_time(disputed_until) AS disputed_until
FROM dispute_spans;

CREATE OR REPLACE TEMP TABLE contexts AS
SELECT fact_id, triple_id, context_id AS episode_id, subject, object
FROM (SELECT triple_id, subject, object, unnest(context_ids) AS context_id FROM triples WHERE len(context_ids) > 0)
JOIN members USING (triple_id);

CREATE OR REPLACE TEMP TABLE parent_counts AS
WITH parents AS (SELECT fact_id, episode_id FROM members UNION SELECT fact_id, episode_id FROM contexts)
SELECT fact_id, count(*) AS parents,
    count(*) FILTER (original_id IS NULL) + count(DISTINCT original_id) AS independent_sources
FROM parents LEFT JOIN copies USING (episode_id)
GROUP BY fact_id;

CREATE OR REPLACE TEMP VIEW facts AS
WITH learned_of_end AS (
    SELECT fact_id, min(ingested) AS end_learned FROM endings GROUP BY fact_id
), open_disputes AS (
    SELECT fact_id, bool_or(rival_id IS NULL) AS by_mark
    FROM dispute_spans
    WHERE disputed_from <= present() AND present() < disputed_until
    GROUP BY fact_id
)
SELECT fact_id, subjects.namespace, subject_id, subjects.name AS subject, predicate, object_id, objects.name AS object,
    negated,
    render_statement(
        subjects.name, predicate,
        if(negated AND list_contains(blanket_objects, lower(objects.name)), 'anything', objects.name),
        negated, phrase, negated_phrase, own_phrase
    ) AS statement,
    CASE
        WHEN finish <= greatest(start, present()) THEN 'ended'
        WHEN start > present() THEN 'upcoming'
        WHEN by_mark IS NOT NULL THEN 'disputed'
        ELSE 'current'
    END AS status,
    as_time(known_start) AS valid_at,
    as_time(CASE WHEN end_erased_at IS NULL THEN finish END) AS invalid_at,
    as_time(learned) AS created_at,
    as_time(CASE WHEN finish < never() THEN greatest(learned, coalesce(end_erased_at, end_learned)) END) AS expired_at,
    as_time(CASE WHEN finish = always() THEN end_erased_at ELSE start END) AS held_from,
    as_time(CASE WHEN finish = always() THEN end_erased_at ELSE finish END) AS held_until,
    parents, independent_sources,
    end_erased_at IS NOT NULL OR coalesce(by_mark, false) AS marked,
    own_phrase IS NOT NULL AND predicates.predicate IS NULL AS is_open
FROM runs
JOIN entities AS subjects ON subjects.entity_id = subject_id
JOIN entities AS objects ON objects.entity_id = object_id
JOIN parent_counts USING (fact_id)
LEFT JOIN predicates USING (predicate)
LEFT JOIN learned_of_end USING (fact_id)
LEFT JOIN open_disputes USING (fact_id);

-- Every start and end of an interval is some triple's start or stated end.
CREATE OR REPLACE TEMP VIEW next_changes AS
SELECT namespace, as_time(min(next_change))
FROM (
    SELECT subject_id AS entity_id, least(if(start > present(), start, never()), if(finish > present(), finish, never()),
        if(stated_end > present(), stated_end, never())) AS next_change
    FROM members WHERE next_change < never()
) JOIN entities USING (entity_id)
GROUP BY namespace;
