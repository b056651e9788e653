-- What one triple does to another of its subject. Each macro takes two rows of `contested`.

-- A stated end leaves a renewal alone: a triple said later, with as much authority, that states its own end.
CREATE OR REPLACE TEMP MACRO spares(rival, a) AS
    rival.is_end AND a.said > rival.said AND a.authority >= rival.authority AND a.stated_end < never();

CREATE OR REPLACE TEMP MACRO negates(rival, a) AS
    rival.object_id = a.object_id AND rival.negated = NOT a.negated
    AND NOT (rival.is_end AND a.is_end) AND NOT spares(rival, a);

CREATE OR REPLACE TEMP MACRO is_positive(a) AS NOT a.negated AND NOT a.is_end;

CREATE OR REPLACE TEMP MACRO gives_another_value(rival, a) AS
    a.single_valued AND is_positive(a) AND is_positive(rival) AND rival.object_id <> a.object_id;

CREATE OR REPLACE TEMP MACRO words(name) AS regexp_extract_all(lower(strip_accents(name)), '[\pL\pN]+');

-- "Adidas" is broader than "Adidas shoes".
CREATE OR REPLACE TEMP MACRO later_and_broader(a, b) AS
    b.is_dated AND a.start > b.start
    AND len(a.object_words) BETWEEN 1 AND len(b.object_words) - 1 AND list_has_all(b.object_words, a.object_words);

-- A review closes what conflicts with it, but not what is said afterwards: a new reaction must still warn.
-- Where an episode has no date, its arrival says which came first.
CREATE OR REPLACE TEMP MACRO settles(rival, a) AS
    rival.source = getvariable('review') AND NOT rival.is_end AND a.start < rival.stated_end
    AND coalesce(a.occurred < rival.said, a.ingested <= rival.ingested);

CREATE OR REPLACE TEMP MACRO supersedes(rival, a) AS
    a.is_dated AND rival.start > a.start AND rival.said >= a.said AND rival.authority >= a.authority
    AND NOT rival.has_only_an_end
    AND (NOT a.is_protected OR (rival.source = a.source AND a.source <> getvariable('default_source')));

-- When a rival closes a triple that it conflicts with. Null if it never does.
CREATE OR REPLACE TEMP MACRO closing_time(rival, a) AS
    CASE WHEN settles(rival, a) OR supersedes(rival, a) THEN greatest(rival.start, a.start) END;
