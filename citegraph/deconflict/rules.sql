-- What one triple does to another of its subject. Each macro takes two rows of `contested`.

-- An agent that the config doesn't rank has a say over its own source alone. `default` is nobody's own.
CREATE OR REPLACE TEMP MACRO may_overrule(rival, a) AS CASE
    WHEN NOT rival.is_unranked_agent THEN rival.authority >= a.authority
    ELSE rival.source = a.source AND (a.is_unranked_agent OR a.source <> getvariable('default_source'))
END;

-- A stated end leaves a renewal alone: a triple said later, with as much authority, that states its own end.
CREATE OR REPLACE TEMP MACRO spares(rival, a) AS
    rival.is_end AND a.said > rival.said AND may_overrule(a, rival) AND a.stated_end < never();

CREATE OR REPLACE TEMP MACRO negates(rival, a) AS
    rival.object_id = a.object_id AND rival.negated = NOT a.negated
    AND NOT (rival.is_end AND a.is_end) AND NOT spares(rival, a);

CREATE OR REPLACE TEMP MACRO is_positive(a) AS NOT a.negated AND NOT a.is_end;

CREATE OR REPLACE TEMP MACRO gives_another_value(rival, a) AS
    a.has_one_value AND is_positive(a) AND is_positive(rival) AND rival.object_id <> a.object_id;

-- `relation` is from `rivals.py`, and null for plain rivals. A source that gives each of two alike names a start of its
-- own means two things: a club, and then its reserve team.
CREATE OR REPLACE TEMP MACRO can_replace(rival, a, relation) AS rival.replaces AND CASE relation
    WHEN 'alike' THEN rival.source = a.source AND rival.states_start AND a.states_start
    WHEN 'district' THEN rival.states_change OR rival.states_start
    ELSE relation IS NULL
END;

-- The rule by which two triples of one contest conflict. Null if they don't.
CREATE OR REPLACE TEMP MACRO conflict_rule(rival, a, relation) AS CASE
    WHEN rival.predicate <> a.predicate THEN 'opposes'
    WHEN negates(rival, a) THEN if(rival.is_end, 'stated_end', 'negation')
    WHEN gives_another_value(rival, a) AND relation IS DISTINCT FROM 'compatible'
        THEN if(can_replace(rival, a, relation), 'single_valued', 'unclear')
END;

CREATE OR REPLACE TEMP MACRO words(name) AS regexp_extract_all(name_key(name), '[\pL\pM\pN]+');

-- A review closes what conflicts with it, but not what is said afterwards: a new reaction must still warn.
-- Where an episode has no date, its arrival says which came first.
CREATE OR REPLACE TEMP MACRO settles(rival, a) AS
    rival.source = getvariable('review') AND NOT rival.is_end AND a.start < rival.stated_end
    AND coalesce(a.occurred < rival.said, a.ingested <= rival.ingested);

CREATE OR REPLACE TEMP MACRO supersedes(rival, a) AS
    a.is_dated AND rival.start > a.start AND rival.said >= a.said AND may_overrule(rival, a)
    AND NOT rival.has_only_an_end
    AND (NOT a.is_protected OR (rival.source = a.source AND a.source <> getvariable('default_source')));

-- When a rival closes a triple that it conflicts with. Null if it never does. Only a review decides a doubt.
CREATE OR REPLACE TEMP MACRO closing_time(rival, a, rule) AS
    CASE WHEN settles(rival, a) OR (rule <> 'unclear' AND supersedes(rival, a)) THEN greatest(rival.start, a.start) END;
