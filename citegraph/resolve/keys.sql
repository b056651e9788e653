CREATE OR REPLACE TEMP MACRO mention_keys_in(chosen) AS TABLE
SELECT * EXCLUDE (own_family), mention_key(record_id, own_family, name) AS mention_key
FROM (
    SELECT mentioned.*, record_id, if(is_host, 'person', coalesce(family, lower(mentioned.type))) AS own_family
    FROM query_table(chosen) AS mentioned JOIN episodes USING (episode_id)
    LEFT JOIN type_families ON lower_type = lower(mentioned.type)
);
