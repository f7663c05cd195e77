-- A positional index, sorted by term. `staged` gives each word's stem.

CREATE OR REPLACE TEMP TABLE vocabulary AS
SELECT *, (dense_rank() OVER (ORDER BY stem) - 1)::INTEGER AS term FROM staged WHERE word != getvariable('word_break');

DELETE FROM postings;
INSERT INTO postings
SELECT term, paragraph, position
FROM (
    SELECT paragraph, unnest(words) AS word, generate_subscripts(words, 1) AS position
    FROM (
        SELECT paragraph, list_filter(words, lambda word: word != getvariable('word_break')) AS words
        FROM paragraphs JOIN indexed_paragraphs USING (id)
    )
) JOIN vocabulary USING (word) ORDER BY ALL;

DELETE FROM terms;
INSERT INTO terms
SELECT term, stem, arg_min(word, place), arg_min(topical, place), occurrences
FROM vocabulary JOIN (SELECT term, count(*) AS occurrences FROM postings GROUP BY term) USING (term)
GROUP BY term, stem, occurrences ORDER BY term;

DROP TABLE vocabulary;
