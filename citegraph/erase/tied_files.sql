-- The files that these episodes were read from, with the pieces that hold them. A file of format 1 has no pieces.
WITH ties AS (
    SELECT split_part(file_id, '/', 1) AS file_id, episode_id, list(file_id) FILTER ('/' IN file_id) AS piece_ids,
        episode_id IN (SELECT unnest($1::VARCHAR[])) AS is_chosen
    FROM file_episodes
    GROUP BY ALL
), files AS (
    SELECT file_id, bool_and(is_chosen) AS is_all, list(episode_id) FILTER (is_chosen) AS episode_ids,
        flatten(list(piece_ids) FILTER (is_chosen)) AS piece_ids,
        list(episode_id) FILTER (is_chosen AND piece_ids IS NULL) AS unplaced_ids
    FROM ties GROUP BY file_id
)
FROM files WHERE episode_ids IS NOT NULL
