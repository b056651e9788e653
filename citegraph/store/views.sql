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

-- `workspace.py` keeps this and `triples` up to date.
CREATE VIEW episodes AS FROM stored_episodes ANTI JOIN superseded USING (episode_id);

-- What a rejection knows a name by: without case, article, hyphens or plural. These keys are stored, so this can't change.
CREATE MACRO record_name_key(record_id, name) AS opaque_id(concat_ws(chr(31), 'name', record_id, regexp_replace(
    trim(regexp_replace(lower(nfc_normalize(name)), '[-\s.,"]+', ' ', 'g')), '^(?:the|an?) |(\w\w\w)s$', '\1', 'g'
)));

CREATE MACRO wording_key(record_id, subject, object, valid_at, invalid_at) AS
    opaque_id(json_array('wording', record_id, subject, object, epoch_us(valid_at), epoch_us(invalid_at))::VARCHAR);

-- The triples that a person has rejected, in every revision of their records.
CREATE VIEW rejected_triples AS
SELECT *
FROM rejected_claims JOIN (SELECT record_id, episode_id FROM stored_episodes) USING (record_id)
JOIN stored_triples USING (episode_id, predicate, negated)
WHERE record_name_key(record_id, subject) IN subject_keys AND record_name_key(record_id, object) IN object_keys
    AND NOT list_contains(spared_keys, wording_key(record_id, subject, object, valid_at, invalid_at));

-- An assistant's triples that say again what its user said in the thread, and has not taken back.
CREATE VIEW echoes AS
WITH assistants AS (
    SELECT namespace, source, thread FROM episodes WHERE speaker_role = 'assistant'
), turns AS (
    SELECT episode_id, namespace, source, thread, occurred_at, speaker_role
    FROM episodes SEMI JOIN assistants ON (assistants.namespace, assistants.source, assistants.thread)
        IS NOT DISTINCT FROM (episodes.namespace, episodes.source, episodes.thread)
), said AS MATERIALIZED (
    SELECT triple_id, episode_id, (namespace, source, thread, predicate) AS topic, occurred_at,
        coalesce(speaker_role, 'user') AS role, string_split(lower(subject), ' ') AS subject, lower(object) AS object,
        negated, valid_at, invalid_at, single_valued
    FROM stored_triples JOIN turns USING (episode_id) LEFT JOIN predicates USING (predicate)
), upheld AS (
    FROM (FROM said WHERE role = 'user') AS own ANTI JOIN (FROM said WHERE role = 'user') AS rival
        ON own.topic = rival.topic AND own.subject = rival.subject AND own.episode_id <> rival.episode_id
        AND if(own.negated = rival.negated, own.single_valued AND own.object <> rival.object, own.object = rival.object)
        AND (rival.occurred_at < own.occurred_at) IS NOT TRUE
)
SELECT echo.triple_id, echo.episode_id, upheld.episode_id AS repeated_id
FROM (FROM said WHERE role = 'assistant') AS echo JOIN upheld USING (topic, object, negated)
WHERE (list_has_all(upheld.subject, echo.subject) OR list_has_all(echo.subject, upheld.subject))
    AND (echo.occurred_at < upheld.occurred_at) IS NOT TRUE
    AND (echo.valid_at IS NULL OR echo.valid_at = upheld.valid_at)
    AND echo.invalid_at IS NOT DISTINCT FROM upheld.invalid_at;

-- A program's words are no evidence, whichever extractor read them.
CREATE VIEW programs_triples AS
SELECT triple_id
FROM stored_triples SEMI JOIN (FROM stored_episodes WHERE speaker_role <> 'user') USING (episode_id)
EXCEPT SELECT triple_id FROM echoes;

CREATE MACRO record_id_of(namespace, source, id, id_variant) AS
    opaque_id(concat(json_array(namespace, source, id)::VARCHAR, id_variant));

-- The id of the message that holds an attachment, a forward or a quotation, else ''. Readers make theirs from it.
CREATE MACRO whole_of(id) AS regexp_extract(id, '^(.+?)/(?:attachment "|forwarded |quoted$)', 1);

CREATE MACRO partition_name(source) AS regexp_replace(source, '[^\pL\pN_-]+', '_', 'g');

CREATE MACRO thread_id(name) AS opaque_id('thread' || name);

-- A thread that a reader named after a transcript's text or an earlier mail's Message-ID would outlive their erasure.
CREATE MACRO is_transcript_turn(thread, place, tags) AS coalesce(
    coalesce(tags['role'] IN ('bot', 'quoted'), true) AND regexp_full_match(thread, '[0-9a-f]{20}')
        AND NOT regexp_matches(place, '^(line|record|row) '),
    false
);

-- Applied once, as episodes are stored. A turn's id and its speaker's are made from the thread too.
CREATE MACRO with_keyed_threads(relation) AS TABLE
SELECT * EXCLUDE (is_turn) REPLACE (
    if(is_turn OR (place LIKE 'message %' AND tags['role'] IS NULL), thread_id(thread), thread) AS thread,
    CASE
        WHEN NOT is_turn THEN id
        -- The first part orders undated turns alike in every store.
        WHEN regexp_full_match(id, '[0-9a-f]{32}(-\d+)?') THEN md5(concat(place, speaker))[:16] || thread_id(id)
        ELSE replace(id, thread, thread_id(thread))
    END AS id,
    if(
        is_turn AND speaker_id['unnamed_speaker'] IS NOT NULL,
        MAP {'unnamed_speaker': replace(speaker_id['unnamed_speaker'], thread, thread_id(thread))},
        speaker_id
    ) AS speaker_id
)
FROM (SELECT *, is_transcript_turn(thread, place, tags) AS is_turn FROM query_table(relation));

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
