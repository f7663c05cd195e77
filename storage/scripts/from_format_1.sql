-- What is not copied from format 1 as it is.

INSERT INTO paragraphs SELECT id, text, array_to_string(words, ' ') FROM old.paragraphs;

INSERT INTO removals
SELECT target, regexp_full_match(target, '[0-9a-f]{16}'), target, (SELECT max(run) FROM runs) FROM old.removals;

UPDATE sources SET notes = [] WHERE notes IS NULL;

-- Only retired images cannot be listed again from their records.
DELETE FROM catalogue WHERE NOT retired;

-- The next run reads every page and file again, fetches what could not be decoded, and describes and compares anew.
UPDATE documents SET version = NULL;
UPDATE downloads SET version = NULL WHERE image IN (SELECT id FROM undecodable);
INSERT INTO stages VALUES ('features', 'format 1', '{}', NULL), ('duplicates', 'format 1', '{}', NULL);
