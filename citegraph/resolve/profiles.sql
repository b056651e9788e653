-- A profile is the mentions that nothing tells apart: one normal form, and the same traits.
-- A placeholder is no name, so without an identifier it is a profile of its own in each episode.
CREATE OR REPLACE TEMP TABLE described_mentions AS
WITH described AS (
    SELECT episode, name_number, list_sort(list_distinct(list(trait))) AS traits,
        bool_or(kind = 'exclusive') AS is_identified
    FROM held_traits JOIN traits USING (kind, predicate, value)
    GROUP BY episode, name_number
)
SELECT episode, name_number, traits,
    CASE WHEN name_number IN (SELECT name_number FROM spellings WHERE is_nameless OR is_stand_in) AND NOT is_identified
        THEN episode ELSE 0 END AS alone_in
FROM described;

CREATE OR REPLACE TEMP TABLE profiled_mentions AS
WITH grouped AS (
    SELECT episode, name_number,
        min(episode) OVER (PARTITION BY name_number, traits, alone_in) AS first_episode
    FROM described_mentions
), nameless AS (
    SELECT DISTINCT name_number, is_nameless FROM spellings WHERE is_nameless
)
-- A profile's number is made of its name and its first episode. That of a name's bare uses has no episode.
SELECT episode, spelling, coalesce(scope, episode) AS scope,
    (coalesce(first_episode, if(is_nameless, episode, 0))::BIGINT << 32) + name_number AS profile
FROM named_mentions LEFT JOIN grouped USING (episode, name_number) LEFT JOIN nameless USING (name_number)
LEFT JOIN scopes USING (episode);

-- A settlement's names go wherever those of the settled triples go. If all of those have been revised to name someone
-- else, or to carry another identifier, they stand alone.
CREATE OR REPLACE TEMP TABLE followers AS
WITH following AS (
    SELECT episode, episode_ids, identifier_keys, unnest([subject, object]) AS spelling,
        unnest([subject_keys, object_keys]) AS mention_keys
    FROM settling_episodes JOIN numbered_triples USING (episode)
), anchors AS (
    SELECT episode AS anchor, episode_id, mention_key, profile, scope,
        list(opaque_id(predicate || '=' || value)) FILTER (kind = 'exclusive') AS own_identifiers
    FROM keyed_mentions JOIN profiled_mentions USING (episode, spelling) JOIN numbered_episodes USING (episode)
    LEFT JOIN held_traits USING (episode, name_number)
    WHERE mention_key IN (SELECT unnest(mention_keys) FROM following) AND episode NOT IN (SELECT episode FROM following)
    GROUP BY ALL
)
SELECT episode, spelling, coalesce(profile, (episode::BIGINT << 32) + name_number) AS profile,
    coalesce(scope, episode) AS scope, profile IS NULL AS is_alone
FROM (SELECT *, unnest(mention_keys) AS wanted FROM following) JOIN spellings USING (spelling)
LEFT JOIN anchors ON mention_key = wanted
    AND (len(identifier_keys) = 0 OR list_has_all(identifier_keys, coalesce(own_identifiers, [])))
QUALIFY row_number() OVER (
    PARTITION BY episode, spelling ORDER BY list_contains(episode_ids, episode_id) DESC NULLS LAST, anchor
) = 1;

UPDATE profiled_mentions SET profile = followers.profile, scope = followers.scope
FROM followers
WHERE profiled_mentions.episode = followers.episode AND profiled_mentions.spelling = followers.spelling;

-- An untyped name in capitals may be the acronym of a proper name. Typed values, such as drugs, have no short forms.
CREATE OR REPLACE TEMP TABLE proper_things AS
SELECT name_number FROM spellings WHERE family = 'thing'
GROUP BY name_number
HAVING bool_and(is_untyped AND if(contains(form, ' '), name <> lower(name), name = upper(name) AND length(form) > 2));

CREATE OR REPLACE TEMP TABLE profiles AS
SELECT profile, namespace, family, form, title, is_nameless, is_stand_in, coalesce(traits, []) AS traits,
    spelling IN (FROM proper_things) AS is_proper_thing
FROM (SELECT DISTINCT profile FROM profiled_mentions)
JOIN spellings ON spelling = profile & 4294967295
LEFT JOIN described_mentions ON (episode, described_mentions.name_number) = ((profile >> 32)::INTEGER, spelling);

CREATE OR REPLACE TEMP TABLE profile_traits AS
SELECT profile, namespace, traits.*
FROM (SELECT profile, namespace, unnest(traits) AS trait FROM profiles) JOIN traits USING (trait);

-- One name under two types may be one thing: an extractor can invent a type, or take a person for something else.
-- A town and a company of one name are too common to list.
CREATE OR REPLACE TEMP TABLE twice_typed AS
WITH typed AS (
    FROM spellings WHERE family NOT IN ('identifier', 'date') AND NOT is_nameless
), keyed AS MATERIALIZED (
    SELECT DISTINCT namespace, family, name_number, is_odd, key
    FROM (
        SELECT *, NOT is_declared AND NOT is_untyped AS is_odd,
            unnest([form, folded, if(is_odd, regexp_replace(unpunctuated(folded), title_pattern(), ''), form)]) AS key
        FROM typed
    )
)
SELECT DISTINCT one.name_number, other.name_number AS other_number
FROM (FROM keyed WHERE is_odd OR (family = 'person' AND contains(key, ' '))) AS one
JOIN keyed AS other USING (namespace, key)
WHERE one.family <> other.family;

-- Two profiles can join only if they share a block: a trait, a name, or for people, organizations and places the
-- first word, last word or first two initials of one. A block is closed if an exclusive identifier tells all of it
-- apart. The profiles of the open blocks go to Python, and each of the others is an entity as it is.
CREATE OR REPLACE TEMP TABLE open_profiles AS
WITH worded AS (
    SELECT *, string_split(regexp_replace(form, ' (jr|sr|ii|iii|iv)$', ''), ' ') AS words
    FROM profiles
    WHERE NOT is_nameless AND profile NOT IN (SELECT profile FROM followers WHERE is_alone)
), blocks AS (
    SELECT profile, hash(namespace, family, unnest(CASE
        WHEN family = 'person' THEN list_distinct([words[1], words[-1]])
        WHEN family IN ('organization', 'location') THEN list_distinct([
            rtrim(words[1], ','), words[-1], if(len(words) = 1, left(replace(form, '.', ''), 2), NULL),
            words[1][1] || words[2][1],
            array_to_string([word[1] FOR word IN words IF NOT list_contains(getvariable('minor_words'), word)][:2], '')
        ])
        WHEN is_proper_thing AND len(words) > 2 THEN list_distinct([
            form, array_to_string([word[1] FOR word IN words], ''),
            array_to_string([word[1] FOR word IN words IF NOT list_contains(getvariable('minor_words'), word)], '')
        ])
        ELSE [form]
    END)) AS block
    FROM worded
    UNION ALL
    SELECT profile, hash(namespace, kind, predicate, if(kind = 'split', '', value)) FROM profile_traits
), identified AS (
    SELECT profile, arg_min(predicate, trait) AS predicate, min(trait) AS trait
    FROM profile_traits WHERE kind = 'exclusive'
    GROUP BY profile HAVING count(*) = count(DISTINCT predicate)
), open_blocks AS (
    SELECT block FROM blocks LEFT JOIN identified USING (profile)
    GROUP BY block
    HAVING count(*) > 1 AND (count(DISTINCT trait) < count(*) OR min(predicate) <> max(predicate))
)
SELECT profile FROM blocks SEMI JOIN open_blocks USING (block)
UNION
SELECT profile FROM worded
WHERE (is_stand_in AND len(traits) = 0)
    OR profile & 4294967295 IN (SELECT unnest([name_number, other_number]) FROM twice_typed);

CREATE OR REPLACE TEMP VIEW profiles_to_resolve AS
WITH seen AS (
    SELECT profile, min(episode) AS first_episode, list(DISTINCT scope) AS scopes
    FROM profiled_mentions SEMI JOIN open_profiles USING (profile)
    GROUP BY profile
), told AS (
    SELECT profile, list((kind, predicate, value)) AS traits
    FROM profile_traits SEMI JOIN open_profiles USING (profile)
    GROUP BY profile
), compared AS (
    SELECT profile FROM profile_traits SEMI JOIN open_profiles USING (profile)
    WHERE namespace IN (SELECT namespace FROM profile_traits WHERE kind = 'unchanging')
), said AS (
    SELECT profile, list(DISTINCT (predicate, form)) AS attributes
    FROM (FROM profiled_mentions SEMI JOIN compared USING (profile)) AS subjects
    JOIN numbered_triples ON (numbered_triples.episode, subject) = (subjects.episode, subjects.spelling)
    JOIN spellings ON spellings.spelling = object
    WHERE NOT negated AND predicate NOT IN (SELECT predicate FROM telling_predicates) AND NOT is_placeholder(form)
    GROUP BY profile
)
SELECT profile, namespace, family, if(is_nameless, '', form) AS form, title, scopes,
    coalesce(told.traits, []) AS traits,
    coalesce(attributes, []) AS attributes, is_stand_in, family <> 'thing' OR is_proper_thing AS has_short_forms
FROM profiles JOIN seen USING (profile) LEFT JOIN told USING (profile) LEFT JOIN said USING (profile)
ORDER BY first_episode, profile;

-- Each verdict, by the profile and scope of the two mentions that stood for its entities.
CREATE OR REPLACE TEMP VIEW verdicts_to_apply AS
WITH placed AS (SELECT mention_key, profile, scope FROM keyed_mentions JOIN profiled_mentions USING (episode, spelling))
SELECT DISTINCT one.profile, one.scope, other.profile AS other_profile, other.scope AS other_scope, verdict, model
FROM identity_verdicts
JOIN placed AS one ON one.mention_key = mention_keys[1]
JOIN placed AS other ON other.mention_key = mention_keys[2]
-- A verdict lapses when an episode that it saw is revised.
WHERE NOT list_has_any(episode_ids, (SELECT coalesce(list(episode_id), []) FROM superseded))
ORDER BY ALL;
