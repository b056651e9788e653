-- Patient records that FHIR links are one person's, who then has all their numbers: any one of them stands for the rest.
INSERT INTO stated_traits
WITH RECURSIVE numbered AS (
    SELECT episode, spelling, namespace, predicate, value, predicate || '=' || value AS label
    FROM stated_traits JOIN spellings USING (spelling)
    WHERE kind = 'exclusive'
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
