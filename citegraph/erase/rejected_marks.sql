-- A rejected triple is out of the graph, so no comparison shows what an erasure does to it. It is marked if something
-- erased could have ended or disputed it: otherwise to undo the rejection would revive it.
WITH going AS (
    SELECT triples.*, subject_id, object_id, namespace, occurred_at
    FROM triples JOIN triple_entities USING (triple_id) JOIN episodes USING (episode_id)
    WHERE episode_id IN (SELECT episode_id FROM erased WHERE kind <> 'retraction')
        OR triple_id IN (SELECT triple_id FROM cut_triples WHERE kind <> 'retraction')
), known_as AS (
    SELECT entity_id, list(DISTINCT name) AS names FROM mentions
    WHERE entity_id IN (SELECT unnest([subject_id, object_id]) FROM going) GROUP BY entity_id
), rejected AS (
    SELECT triple_id, said.record_id, predicate, subject_keys, object_keys, namespace, occurred_at
    FROM rejected_triples AS said JOIN episodes USING (episode_id) ANTI JOIN erased USING (episode_id)
    WHERE NOT negated
), rivals AS (
    SELECT rejected.*, going.predicate = rejected.predicate AS is_same_predicate,
        going.negated OR going.invalid_at IS NOT NULL AS denies,
        coalesce(going.occurred_at >= rejected.occurred_at, true) AS may_be_later,
        list_has_any([record_name_key(record_id, name) FOR name IN objects.names], object_keys) AS is_same_object,
        lower(going.object) IN ours.blanket_objects AS is_blanket, ours.single_valued,
        going.predicate IN ours.opposes OR rejected.predicate IN theirs.opposes AS opposes
    FROM rejected JOIN going USING (namespace)
    JOIN known_as AS subjects ON subjects.entity_id = subject_id JOIN known_as AS objects ON objects.entity_id = object_id
    LEFT JOIN predicates AS ours ON ours.predicate = rejected.predicate
    LEFT JOIN predicates AS theirs ON theirs.predicate = going.predicate
    WHERE list_has_any([record_name_key(record_id, name) FOR name IN subjects.names], subject_keys)
)
SELECT DISTINCT triple_id, record_id, predicate, 'disputed' AS kind, session_time() AS marked_at
FROM rivals
WHERE (is_same_predicate AND denies AND (is_same_object OR is_blanket))
    OR (is_same_predicate AND single_valued AND NOT denies AND NOT is_same_object AND may_be_later)
    OR (opposes AND is_same_object AND may_be_later)
