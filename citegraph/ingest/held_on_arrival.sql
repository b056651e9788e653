-- A legal hold stops retention, so a record that it plainly covers is kept however old it is.
INSERT INTO held_on_arrival
SELECT sequence FROM staged SEMI JOIN holds
    ON holds.episode IS NULL
    AND coalesce(holds.source = staged.source, true) AND coalesce(holds.namespace = staged.namespace, true)
    AND (holds.subject IS NULL OR lower(holds.subject) IN (lower(about), lower(speaker)) OR list_contains(
        [lower(pair.key || '=' || pair.value) FOR pair IN list_concat(map_entries(about_id), map_entries(speaker_id))],
        lower(holds.subject)
    ));
