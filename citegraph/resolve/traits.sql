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
