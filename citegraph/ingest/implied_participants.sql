-- Who took part in the episodes of format 1, as far as their stored fields tell.
WITH turns AS (
    SELECT *, if(speaker_role = 'user', {'role': 'user', 'name': speaker, 'ids': speaker_id}, NULL) AS asking
    FROM stored_episodes WHERE speaker_role IS NOT NULL AND thread IS NOT NULL
), answers AS (
    SELECT episode_id, [coalesce(
        last(asking IGNORE NULLS) OVER conversation,
        first(asking IGNORE NULLS) OVER (conversation ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)
    )] AS users
    FROM turns
    WINDOW conversation AS (PARTITION BY namespace, source, thread ORDER BY position)
    QUALIFY speaker_role <> 'user' AND users[1] IS NOT NULL
), direct_messages AS (
    -- Slack names the folder of a direct message by its id.
    SELECT *, (namespace, source, tags['channel']) AS chat
    FROM stored_episodes WHERE regexp_full_match(tags['channel'], 'D[A-Z0-9]*[0-9][A-Z0-9]*') AND place LIKE '#%'
), members AS (
    SELECT chat, list(member) AS participants
    FROM (
        SELECT chat, arg_max({'role': 'member', 'name': speaker, 'ids': speaker_id}, position) AS member
        FROM direct_messages WHERE speaker_id['slack_user_id'] IS NOT NULL
        GROUP BY chat, speaker_id['slack_user_id']
    )
    GROUP BY chat
), mail AS (
    SELECT *, (namespace, source, coalesce(nullif(whole_of(id), ''), id)) AS message, id[len(whole_of(id)) + 1:] AS part
    FROM stored_episodes WHERE place LIKE 'message %'
), owners AS (
    SELECT message, arg_max({'role': 'owner', 'name': speaker, 'ids': speaker_id}, part = '/forwarded 1') AS owner
    FROM mail WHERE speaker IS NOT NULL AND (part = id OR part LIKE '/forwarded %')
    -- Of several forwarded messages, any may have carried the attachment.
    GROUP BY message HAVING NOT bool_or(part = '/forwarded 2')
)
SELECT episode_id, users AS participants FROM answers
UNION ALL SELECT episode_id, members.participants FROM direct_messages JOIN members USING (chat)
UNION ALL SELECT episode_id, [owner] FROM mail JOIN owners USING (message) WHERE part LIKE '/attachment %'
