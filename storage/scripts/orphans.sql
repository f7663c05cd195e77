-- Drops the blocks, paragraphs and terms that no entry has any more, of those that `unindex` loosened.

DELETE FROM loosened WHERE block IN (SELECT block FROM entry_blocks);
CREATE OR REPLACE TEMP TABLE orphans AS SELECT DISTINCT paragraph FROM block_paragraphs SEMI JOIN loosened USING (block);
DELETE FROM indexed_blocks WHERE block IN (FROM loosened);
DELETE FROM block_paragraphs WHERE block IN (FROM loosened);

DELETE FROM orphans WHERE paragraph IN (SELECT paragraph FROM block_paragraphs);
DELETE FROM indexed_paragraphs WHERE paragraph IN (FROM orphans);

UPDATE terms SET occurrences = terms.occurrences - lost.occurrences, holders = terms.holders - lost.holders
FROM (
    SELECT term, count(*) AS occurrences, count(DISTINCT paragraph) AS holders
    FROM postings SEMI JOIN orphans USING (paragraph) GROUP BY term
) lost WHERE terms.term = lost.term;
DELETE FROM terms WHERE holders = 0;
DELETE FROM postings WHERE paragraph IN (FROM orphans);

DROP TABLE loosened; DROP TABLE orphans;
