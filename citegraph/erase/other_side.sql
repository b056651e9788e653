-- What is theirs because of the episodes that already are: `own`. A row that is not sure is left and listed.
WITH marked AS (
    SELECT episode_id, source, thread, position, speaker, speaker_role, about, participants, file, ingested_at, place,
        episode_id IN (FROM own) AS is_own,
        nullif(regexp_extract(place, '^(.+), (?:attachment "[^"]*"|forwarded \d)[^"]*$', 1), '') AS message
    FROM stored_episodes
    WHERE namespace = $namespace
), turns AS (
    SELECT *, coalesce(speaker_role, 'user') = 'user' AND speaker IS NOT NULL AS is_human,
        bool_and(is_own) FILTER (is_human) OVER chat AS is_their_chat,
        last_value(if(is_human, is_own, NULL) IGNORE NULLS) OVER (chat ORDER BY position) AS follows_them
    FROM marked
    WHERE source IN (SELECT source FROM marked WHERE speaker_role <> 'user')
    WINDOW chat AS (PARTITION BY source, thread)
), attachments AS (
    FROM marked WHERE contains(place[length(message) + 1:], 'attachment "')
), forwards AS (
    SELECT file, ingested_at, message, bool_and(is_own) AS is_all_theirs
    FROM marked WHERE place[length(message) + 1:] LIKE ', forwarded %'
    GROUP BY ALL HAVING bool_or(is_own)
)
-- An assistant's replies.
SELECT episode_id, is_their_chat AND about IS NULL AS is_sure
FROM turns WHERE speaker_role <> 'user' AND (is_their_chat OR follows_them)
UNION ALL
-- What is attached to a mail of theirs. Someone else's mail is one record with the copy in its writer's own mailbox.
SELECT attachments.episode_id, attachments.speaker IS NULL
FROM attachments JOIN marked AS mail
    ON mail.is_own AND (mail.file, mail.ingested_at, mail.place) = (attachments.file, attachments.ingested_at, attachments.message)
UNION ALL
-- What is attached to a forward of their mail. The colleague may have added a file about someone else.
SELECT episode_id, is_all_theirs AND about IS NULL AND episode_id NOT IN (FROM protecting_others)
FROM attachments JOIN forwards USING (file, ingested_at, message)
UNION ALL
-- A later revision of a record about them that is about nobody, as FHIR's notice of a deletion is.
SELECT later.episode_id, later.content = later.id || ' was deleted.'
FROM stored_episodes AS later JOIN (FROM stored_episodes SEMI JOIN own USING (episode_id)) AS earlier USING (record_id)
WHERE earlier.about IS NOT NULL AND later.position > earlier.position AND later.about IS NULL AND later.about_id IS NULL
