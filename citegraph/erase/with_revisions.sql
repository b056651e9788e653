-- A record's latest revision takes the earlier ones with it, or one of them would stand again.
-- An earlier revision goes alone: a note filed under the wrong patient may since have been put right.
SELECT chosen.number, revision.episode_id
FROM chosen JOIN stored_episodes AS stored USING (episode_id) LEFT JOIN standings USING (record_id)
JOIN stored_episodes AS revision ON revision.record_id = stored.record_id
WHERE coalesce(standings.episode_id, stored.episode_id) = stored.episode_id OR revision.episode_id = stored.episode_id
