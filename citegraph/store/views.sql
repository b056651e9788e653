-- A digest that only the holder of the store's key can make.
CREATE MACRO keyed_digest(text) AS sha256(store_key() || text);

-- An opaque id: 71 bits in 12 letters and digits, short enough for DuckDB to keep inline.
CREATE MACRO opaque_id(text) AS
    replace(replace(base64(unhex(keyed_digest(text)[:18])), '+', 'x'), '/', 'y');

-- Of a record's revisions the last to arrive stands, unless a snapshot has since left the record out.
CREATE VIEW standings AS
SELECT record_id, arg_max(episode_id, position) AS episode_id, max(position) AS position, max(changed_at) AS stood_at,
    arg_max(stands, position) AS stands
FROM revisions
GROUP BY record_id;

CREATE VIEW superseded AS
SELECT stored.episode_id
FROM stored_episodes AS stored JOIN standings USING (record_id)
WHERE NOT stands OR stored.episode_id <> standings.episode_id;

CREATE VIEW episodes AS FROM stored_episodes ANTI JOIN superseded USING (episode_id);

CREATE VIEW triples AS FROM stored_triples ANTI JOIN superseded USING (episode_id);

-- What a tombstone holds. It has no path or id in it, so a renamed copy is barred too.
CREATE MACRO content_digest(namespace, occurred_at, speaker, content) AS
    keyed_digest(json_array(namespace, epoch_us(occurred_at), speaker, content)::VARCHAR);

-- Retention runs from when an episode occurred, else from when it was first read. Null days are for ever.
CREATE MACRO is_expired(occurred_at, ingested_at, retain_days) AS
    coalesce(epoch(coalesce(occurred_at, ingested_at)) + retain_days * 86400.0 <= epoch(session_time()), false);

-- A source's configured tags win over a record's own, so that a record can't call itself verified.
CREATE VIEW tagged_episodes AS
SELECT episodes.* REPLACE (map_concat(coalesce(episodes.tags, MAP {}), coalesce(sources.tags, MAP {})) AS tags)
FROM episodes LEFT JOIN sources USING (source);
