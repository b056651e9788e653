-- `resolve/entities.sql` makes an entity's id from its earliest mention. So an old id is that of one of today's mentions.
SELECT min(entity_id) FROM published_mentions JOIN stored_episodes USING (episode_id)
WHERE opaque_id(concat_ws(chr(31), 'entity', record_id, name, if(is_host, '', type))) = ?
