-- For each row, content[a:b] would reserve the memory of the whole document.
SELECT fact_id
FROM citations LEFT JOIN episodes USING (episode_id)
WHERE CASE WHEN quote_start = 0 AND quote = content THEN quote_end <> length(content)
    ELSE quote IS DISTINCT FROM substr(content, quote_start + 1, quote_end - quote_start) OR quote IS NULL END
