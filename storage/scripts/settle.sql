-- Keep only the latest of what the batches appended about each key.

INSERT INTO holdings
(SELECT source, image FROM sightings UNION SELECT source, image FROM downloads) EXCEPT FROM holdings;

-- A deletion that is still listed must not catch an image that a source has brought since.
DELETE FROM deletions WHERE image IN (SELECT image FROM holdings JOIN pictures ON id = image);

CREATE OR REPLACE TEMP TABLE latest AS
SELECT source, key, max(run) AS run
FROM (
    SELECT source, key, run FROM documents
    UNION ALL SELECT source, url, run FROM downloads
    UNION ALL SELECT source, key, run FROM unchanged
)
SEMI JOIN (SELECT source, url AS key FROM skips) USING (source, key)
GROUP BY ALL;

DELETE FROM documents WHERE serial NOT IN (SELECT max(serial) FROM documents GROUP BY source, key);
DELETE FROM documents d USING skips s
WHERE s.gone AND s.source = d.source AND s.url = d.key AND s.serial > d.serial;
DELETE FROM appearances WHERE document NOT IN (SELECT serial FROM documents);

DELETE FROM downloads WHERE serial NOT IN (SELECT max(serial) FROM downloads GROUP BY source, url);
DELETE FROM downloads d USING skips s
WHERE s.gone AND s.source = d.source AND s.url = d.url AND s.serial > d.serial;

DELETE FROM unchanged WHERE serial NOT IN (SELECT max(serial) FROM unchanged GROUP BY source, key);

DELETE FROM skips WHERE serial NOT IN (SELECT max(serial) FROM skips GROUP BY source, url);
DELETE FROM skips s USING latest l WHERE l.source = s.source AND l.key = s.url AND l.run > s.run;

DROP TABLE latest;
