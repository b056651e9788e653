-- Read the episodes, group their triples into facts, end each home at the next, cite the words, and write a database.
CREATE TABLE episodes AS SELECT *, md5(namespace || id) AS episode_id FROM read_json(getvariable('path'));

CREATE TABLE triples AS
SELECT *, md5(episode_id || predicate) AS triple_id, md5(namespace || subject || predicate || object) AS fact_id
FROM (SELECT episode_id, namespace, occurred_at, unnest(triples, recursive := true) FROM episodes);

CREATE TABLE facts AS
SELECT fact_id, namespace, subject, predicate, object, count(*) AS parents, min(occurred_at) AS valid_at,
    if(predicate = 'lives_in', lead(valid_at) OVER history, NULL) AS invalid_at
FROM triples
GROUP BY fact_id, namespace, subject, predicate, object
WINDOW history AS (PARTITION BY namespace, subject, predicate ORDER BY valid_at)
ORDER BY subject;

CREATE TABLE citations AS
SELECT fact_id, episode_id, content AS quote FROM triples JOIN episodes USING (episode_id) ORDER BY fact_id;

CHECKPOINT;
