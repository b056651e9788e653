CREATE TEMP TABLE known_episodes AS
SELECT episode_id, record_id FROM stored_episodes WHERE ingested_at <= getvariable('known_at');

CREATE TEMP TABLE later_episodes AS SELECT episode_id FROM stored_episodes ANTI JOIN known_episodes USING (episode_id);

-- What could only be read with the help of a later episode had not been learned. Its episode counts as pending.
CREATE TEMP TABLE premature AS
SELECT triple_id, episode_id
FROM (SELECT triple_id, episode_id, unnest(context_ids) AS context_id FROM stored_triples)
WHERE context_id IN (FROM later_episodes);
