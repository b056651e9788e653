-- A trait is something that tells a mention from its namesakes. Its kind says how:
--   exclusive   an identifier of which an entity has one
--   identifier  one of which it may have several
--   unchanging  a value such as a birth date
--   split       a side of a split
--   merge       a merge that it is part of
CREATE OR REPLACE TEMP TABLE telling_predicates AS
SELECT predicate,
    CASE WHEN NOT identifies THEN 'unchanging' WHEN single_valued THEN 'exclusive' ELSE 'identifier' END AS kind
FROM predicates
WHERE identifies OR unchanging;

CREATE OR REPLACE TEMP TABLE settling_episodes AS
SELECT episode, settlements.* FROM settlements JOIN numbered_episodes USING (episode_id);

CREATE OR REPLACE TEMP TABLE stated_traits AS
WITH stated AS (
    SELECT episode, subject AS spelling, kind, predicate, name AS written
    FROM numbered_triples JOIN telling_predicates USING (predicate) JOIN spellings ON spelling = object
    WHERE NOT negated AND episode NOT IN (SELECT episode FROM settling_episodes)
    UNION ALL
    -- A key that the config doesn't declare is exclusive. One that it declares as no identifier still is one here.
    SELECT episode, spelling, coalesce(kind, if(predicates.predicate IS NULL, 'exclusive', 'identifier')), key, value
    FROM (SELECT episode, spelling, unnest(map_entries(ids), recursive := true) FROM hosts)
    LEFT JOIN predicates ON predicates.predicate = key
    LEFT JOIN telling_predicates ON telling_predicates.predicate = key
), normal AS (
    SELECT *, CASE WHEN kind = 'unchanging' THEN date_form(written, name_key(written))
        ELSE identifier_form(written) END AS value
    FROM (SELECT DISTINCT kind, written FROM stated)
    WHERE NOT is_placeholder(value)
)
SELECT episode, spelling, kind, predicate, value FROM stated JOIN normal USING (kind, written);
