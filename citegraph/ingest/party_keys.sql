-- Whose a record is, as keys to compare. Tombstones hold digests of them, so their spelling must never change.
CREATE OR REPLACE TEMP MACRO party_name(name) AS array_to_string(list_sort(
    [word FOR word IN regexp_split_to_array(name_key(name), '[\s,._-]+') IF word NOT IN ('', 'dr')]
), ' ');

CREATE OR REPLACE TEMP MACRO side_keys(side, names, ids) AS flatten(list_concat(
    [[side || ' named', side || ' name=' || party_name(name)] FOR name IN names IF name IS NOT NULL],
    [
        [side || ' kind:' || pair.key, side || ' id:' || pair.key || '=' || lower(pair.value)]
        FOR pair IN map_entries(ids) IF pair.key <> 'unnamed_speaker'
    ]
));

CREATE OR REPLACE TEMP MACRO party_keys(about, about_id, speaker, speaker_id, supplied) AS
list_sort(list_distinct(list_concat(
    side_keys('about', if(about IS NULL AND about_id IS NULL, [t.subject FOR t IN supplied], [about]), about_id),
    side_keys('speaker', [speaker], speaker_id)
)));

-- One conversation's "User" or "Assistant" is not the next one's. A thread with no name may be a renamed copy's.
CREATE OR REPLACE TEMP MACRO conversation_keys(speaker, speaker_id, thread) AS if(
    chat_role(speaker) IS NOT NULL AND NOT regexp_full_match(thread, '[0-9a-f]{20}')
        AND coalesce(map_keys(speaker_id), []) IN ([], ['unnamed_speaker']),
    ['speaker kind:thread', 'speaker id:thread=' || thread],
    []
);
