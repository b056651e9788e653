-- A mark stands in for something erased that had ended or disputed a triple.
-- It also falls, as a dispute, on what its record says of that predicate after a revision or a new extraction.
CREATE OR REPLACE TEMP TABLE marked AS
SELECT timed.*, epoch_us(marked_at) AS marked_at,
    CASE WHEN timed.triple_id = marks.triple_id THEN kind ELSE 'disputed' END AS kind
FROM timed JOIN marks USING (record_id, predicate)
WHERE timed.triple_id = marks.triple_id OR arrived > epoch_us(marked_at);

-- The true end went with the erased episode, so the fact holds only up to its last surviving support.
CREATE OR REPLACE TEMP TABLE cut_short AS
WITH ended AS (
    SELECT marked.*, coalesce(finish, marked.stated_end) AS finish
    FROM marked LEFT JOIN (SELECT triple_id, finish FROM closed WHERE NOT is_end) USING (triple_id)
    WHERE kind = 'ended'
), supported AS (
    SELECT *, max(greatest(start, said)) OVER (
        PARTITION BY subject_id, predicate, object_id, negated, marked_at, finish
    ) + 1 AS last_support
    FROM ended
)
SELECT triple_id, min(marked_at) AS marked_at,
    min(CASE WHEN is_dated THEN greatest(start, least(last_support, marked_at)) ELSE start END) AS cut_at
FROM supported
GROUP BY triple_id;

-- Each triple with the interval in which it is open: from start, up to but not including finish.
CREATE OR REPLACE TEMP VIEW spans AS
SELECT timed.* EXCLUDE (record_id, source, authority, is_unranked_agent, occurred, said, states_start, is_end),
    source = getvariable('review') AND NOT states_start AS starts_at_review,
    least(stated_end, closed.finish, cut_at) AS finish,
    CASE WHEN cut_at < least(stated_end, closed.finish) THEN marked_at END AS end_erased_at
FROM timed
LEFT JOIN (SELECT triple_id, finish FROM closed WHERE NOT is_end) AS closed USING (triple_id)
LEFT JOIN cut_short USING (triple_id);

-- A mark's disputes lapse only on support that is newer than the erasure in every sense: a late copy is not.
-- Nor does an agent's word count, even on its own triple, since what was erased may have been another source's.
CREATE OR REPLACE TEMP TABLE marked_disputes AS
WITH lapsing AS (
    SELECT marked.triple_id, marked.subject_id, marked.predicate, marked.object_id, marked.negated, kind, marked_at,
        coalesce(min(fresh.start) FILTER (
            least(fresh.start, fresh.said, fresh.ingested) > marked_at AND NOT fresh.is_unranked_agent
            AND (fresh.authority >= marked.authority OR fresh.source = getvariable('review'))
        ), never()) AS lapses_at
    FROM marked JOIN timed AS fresh USING (subject_id, predicate, object_id, negated)
    GROUP BY ALL
)
SELECT DISTINCT spans.triple_id, start AS disputed_from, least(finish, lapses_at) AS disputed_until
FROM lapsing JOIN spans USING (subject_id, predicate, object_id, negated)
WHERE (arrived > marked_at OR (spans.triple_id = lapsing.triple_id AND kind = 'disputed'))
    AND disputed_from < disputed_until;
