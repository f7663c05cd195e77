-- Deletes what `refused` found, with its text. Each document stays, so that a refresh need not read it again.

INSERT INTO refusals SELECT DISTINCT document, url, target FROM refused;

CREATE OR REPLACE TEMP TABLE captions AS
WITH labels AS (
    SELECT document, rowid IN (SELECT appearance FROM refused) AS is_refused, label
    FROM appearances WHERE document IN (SELECT document FROM refused)
), own AS (
    SELECT document, bool_and(is_refused) AS emptied, flatten(list(label) FILTER (is_refused)) AS going,
           coalesce(flatten(list(label) FILTER (NOT is_refused)), []) AS staying
    FROM labels GROUP BY document
)
SELECT document, emptied, less(going, staying) AS ids FROM own;

DELETE FROM appearances WHERE rowid IN (SELECT appearance FROM refused);
UPDATE appearances SET heading = less(heading, ids), near = less(near, ids), middle = less(middle, ids), far = less(far, ids)
FROM captions WHERE captions.document = appearances.document;
UPDATE documents SET title = if(emptied, [], less(title, ids)), body = if(emptied, [], less(body, ids))
FROM captions WHERE document = serial;
UPDATE indexed_entries SET evidence = NULL
WHERE entry IN (SELECT entry FROM sightings SEMI JOIN captions USING (document) JOIN numbers USING (image));

DELETE FROM downloads WHERE image IN (FROM doomed) OR place_of(url) IS NOT NULL OR url IN (SELECT target FROM banned);
DELETE FROM skips WHERE url IN (SELECT url FROM refused) OR place_of(url) IS NOT NULL;

INSERT INTO deletions FROM doomed;
DELETE FROM pictures WHERE id IN (FROM doomed);
DROP TABLE captions;
