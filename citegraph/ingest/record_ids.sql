-- Equal rows of one file are as many records. The first keeps the plain digest, so a file may grow.
CREATE OR REPLACE TEMP TABLE repeated_rows AS
SELECT sequence, id || '-' || row_number() OVER same AS own_id
FROM parsed WHERE id = digest
WINDOW same AS (PARTITION BY file_number, record_id ORDER BY sequence)
QUALIFY row_number() OVER same > 1;

CREATE OR REPLACE TEMP VIEW numbered_rows AS
SELECT parsed.* REPLACE (
    coalesce(own_id, id) AS id, if(own_id IS NULL, record_id, record_id_of(namespace, source, own_id, NULL)) AS record_id
), own_id IS NOT NULL AS is_repeat
FROM parsed LEFT JOIN repeated_rows USING (sequence);

CREATE OR REPLACE TEMP VIEW id_holders AS
SELECT record_id_of(namespace, source, id, NULL) AS plain_id, id_variant, position, about, about_id, speaker, speaker_id,
    supplied
FROM stored_episodes SEMI JOIN numbered_rows USING (namespace, source, id);

-- Ids that may be more than one person's, or that an erasure has touched. Nearly all are neither.
CREATE OR REPLACE TEMP TABLE contested_ids AS
WITH uses AS (
    SELECT plain_id, id_variant, about, about_id, speaker, speaker_id, supplied FROM id_holders
    UNION ALL SELECT record_id, NULL, about, about_id, speaker, speaker_id, supplied FROM numbered_rows
), hashed AS (
    SELECT plain_id, id_variant, hash(about, about_id, speaker, speaker_id, [t.subject FOR t IN supplied]) AS party
    FROM uses
)
SELECT plain_id FROM hashed GROUP BY plain_id HAVING min(party) <> max(party) OR count(id_variant) > 0;

CREATE OR REPLACE TEMP TABLE tombstoned AS
WITH digested AS (
    -- A document may have been erased without its date: under another name, or by 0.1.0.
    SELECT sequence, record_id, content_digest(namespace, occurred_at, speaker, content) AS own_digest,
        CASE WHEN sequence IN (SELECT unnest(getvariable('dated_documents')::BIGINT[]))
            THEN content_digest(namespace, NULL::TIMESTAMPTZ, speaker, content) END AS undated_digest
    FROM numbered_rows WHERE getvariable('has_tombstones')
), texts AS (
    SELECT *, if(undated_digest IN (SELECT digest FROM tombstones), undated_digest, own_digest) AS text_digest
    FROM digested
)
SELECT sequence, text_digest, text_digest IN (SELECT digest FROM tombstones) AS is_text_erased,
    record_id IN (SELECT digest FROM tombstones) OR keyed_digest(record_id) IN (SELECT digest FROM tombstones)
        AS is_id_erased
FROM texts
WHERE is_text_erased OR is_id_erased;
