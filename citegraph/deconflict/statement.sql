-- A statement is rendered from names and a phrase: the config's, else the source's own. No model's prose is stored.
CREATE OR REPLACE TEMP MACRO render_statement(subject, predicate, object, negated, phrase, negated_phrase, own_phrase) AS
    concat_ws(' ', subject, CASE
        WHEN negated THEN coalesce(negated_phrase, own_phrase, 'not: ' || coalesce(phrase, replace(predicate, '_', ' ')))
        ELSE coalesce(phrase, own_phrase, replace(predicate, '_', ' '))
    END, object);
