CREATE OR REPLACE TEMP MACRO words(name) AS regexp_extract_all(lower(strip_accents(name)), '[\pL\pN]+');

CREATE OR REPLACE TEMP TABLE opposites AS
WITH declared AS (SELECT predicate, unnest(opposes) AS opposite FROM predicates)
FROM declared UNION SELECT opposite, predicate FROM declared;

CREATE OR REPLACE TEMP TABLE judged AS
SELECT triple_id, other_id FROM conflict_verdicts WHERE conflicts
UNION
SELECT other_id, triple_id FROM conflict_verdicts WHERE conflicts;

-- Most triples conflict with nothing. Only a subject and predicate that has been said in two ways can.
CREATE OR REPLACE TEMP TABLE contested AS
WITH topics AS (
    SELECT subject_id, predicate
    FROM assertions LEFT JOIN predicates USING (predicate)
    GROUP BY subject_id, predicate, single_valued
    HAVING min(negated) <> max(negated) OR (single_valued AND min(object_id) <> max(object_id))
    UNION
    (
        SELECT subject_id, predicate FROM timed SEMI JOIN opposites USING (predicate)
        INTERSECT
        SELECT subject_id, opposite FROM timed JOIN opposites USING (predicate)
    )
    UNION
    SELECT subject_id, predicate FROM timed SEMI JOIN judged USING (triple_id)
)
SELECT assertions.*, row_number() OVER () AS number,
    coalesce(single_valued, false) AS single_valued,
    coalesce(protected, false) AND NOT negated AND NOT is_end AS is_protected
FROM assertions SEMI JOIN topics USING (subject_id, predicate) LEFT JOIN predicates USING (predicate);

CREATE OR REPLACE TEMP VIEW positive AS FROM contested WHERE NOT negated AND NOT is_end;

CREATE OR REPLACE TEMP TABLE opposing AS
SELECT positive.*, words(object) AS object_words
FROM positive SEMI JOIN opposites USING (predicate) JOIN triples USING (triple_id);

-- A renewal, which states its own end, is not in conflict with the end of what it renews.
CREATE OR REPLACE TEMP MACRO spares(ending, renewal) AS
    ending.is_end AND renewal.said > ending.said AND renewal.authority >= ending.authority
    AND renewal.stated_end < never();

-- "Adidas" is broader than "Adidas shoes".
CREATE OR REPLACE TEMP MACRO later_and_broader(a, b) AS
    b.is_dated AND a.start > b.start
    AND len(a.object_words) BETWEEN 1 AND len(b.object_words) - 1 AND list_has_all(b.object_words, a.object_words);

-- Every pair in conflict, both ways round. It is a view, since it can be far larger than what is kept of it.
CREATE OR REPLACE TEMP VIEW conflicts AS
SELECT a.number, b.number AS rival, CASE WHEN b.is_end THEN 'stated_end' ELSE 'negation' END AS rule
FROM contested AS a JOIN contested AS b
    ON a.subject_id = b.subject_id AND a.predicate = b.predicate AND a.object_id = b.object_id
    AND a.negated = NOT b.negated
WHERE NOT (a.is_end AND b.is_end) AND NOT spares(a, b) AND NOT spares(b, a)
UNION ALL
SELECT a.number, b.number, 'single_valued'
FROM positive AS a JOIN positive AS b USING (subject_id, predicate)
WHERE a.single_valued AND a.object_id <> b.object_id
UNION ALL
SELECT a.number, b.number, 'opposes'
FROM opposing AS a JOIN opposites USING (predicate)
JOIN opposing AS b ON a.subject_id = b.subject_id AND b.predicate = opposite
WHERE a.number <> b.number AND (a.object_id = b.object_id OR later_and_broader(a, b) OR later_and_broader(b, a))
UNION ALL
SELECT a.number, b.number, 'verdict'
FROM judged JOIN positive AS a USING (triple_id)
JOIN positive AS b ON b.triple_id = other_id AND a.subject_id = b.subject_id
WHERE (a.predicate, a.object_id) <> (b.predicate, b.object_id);
