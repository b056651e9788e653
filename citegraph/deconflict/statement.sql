-- A statement is rendered from names and the predicate's phrases, so no model's prose is ever stored.
CREATE OR REPLACE TEMP MACRO render_statement(subject, predicate, object, negated, phrase, negated_phrase) AS
    concat_ws(' ', subject, CASE
        WHEN negated THEN coalesce(negated_phrase, 'not: ' || coalesce(phrase, replace(predicate, '_', ' ')))
        ELSE coalesce(phrase, replace(predicate, '_', ' '))
    END, object);
