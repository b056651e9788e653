CREATE OR REPLACE TEMP VIEW search_postings AS
SELECT term, namespace, field, list_sort(flatten(list(numbers))) AS numbers
FROM word_postings JOIN (SELECT word, unnest(terms) AS term FROM vocabulary) USING (word)
GROUP BY ALL;
