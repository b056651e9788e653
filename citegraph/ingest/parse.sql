-- One batch of validated records, as typed columns with their ids.
WITH parsed AS (
    SELECT file_number, sequence, place, md5(record) AS digest,
        from_json(participants, '[{"role": "VARCHAR", "name": "VARCHAR", "ids": "MAP(VARCHAR, VARCHAR)"}]') AS participants,
        unnest(from_json(record, '{
        "id": "VARCHAR", "namespace": "VARCHAR", "source": "VARCHAR", "occurred_at": "VARCHAR", "content": "VARCHAR",
        "speaker": "VARCHAR", "speaker_id": "MAP(VARCHAR, VARCHAR)",
        "about": "VARCHAR", "about_id": "MAP(VARCHAR, VARCHAR)",
        "thread": "VARCHAR", "tags": "MAP(VARCHAR, VARCHAR)", "revised_at": "TIMESTAMPTZ", "revision_number": "BIGINT",
        "sections": [{"start": "INTEGER", "label": "VARCHAR"}],
        "triples": [{"subject": "VARCHAR", "subject_type": "VARCHAR", "predicate": "VARCHAR", "object": "VARCHAR",
                     "object_type": "VARCHAR", "negated": "BOOLEAN", "valid_at": "TIMESTAMPTZ",
                     "invalid_at": "TIMESTAMPTZ", "quote": "VARCHAR"}]
    }'))
    FROM batch
), identified AS (
    SELECT * REPLACE (coalesce(id, digest) AS id),
        record_id_of(namespace, source, coalesce(id, digest), NULL) AS record_id
    FROM parsed
)
SELECT * EXCLUDE (triples) REPLACE (occurred_at::TIMESTAMPTZ AS occurred_at),
    opaque_id(record_id || digest) AS episode_id,
    triples AS supplied,
    role_of_speaker(tags, speaker, speaker_id) AS speaker_role,
    -- The wall clock as written, less the instant.
    round(epoch(occurred_at[:19]::TIMESTAMP) - floor(epoch(occurred_at::TIMESTAMPTZ))) AS utc_offset
FROM identified
