-- Numbers the new images, retires those that have left, and lists in `pending` every member of a changed family.

CREATE OR REPLACE TEMP TABLE present AS
SELECT image, coalesce(best, image) AS best, hash(evidence, best) AS evidence, first_document
FROM (
    SELECT image, sum(hash(document, url, date)) AS evidence, min(document) AS first_document FROM sightings GROUP BY image
) SEMI JOIN kept USING (image) LEFT JOIN duplicates USING (image);

CREATE OR REPLACE TEMP TABLE changed AS
SELECT image, number, numbers.best AS was, present.best
FROM present FULL JOIN numbers USING (image) WHERE present.evidence IS DISTINCT FROM numbers.evidence;

CREATE OR REPLACE TEMP TABLE families AS SELECT best FROM changed WHERE best IS NOT NULL UNION SELECT was FROM changed;

-- In order of id, so that the order in which pictures were fetched changes nothing.
CREATE OR REPLACE TEMP TABLE pending AS
WITH members AS (
    SELECT present.*, coalesce(
        number,
        (SELECT coalesce(max(number), -1) FROM numbers) + row_number() OVER (PARTITION BY number IS NULL ORDER BY image != present.best, image)
    )::INTEGER AS number
    FROM (FROM present SEMI JOIN families USING (best)) present LEFT JOIN numbers USING (image)
)
SELECT members.*, heads.number AS entry FROM members JOIN members heads ON heads.image = members.best;

DELETE FROM numbers WHERE image IN (SELECT image FROM pending);
INSERT INTO numbers BY NAME FROM pending ORDER BY number;
UPDATE numbers SET best = NULL, entry = NULL, evidence = NULL WHERE image IN (SELECT image FROM changed WHERE best IS NULL);

-- A retired image points at what is left of its family, so that the user's marks pass on.
UPDATE catalogue SET retired = true, entry = NULL, duplicate_of = heirs.heir
FROM (
    WITH leaving AS (
        SELECT id, coalesce(duplicate_of, id) AS family FROM catalogue
        WHERE id IN (SELECT image FROM changed WHERE best IS NULL) OR retired AND duplicate_of IN (FROM families)
    ), staying AS (
        SELECT coalesce(duplicate_of, id) AS family, min(best) AS heir
        FROM catalogue JOIN pending ON image = id WHERE NOT retired GROUP BY family
    ), edited AS (  -- a file that was saved again, with a new caption say, has other bytes at the same address
        SELECT family, min(best) AS heir
        FROM (SELECT id, family, unnest(urls) AS url FROM leaving JOIN catalogue USING (id) WHERE NOT retired) old
        JOIN (FROM sightings WHERE document >= (SELECT min(first_document) FROM pending)) USING (url)
        JOIN pending USING (image) JOIN pictures earlier ON earlier.id = old.id JOIN pictures later ON later.id = image
        WHERE bit_count(xor(earlier.fingerprint, later.fingerprint)) <= 10 GROUP BY family
    )
    SELECT id, coalesce(staying.heir, edited.heir) AS heir
    FROM leaving LEFT JOIN staying USING (family) LEFT JOIN edited USING (family)
) heirs WHERE catalogue.id = heirs.id;

DELETE FROM catalogue WHERE id IN (SELECT image FROM pending) OR id IN (FROM deletions EXCEPT SELECT id FROM pictures);
DELETE FROM numbers WHERE image IN (FROM deletions EXCEPT SELECT id FROM pictures);

DROP TABLE present; DROP TABLE changed; DROP TABLE families;
