-- At the removal itself not even the addresses stay. The pages are read again by the next run, which lists them.

DELETE FROM sources WHERE list_contains(getvariable('sources'), source);
DELETE FROM documents WHERE source NOT IN (SELECT source FROM sources)
    OR place_of(page) IS NOT NULL OR place_of(key) IS NOT NULL
    OR serial IN (SELECT document FROM refused) AND NOT markup AND serial NOT IN (SELECT document FROM appearances);
UPDATE documents SET version = NULL WHERE serial IN (SELECT document FROM refused);
DELETE FROM refusals WHERE document IN (SELECT document FROM refused) OR document NOT IN (SELECT serial FROM documents);

DELETE FROM appearances WHERE document NOT IN (SELECT serial FROM documents);
DELETE FROM downloads WHERE source NOT IN (SELECT source FROM sources);
DELETE FROM skips WHERE source NOT IN (SELECT source FROM sources);
DELETE FROM holdings WHERE source NOT IN (SELECT source FROM sources);
DELETE FROM unchanged
WHERE (source, key) NOT IN (SELECT (source, key) FROM documents UNION ALL SELECT (source, url) FROM downloads);
