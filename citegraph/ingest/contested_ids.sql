-- An attachment or a forward is whoever's its message is.
CREATE OR REPLACE TEMP TABLE message_parts AS
SELECT part.sequence, whole.sequence AS whole_sequence
FROM (SELECT file_number, sequence, whole_of(id) AS id FROM numbered_rows WHERE whole_of(id) <> '') AS part
ASOF JOIN numbered_rows AS whole USING (file_number, id, sequence);

CREATE OR REPLACE TEMP VIEW contested_holders AS
SELECT DISTINCT plain_id, id_variant, party_keys(about, about_id, speaker, speaker_id, supplied) AS keys
FROM id_holders SEMI JOIN contested_ids USING (plain_id)
ORDER BY ALL;

CREATE OR REPLACE TEMP VIEW contested_arrivals AS
WITH contested AS (
    SELECT sequence FROM numbered_rows WHERE record_id IN (FROM contested_ids) UNION SELECT sequence FROM tombstoned
), keyed AS MATERIALIZED (
    SELECT sequence, record_id AS plain_id, party_keys(about, about_id, speaker, speaker_id, supplied) AS keys,
        conversation_keys(speaker, speaker_id, thread) AS in_conversation,
        whole_sequence, text_digest, is_text_erased, is_id_erased
    FROM numbered_rows LEFT JOIN message_parts USING (sequence) LEFT JOIN tombstoned USING (sequence)
    WHERE sequence IN (FROM contested) OR whole_sequence IN (FROM contested)
), erased_keys AS (
    SELECT sequence,
        list(key) FILTER (keyed_digest(plain_id || key) IN (SELECT digest FROM tombstones)) AS keys_of_erased_id,
        list(key) FILTER (keyed_digest(text_digest || key) IN (SELECT digest FROM tombstones)) AS keys_of_erased_text
    FROM (SELECT *, unnest(keys || in_conversation) AS key FROM keyed WHERE text_digest IS NOT NULL)
    GROUP BY sequence
)
SELECT *, opaque_id(keys::VARCHAR) AS own_variant, plain_id IN (SELECT record_id FROM stored_episodes) AS is_stored
FROM keyed LEFT JOIN erased_keys USING (sequence) ORDER BY sequence;
