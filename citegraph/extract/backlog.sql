-- What is pending or failed, what awaited the parser that is now here, and what the user asks to have done again.
CREATE OR REPLACE TEMP TABLE wanted AS
SELECT episode_id, namespace, source, thread, status, position, strlen(content) AS bytes, length(content) AS characters
FROM unexpired LEFT JOIN extractions USING (episode_id)
WHERE position >= getvariable('first_position') AND supplied IS NULL AND (speaker_role IN ('system', 'tool')) IS NOT TRUE
    AND md5_number_lower(episode_id) % getvariable('shards') = getvariable('shard')
    AND (
        coalesce(status, 'failed') = 'failed'
        OR status = 'unread' AND getvariable('reads_any_language')
        -- What is left of a redacted episode may no longer show whom its triples are about.
        OR redacted_at IS NULL AND (
            getvariable('has_parser')::BOOLEAN AND NOT has_parser AND status = 'done'
            OR getvariable('redo') AND coalesce(source = getvariable('redo_source'), true)
                AND [extractor, model, prompt_version] IS DISTINCT FROM getvariable('current_method')::VARCHAR[]
                -- To read it again while the encoder is missing would lose its open statements.
                AND (has_parser AND NOT getvariable('has_parser')::BOOLEAN) IS NOT TRUE
        )
    );

-- Ids and sizes only: the text is read later, a batch at a time.
CREATE OR REPLACE TEMP VIEW backlog AS
WITH turns AS (
    SELECT episode_id, list(episode_id) OVER earlier AS context_ids,
        sum(least(strlen(content), getvariable('context_characters'))) OVER earlier AS context_bytes
    FROM unexpired SEMI JOIN wanted USING (namespace, source, thread)
    WINDOW earlier AS (
        PARTITION BY namespace, source, thread ORDER BY occurred_at, position
        ROWS BETWEEN getvariable('context_turns') PRECEDING AND CURRENT ROW EXCLUDE CURRENT ROW
    )
)
SELECT episode_id, status, bytes, characters, coalesce(context_ids, []) AS context_ids,
    coalesce(context_bytes, 0) AS context_bytes
FROM wanted LEFT JOIN turns USING (episode_id)
-- Failures go last, and take turns, so that those which always fail hold up no others.
-- A namespace stays together because a verification call can't span two.
ORDER BY status IS NOT DISTINCT FROM 'failed', if(status = 'failed', random(), 0), namespace, position;
