-- A table, so that they are picked out before any triples are paired.
CREATE OR REPLACE TEMP TABLE blankets AS FROM contested SEMI JOIN blanket_denials USING (triple_id) WHERE NOT is_end;
