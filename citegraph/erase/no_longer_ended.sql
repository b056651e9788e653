-- Triples that were closed and would be open again. An allergy is disputed instead: an `ended` mark would hide it.
SELECT triple_id, record_id, predicate, session_time() AS marked_at,
    if(coalesce(protected, false) AND NOT negated, 'disputed', 'ended') AS kind
FROM temp.triple_facts AS now JOIN derived.triple_facts AS was USING (triple_id)
JOIN triples USING (triple_id) JOIN episodes USING (episode_id) LEFT JOIN predicates USING (predicate)
WHERE was.open_until <= greatest(session_time(), was.open_from)
    AND NOT coalesce(now.open_until <= greatest(session_time(), now.open_from), false)
