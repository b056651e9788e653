-- The cascade leaves `placements`: the cluster of each part that it moved. A part is a profile, or that profile
-- within one scope. Whatever it didn't move is a cluster by itself.
CREATE OR REPLACE TEMP TABLE placed_mentions AS
SELECT episode, spelling, mentioned.profile, coalesce(by_scope.scope, 0) AS scope,
    coalesce(by_scope.cluster, whole.cluster, mentioned.profile) AS cluster
FROM profiled_mentions AS mentioned
LEFT JOIN placements AS by_scope USING (profile, scope)
LEFT JOIN (FROM placements WHERE scope = 0) AS whole ON whole.profile = mentioned.profile;

CREATE OR REPLACE TEMP TABLE alike_mentions AS
SELECT cluster, profile, scope, spelling, min(episode) AS episode, max(episode) AS last_episode, count(*) AS mentions
FROM placed_mentions
GROUP BY ALL;

-- An entity takes its id from its earliest mention, and its name from the fullest that a person would write.
-- Digits mark a record's id, but with a space it is likelier a name.
CREATE OR REPLACE TEMP TABLE clusters AS
WITH ranked AS (
    SELECT cluster, episode, spelling, namespace, name, type, is_untyped, family, own_family,
        (
            is_nameless, family = 'person' AND is_code(name) AND NOT contains(name, ' '),
            family = 'person' AND is_code(name), -length(form), family = 'person' AND contains(name, ','),
            name IN (upper(name), lower(name)) AND family <> 'thing', -sum(mentions) OVER (PARTITION BY cluster, name),
            episode, spelling
        ) AS rank
    FROM alike_mentions JOIN spellings USING (spelling)
), chosen AS (
    SELECT cluster, any_value(namespace) AS namespace, arg_min(name, rank) AS name,
        coalesce(
            arg_min(type, (episode, spelling)) FILTER (NOT is_untyped),
            if(bool_or(type = ''), 'Person', 'Thing')
        ) AS type,
        min(episode) AS episode, arg_min(spelling, (episode, spelling)) AS spelling
    FROM ranked
    GROUP BY cluster
)
SELECT cluster, chosen.namespace, chosen.name, chosen.type,
    opaque_id(concat_ws(chr(31), 'entity', record_id, spellings.name, spellings.type)) AS entity_id
FROM chosen JOIN numbered_episodes USING (episode) JOIN spellings USING (spelling);

-- A value belongs to its subject. Equal words are one value there, so they make one fact, and link nobody to anybody.
CREATE OR REPLACE TEMP TABLE placed_values AS
WITH said AS (
    SELECT triple_id, episode, episode_id, record_id, subject, value_words AS name, cluster
    FROM numbered_triples JOIN numbered_episodes USING (episode)
    JOIN (SELECT episode, spelling AS subject, cluster FROM placed_mentions) USING (episode, subject)
    WHERE value_words IS NOT NULL
), grouped AS (
    SELECT *, arg_min({record_id: record_id, subject: subject, name: name}, (episode, name, subject))
        OVER (PARTITION BY cluster, value_form(name_key(name))) AS earliest
    FROM said
)
SELECT triple_id, episode_id, grouped.name, earliest.name AS entity_name, clusters.namespace,
    clusters.entity_id AS subject_id,
    opaque_id(concat_ws(chr(31), 'value', earliest.record_id, spellings.name, spellings.type, earliest.name)) AS entity_id
FROM grouped JOIN clusters USING (cluster) JOIN spellings ON spelling = earliest.subject;

CREATE OR REPLACE TEMP VIEW entities AS
SELECT entity_id, namespace, name, type FROM clusters
UNION ALL
SELECT DISTINCT entity_id, namespace, entity_name, 'Value' FROM placed_values;

CREATE OR REPLACE TEMP VIEW mentions AS
SELECT entity_id, episode_id, spellings.name, coalesce(nullif(spellings.type, ''), clusters.type) AS type,
    spellings.type = '' AS is_host
FROM placed_mentions JOIN clusters USING (cluster) JOIN spellings USING (spelling)
JOIN numbered_episodes USING (episode)
UNION ALL
SELECT DISTINCT entity_id, episode_id, name, 'Value', false FROM placed_values;

CREATE OR REPLACE TEMP VIEW triple_entities AS
WITH placed AS (SELECT episode, spelling, entity_id FROM placed_mentions JOIN clusters USING (cluster))
SELECT triple_id, subjects.entity_id AS subject_id, objects.entity_id AS object_id
FROM numbered_triples AS said
JOIN placed AS subjects ON (subjects.episode, subjects.spelling) = (said.episode, subject)
JOIN placed AS objects ON (objects.episode, objects.spelling) = (said.episode, object)
UNION ALL
SELECT triple_id, subject_id, entity_id FROM placed_values;

CREATE OR REPLACE TEMP VIEW identifiers AS
SELECT DISTINCT entity_id, predicate, value
FROM profile_traits JOIN alike_mentions USING (profile) JOIN clusters USING (cluster)
WHERE kind IN ('exclusive', 'identifier');

CREATE OR REPLACE TEMP VIEW doubtful_pairs AS
SELECT one.entity_id, other.entity_id AS other_id, kind, reason
FROM doubts JOIN clusters AS one USING (cluster) JOIN clusters AS other ON other.cluster = other_cluster;

-- The mentions of a part join its first one, and parts join as the cascade's `links` say.
CREATE OR REPLACE TEMP VIEW merges AS
WITH firsts AS (
    SELECT cluster, profile, scope, min(episode) AS episode, arg_min(spelling, (episode, spelling)) AS spelling
    FROM alike_mentions GROUP BY ALL
), shared AS (
    SELECT profile, arg_min(predicate || '=' || value, trait) AS identifier
    FROM profile_traits WHERE kind IN ('exclusive', 'identifier') GROUP BY profile
), joined AS (
    SELECT firsts.cluster, if(alike.spelling = firsts.spelling, last_episode, alike.episode) AS episode,
        alike.spelling, firsts.episode AS other_episode, firsts.spelling AS other_spelling,
        mentions - (alike.spelling = firsts.spelling)::INTEGER AS mentions,
        CASE WHEN own.form <> profiles.form THEN 'host' WHEN identifier IS NOT NULL THEN 'identifier'
            ELSE 'same_name' END AS rule,
        CASE rule WHEN 'host' THEN 'a short form of the episode''s speaker, or of whom it is about'
            WHEN 'identifier' THEN identifier ELSE 'both read as "' || profiles.form || '"' END AS evidence
    FROM alike_mentions AS alike JOIN firsts USING (profile, scope) JOIN profiles USING (profile)
    JOIN spellings AS own ON own.spelling = alike.spelling LEFT JOIN shared USING (profile)
    UNION ALL
    SELECT one.cluster, one.episode, one.spelling, other.episode, other.spelling, 1, rule, evidence
    FROM links JOIN firsts AS one USING (profile, scope)
    JOIN firsts AS other ON (other.profile, other.scope) = (other_profile, other_scope)
)
SELECT entity_id, own.name, own_episode.episode_id, mentions, other.name AS other_name,
    their_episode.episode_id AS other_episode_id, rule, evidence
FROM joined JOIN clusters USING (cluster)
JOIN spellings AS own USING (spelling) JOIN spellings AS other ON other.spelling = other_spelling
JOIN numbered_episodes AS own_episode USING (episode)
JOIN numbered_episodes AS their_episode ON their_episode.episode = other_episode
WHERE mentions > 0;

CREATE OR REPLACE TEMP VIEW identity_decisions AS
SELECT decision_id, kind, operator, decided_at, namespace, list_sort(list(DISTINCT entity_id)) AS entity_ids,
    NULL AS episode_id
FROM standing_decisions JOIN placed_mentions USING (episode, spelling) JOIN clusters USING (cluster)
GROUP BY ALL
UNION ALL
SELECT episode_id, 'settle', operator, decided_at, clusters.namespace, list_sort(list(DISTINCT entity_id)), episode_id
FROM settlements JOIN numbered_episodes USING (episode_id) JOIN placed_mentions USING (episode)
JOIN clusters USING (cluster)
GROUP BY ALL;
