-- Adds `tokens` to the positional index. `staged` gives each word's stem, commonest word first.

CREATE OR REPLACE TEMP TABLE stems AS
SELECT stem, spelling, topical, coalesce(
    term, (SELECT coalesce(max(term), -1) FROM terms) + row_number() OVER (PARTITION BY term IS NULL ORDER BY stem)
)::INTEGER AS term
FROM (SELECT stem, arg_min(word, place) AS spelling, arg_min(topical, place) AS topical FROM staged GROUP BY stem)
LEFT JOIN (SELECT stem, term FROM terms) USING (stem);

CREATE OR REPLACE TEMP TABLE tokens AS
SELECT term, paragraph, position FROM tokens JOIN staged USING (word) JOIN stems USING (stem);
INSERT INTO postings FROM tokens ORDER BY ALL;

CREATE OR REPLACE TEMP TABLE stems AS
FROM stems JOIN (SELECT term, count(*) AS occurrences, count(DISTINCT paragraph) AS holders FROM tokens GROUP BY term) USING (term);

-- A term is respelt by a lot that has it more often than all before.
UPDATE terms SET spelling = stems.spelling, topical = stems.topical FROM stems
WHERE terms.term = stems.term AND stems.occurrences > terms.occurrences AND stems.spelling != terms.spelling;
UPDATE terms SET occurrences = terms.occurrences + stems.occurrences, holders = terms.holders + stems.holders
FROM stems WHERE terms.term = stems.term;
INSERT INTO terms BY NAME FROM stems ANTI JOIN terms USING (term) ORDER BY term;

DROP TABLE stems; DROP TABLE tokens;
