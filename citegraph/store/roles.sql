CREATE MACRO chat_role(label) AS CASE
    WHEN lower(label) IN ('user', 'human') THEN 'user'
    WHEN lower(label) IN ('assistant', 'ai assistant', 'model', 'chatbot', 'chatgpt', 'gpt') THEN 'assistant'
    WHEN label IN ('ai', 'AI') THEN 'assistant'  -- "Ai" is a given name.
    WHEN lower(label) IN ('system', 'developer') THEN 'system'
    WHEN lower(label) IN ('tool', 'function', 'ipython') THEN 'tool'
END;

-- A named person may be tagged with their job, and a mail's sender may be called anything.
CREATE MACRO role_of_speaker(tags, speaker, speaker_id) AS CASE
    WHEN lower(tags['role']) IN ('developer', 'model') AND lower(speaker) <> lower(tags['role']) THEN NULL
    ELSE coalesce(chat_role(tags['role']), CASE WHEN speaker_id['has_email'] IS NULL THEN chat_role(speaker) END)
END;
