-- Takes the entries that changed or left out of the index, and lists in `pending` the images of those to put back.

CREATE OR REPLACE TEMP TABLE changed AS
WITH present AS (
    SELECT entry, hash(sum(evidence), sum(words)) AS evidence FROM numbers
    LEFT JOIN (
        SELECT image AS best, sum(hash(field, paragraphs)) AS words FROM picture_words WHERE text != '' GROUP BY image
    ) USING (best) WHERE entry IS NOT NULL GROUP BY entry
)
SELECT entry, present.evidence FROM present FULL JOIN indexed_entries USING (entry)
WHERE present.evidence IS NULL OR present.evidence IS DISTINCT FROM indexed_entries.evidence;

CREATE OR REPLACE TEMP TABLE pending AS FROM numbers SEMI JOIN changed USING (entry);
CREATE OR REPLACE TEMP TABLE loosened AS SELECT DISTINCT block FROM entry_blocks SEMI JOIN changed USING (entry);

DELETE FROM entry_blocks WHERE entry IN (SELECT entry FROM changed);
DELETE FROM passages WHERE entry IN (SELECT entry FROM changed);
DELETE FROM entries WHERE entry IN (SELECT entry FROM changed);
DELETE FROM term_vectors WHERE entry IN (SELECT entry FROM changed);
DELETE FROM indexed_entries WHERE entry IN (SELECT entry FROM changed);
INSERT INTO indexed_entries FROM changed WHERE evidence IS NOT NULL ORDER BY entry;
DROP TABLE changed;
