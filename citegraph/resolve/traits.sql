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

-- Patient records that FHIR links are one person's, who then has all their numbers: any one of them stands for the rest.
INSERT INTO stated_traits
WITH RECURSIVE numbered AS (
    SELECT episode, spelling, namespace, predicate, value, predicate || '=' || value AS label
    FROM stated_traits JOIN spellings USING (spelling)
    WHERE kind = 'exclusive' AND EXISTS (FROM numbered_triples WHERE predicate = 'has_linked_record')
), stated AS (
    SELECT numbered.namespace, label AS one,
        if(contains(name, '='), split_part(name, '=', 1), 'fhir_patient_id')
            || '=' || identifier_form(name[instr(name, '=') + 1:]) AS other
    FROM numbered JOIN numbered_triples AS said USING (episode) JOIN spellings ON spellings.spelling = object
    WHERE numbered.predicate = 'fhir_patient_id' AND said.predicate = 'has_linked_record' AND NOT negated
), links AS (
    FROM stated UNION SELECT namespace, other, one FROM stated
), reached AS (
    FROM links
    UNION
    SELECT links.namespace, reached.one, links.other
    FROM reached JOIN links ON (links.namespace, links.one) = (reached.namespace, reached.other)
), people AS (
    SELECT namespace, one AS label, min(other) AS person FROM reached GROUP BY ALL
), records AS (
    SELECT DISTINCT episode, spelling, namespace, person FROM numbered JOIN people USING (namespace, label)
), pooled AS (
    SELECT namespace, person, predicate, value FROM records JOIN numbered USING (episode, spelling, namespace)
    UNION SELECT namespace, person, split_part(label, '=', 1), label[instr(label, '=') + 1:] FROM people
), holders AS (
    FROM records
    UNION
    SELECT episode, spelling, namespace, person
    FROM numbered JOIN pooled USING (namespace, predicate, value)
    ANTI JOIN (FROM numbered WHERE predicate = 'fhir_patient_id') USING (episode, spelling)
)
SELECT episode, spelling, 'exclusive', predicate, value FROM holders JOIN pooled USING (namespace, person)
EXCEPT FROM stated_traits;

-- A guest is a triple's name for a host: the host's own name, or a short form that fits nobody else in the episode.
CREATE OR REPLACE TEMP TABLE guests AS
WITH present AS MATERIALIZED (
    SELECT episode, spelling, name, name_number, family, form, title, is_untyped
    FROM triple_mentions SEMI JOIN hosts USING (episode) JOIN spellings USING (spelling)
    WHERE family = 'person' OR is_untyped
), others AS (
    SELECT episode, form, title FROM present WHERE family = 'person'
    UNION SELECT episode, form, title FROM hosts WHERE family = 'person'
), nearby AS MATERIALIZED (
    SELECT episode, short.spelling, short.form AS short, short.title AS short_title, long.form AS long, long.title
    FROM present AS short JOIN others AS long USING (episode)
    WHERE length(short.form) < length(long.form) AND contains(long.form, string_split(short.form, ' ')[-1])
), fitting AS (
    -- Nothing says that "Mrs Hale" or "Dr Hale" is the Hale whom a note is about, unless the title is theirs too.
    SELECT episode, spelling, any_value(long) AS form
    FROM nearby
    SEMI JOIN (FROM (SELECT DISTINCT short, long FROM nearby) WHERE abbreviates(short, long)) USING (short, long)
    WHERE CASE
        WHEN short_title = title THEN true
        WHEN short_title = '' THEN NOT may_be_her_husbands(title, long)
        WHEN title <> '' OR NOT contains(short, ' ') THEN false
        WHEN short[2] = ' ' THEN short_title IN ('mr', 'ms', 'miss', 'mx')
        ELSE NOT may_be_her_husbands(short_title, short)
    END
    GROUP BY episode, spelling HAVING count(DISTINCT long) = 1
), matched AS (
    SELECT episode, present.spelling, hosts.spelling AS host, hosts.name_number, 0 AS distance
    FROM present JOIN hosts USING (episode)
    WHERE present.name = hosts.name OR (present.form = hosts.form AND (
        present.title = hosts.title OR (
            contains(hosts.form, ' ') AND '' IN (present.title, hosts.title)
            AND NOT may_be_her_husbands(present.title || hosts.title, hosts.form)
        )
    ))
    UNION ALL
    SELECT episode, fitting.spelling, hosts.spelling, name_number, 1 FROM fitting JOIN hosts USING (episode, form)
), contradicted AS (
    SELECT matched.episode, matched.spelling
    FROM matched JOIN stated_traits AS own USING (episode, spelling)
    JOIN stated_traits AS theirs
        ON (theirs.episode, theirs.spelling, theirs.predicate) = (matched.episode, host, own.predicate)
    WHERE distance = 1 AND own.value <> theirs.value
    UNION ALL
    -- "John Hale is the father of John" names two people.
    SELECT episode, matched.spelling
    FROM matched JOIN numbered_triples USING (episode)
    JOIN spellings AS other ON other.spelling = if(subject = matched.spelling, object, subject)
    WHERE distance = 1 AND matched.spelling IN (subject, object) AND other.name_number = matched.name_number
)
SELECT episode, spelling, arg_min(host, (distance, host)) AS host, arg_min(name_number, (distance, host)) AS name_number
FROM matched ANTI JOIN contradicted USING (episode, spelling)
GROUP BY episode, spelling;

-- Every mention, with the name that it stands for. A host that a triple names word for word is that mention.
CREATE OR REPLACE TEMP TABLE named_mentions AS
WITH of_triples AS MATERIALIZED (
    SELECT episode, spelling, coalesce(guests.name_number, spellings.name_number) AS name_number, name
    FROM triple_mentions JOIN spellings USING (spelling) LEFT JOIN guests USING (episode, spelling)
)
SELECT episode, spelling, name_number FROM of_triples
UNION ALL
SELECT DISTINCT episode, spelling, name_number
FROM hosts ANTI JOIN of_triples USING (episode, name, name_number)
WHERE is_about OR cardinality(ids) > 0 OR (episode, spelling) IN (SELECT episode, host FROM guests)
    OR (episode, name_number) IN (SELECT episode, name_number FROM of_triples);

-- The mentions of the records that a decision, a settlement or a verdict rests on, by their keys.
CREATE OR REPLACE TEMP TABLE keyed_mentions AS
WITH records AS (
    SELECT record_id FROM decided_mentions
    UNION SELECT unnest(record_ids) FROM settlements
    UNION SELECT unnest(record_ids) FROM identity_verdicts
)
SELECT episode, spelling, named_mentions.name_number, mention_key(record_id, own_family, name) AS mention_key
FROM named_mentions JOIN (FROM numbered_episodes SEMI JOIN records USING (record_id)) USING (episode)
JOIN spellings USING (spelling);

-- A decision holds while two of its sides have a mention left.
CREATE OR REPLACE TEMP TABLE standing_decisions AS
SELECT * FROM decided_mentions JOIN keyed_mentions USING (mention_key)
QUALIFY min(side) OVER (PARTITION BY decision_id) < max(side) OVER (PARTITION BY decision_id);

CREATE OR REPLACE TEMP TABLE held_traits AS
WITH held AS MATERIALIZED (
    SELECT episode, coalesce(guests.name_number, spellings.name_number) AS name_number, namespace, kind, predicate,
        value
    FROM stated_traits JOIN spellings USING (spelling) LEFT JOIN guests USING (episode, spelling)
), overused AS (
    -- An identifier that goes with this many names is some system's way to say "unknown".
    SELECT namespace, predicate, value FROM held WHERE kind <> 'unchanging'
    GROUP BY ALL HAVING count(DISTINCT name_number) > getvariable('most_names_per_identifier')
)
SELECT episode, name_number, kind, predicate, value FROM held ANTI JOIN overused USING (namespace, predicate, value)
UNION ALL
SELECT episode, name_number, if(kind = 'merge', 'merge', 'split'), decision_id, if(kind = 'merge', '', side::VARCHAR)
FROM standing_decisions;

CREATE OR REPLACE TEMP TABLE traits AS
SELECT *, row_number() OVER (ORDER BY kind, predicate, value)::INTEGER AS trait
FROM (SELECT DISTINCT kind, predicate, value FROM held_traits);
