-- Stored episodes that `found_participants` says more of. A sender's copy of a mail has a Bcc that others lack, so
-- recipients add up. In any other role, those found take the place of those stored.
CREATE OR REPLACE TEMP TABLE with_participants AS
WITH found AS (
    SELECT episode_id, list(DISTINCT person ORDER BY person) AS people
    FROM (SELECT episode_id, unnest(participants) AS person FROM found_participants)
    GROUP BY episode_id
), stored AS (
    SELECT *, [person.role FOR person IN people IF person.role NOT IN ('to', 'cc', 'bcc')] AS replaced_roles
    FROM stored_episodes JOIN found USING (episode_id)
    -- A copy must not give back someone who was cut out.
    WHERE redacted_at IS NULL AND NOT list_has_all(coalesce(participants, []), people)
)
SELECT * REPLACE (list_concat(
    [person FOR person IN participants IF NOT (list_contains(replaced_roles, person.role) OR list_contains(people, person))],
    people
) AS participants)
FROM stored;
