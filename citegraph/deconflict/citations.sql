CREATE OR REPLACE TEMP MACRO conflict_reason(role, rule) AS CASE rule
    WHEN 'stated_end' THEN 'it states the end'
    WHEN 'review' THEN 'a person settled it'
    WHEN 'negation' THEN if(role = 'ends', 'a later statement says the opposite', 'it says the opposite')
    WHEN 'single_valued' THEN if(role = 'ends', 'a later value replaces it', 'it gives another value')
    WHEN 'unclear' THEN 'it gives another value, which may not replace this one'
    WHEN 'opposes' THEN if(role = 'ends', 'a later statement opposes it', 'it states something opposed')
    WHEN 'verdict' THEN 'a model judged that the two contradict each other'
END;

CREATE OR REPLACE TEMP VIEW citations AS
WITH against AS (
    SELECT fact_id, triple_id, 'ends' AS role, rule FROM endings
    UNION ALL
    SELECT fact_id, triple_id, 'disputes', rule FROM clashes WHERE greatest(disputed_from, present()) < disputed_until
), cited AS (
    SELECT fact_id, triple_id, role, conflict_reason(role, min(rule)) AS reason FROM against
    GROUP BY fact_id, triple_id, role
), named AS (
    -- What a context episode lends is a name. Where it doesn't hold one word for word, its opening is cited.
    SELECT fact_id, triple_id, episode_id, content,
        CASE WHEN contains(content, subject) THEN subject WHEN contains(content, object) THEN object
            ELSE left(content, 200) END AS quote
    FROM contexts JOIN episodes USING (episode_id)
)
SELECT fact_id, episode_id, triple_id, 'supports' AS role, quote, quote_start, quote_end, NULL AS reason
FROM triples JOIN (SELECT triple_id, fact_id FROM members) USING (triple_id)
UNION ALL
SELECT fact_id, episode_id, triple_id, role, quote, quote_start, quote_end, reason FROM triples JOIN cited USING (triple_id)
UNION ALL
SELECT fact_id, episode_id, triple_id, 'context', quote, instr(content, quote) - 1,
    instr(content, quote) - 1 + length(quote), 'needed to read a supporting quote'
FROM named;
