CREATE OR REPLACE MACRO name_key(name) AS regexp_replace(trim(lower(strip_accents(name))), '\s+', ' ', 'g');
COMMENT ON MACRO name_key IS 'A name without case, accents or extra spaces, as in names.key.';
