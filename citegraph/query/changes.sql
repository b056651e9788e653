-- What the last build changed. The store's tables go by their own names here, and the published ones as graph.NAME.
CREATE TEMP MACRO is_recent(moment) AS
    moment <= getvariable('until') AND coalesce(moment > getvariable('since'), true);

CREATE TEMP VIEW episodes_here AS FROM stored_episodes WHERE namespace = getvariable('namespace');

-- Each record that the build revised or left out, with the revision that stood before it and the one that stands now.
CREATE TEMP TABLE revised AS
WITH standing AS (
    SELECT record_id, episode_id, true AS stands, position, ingested_at AS changed_at
    FROM episodes_here SEMI JOIN (FROM revisions WHERE is_recent(changed_at)) USING (record_id)
    UNION ALL BY NAME
    FROM revisions
)
SELECT record_id,
    arg_max_null(if(stands, episode_id, NULL), position) FILTER (NOT is_recent(changed_at)) AS before_id,
    arg_max_null(if(stands, episode_id, NULL), position) AS after_id
FROM standing SEMI JOIN episodes_here USING (record_id)
WHERE changed_at <= getvariable('until')
GROUP BY record_id
HAVING bool_or(is_recent(changed_at));

CREATE TEMP VIEW sayings AS
SELECT episode_id, triple_id, subject, predicate, object, negated, phrase AS own_phrase, extracted_at,
    (graph.name_key(subject), predicate, graph.name_key(object), negated) AS claim, (valid_at, invalid_at) AS period
FROM stored_triples ANTI JOIN rejected_triples USING (triple_id);

CREATE TEMP TABLE said_before AS
SELECT sayings.*, after_id FROM revised JOIN sayings ON episode_id = before_id WHERE NOT is_recent(extracted_at);

CREATE TEMP TABLE said_after AS SELECT sayings.* FROM revised JOIN sayings ON episode_id = after_id;

CREATE TEMP TABLE repeated AS
SELECT new.triple_id, old.period IS NOT DISTINCT FROM new.period AS with_same_dates
FROM said_after AS new JOIN said_before AS old ON old.after_id = new.episode_id AND old.claim = new.claim;

CREATE TEMP TABLE news AS
(SELECT triple_id FROM stored_triples WHERE is_recent(extracted_at) UNION SELECT triple_id FROM said_after)
EXCEPT
SELECT triple_id FROM repeated WHERE with_same_dates;

-- What a revision no longer says. While the revision awaits extraction, that is everything.
CREATE TEMP TABLE unsaid AS
SELECT old.*, claim[1] AS subject_key, claim[3] AS object_key, coalesce(after_id, old.episode_id) AS cause_id
FROM said_before AS old ANTI JOIN said_after AS new ON old.after_id = new.episode_id AND old.claim = new.claim;

-- The fact may live on by other support. Of namesakes, only the one that the revision mentions can be meant.
CREATE TEMP TABLE living_on AS
WITH subjects AS (
    SELECT unsaid.*, entity_id AS subject_id
    FROM unsaid JOIN graph.names ON key = subject_key AND namespace = getvariable('namespace')
    QUALIFY count(DISTINCT entity_id) OVER (PARTITION BY triple_id) = 1
        OR (entity_id, cause_id) IN (SELECT entity_id, episode_id FROM graph.mentions)
)
SELECT triple_id, arg_max(fact_id, coalesce(held_from, '-infinity')) AS fact_id
FROM subjects JOIN graph.facts USING (subject_id, predicate, negated)
LEFT JOIN graph.names ON names.entity_id = object_id
WHERE coalesce(key, graph.name_key(facts.object)) = object_key
GROUP BY triple_id;

CREATE TEMP TABLE newly_cited AS
WITH touched AS (SELECT fact_id FROM graph.citations SEMI JOIN news USING (triple_id))
SELECT fact_id, role, bool_and(is_news) AS is_all_news, list(DISTINCT episode_id) FILTER (is_news) AS new_ids,
    list(DISTINCT episode_id) AS episode_ids
FROM (
    SELECT fact_id, role, episode_id, triple_id IN (FROM news) AS is_news
    FROM graph.citations SEMI JOIN touched USING (fact_id) SEMI JOIN episodes_here USING (episode_id)
    WHERE role <> 'context'
)
GROUP BY fact_id, role;

-- A fact is new if all its support is, unless a revision that has just been replaced said it too.
CREATE TEMP TABLE added AS
SELECT fact_id FROM newly_cited WHERE role = 'supports' AND is_all_news
EXCEPT
SELECT fact_id FROM living_on
EXCEPT
SELECT fact_id FROM repeated JOIN graph.triple_facts USING (triple_id);

CREATE TEMP TABLE changes AS
WITH of_facts AS (
    SELECT fact_id, coalesce(new_ids, episode_ids) AS episode_ids, role, fact_id IN (FROM added) AS is_added
    FROM newly_cited
    -- A new fact may at once be ended or disputed by older episodes. A second word of a known end changes nothing.
    WHERE is_added OR if(role = 'ends', is_all_news, new_ids IS NOT NULL)
    UNION ALL
    SELECT fact_id, list(DISTINCT cause_id), NULL, false FROM living_on JOIN unsaid USING (triple_id) GROUP BY fact_id
)
SELECT CASE role
        WHEN 'supports' THEN if(is_added, 'added', 'supported')
        WHEN 'ends' THEN if(status = 'ended', 'ended', 'ending')
        WHEN 'disputes' THEN 'disputed'
        ELSE 'weakened'
    END AS kind,
    statement, fact_id, episode_ids
FROM of_facts JOIN graph.facts USING (fact_id)
UNION ALL
SELECT 'dropped', render_statement(subject, predicate, object, negated, phrase, negated_phrase, own_phrase), NULL,
    list(DISTINCT cause_id)
FROM unsaid ANTI JOIN living_on USING (triple_id) LEFT JOIN predicates USING (predicate)
GROUP BY ALL;
