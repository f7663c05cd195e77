-- One row for each kept image, from all its appearances.

CREATE OR REPLACE TEMP TABLE rebuilt AS
WITH numbered AS (
    SELECT image AS best, row_number() OVER (ORDER BY image) - 1 AS entry FROM kept ANTI JOIN duplicates USING (image)
), seen AS (
    SELECT image AS id,
           list_sort(list_distinct(list(url))) AS urls,
           list_sort(list_distinct(list(page))) AS pages,
           list_sort(list_distinct(list(nullif(host_of(coalesce(page, url)), '')))) AS sites,
           max((length(caption), caption))[2] AS caption,
           min(license) FILTER (NOT markup) AS listed_license, min(license) AS license,
           min(author) AS author, min(date) AS date, min(rank) AS rank
    FROM sightings SEMI JOIN kept USING (image) GROUP BY image
)
-- A page's licence may be about its text, so the picture's own comes before it.
SELECT seen.* EXCLUDE (listed_license) REPLACE (
           coalesce(taken::VARCHAR, date)[:10] AS date, coalesce(seen.author, pictures.author) AS author,
           coalesce(listed_license, pictures.license, seen.license, 'unknown') AS license
       ),
       entry, duplicates.best AS duplicate_of, false AS retired, width, height, format, bytes, colour,
       CASE WHEN width > 1.1 * height THEN 'landscape' WHEN height > 1.1 * width THEN 'portrait' ELSE 'square' END
           AS shape,
       list_where(
           ['blurry', 'dark', 'blank', 'tiny', 'odd-shape'],
           [blurry, dark, blank, least(width, height) < 64, greatest(width, height) > 3 * least(width, height)]
       ) AS flags,
       getvariable('run') AS run
FROM seen JOIN pictures USING (id) LEFT JOIN duplicates ON duplicates.image = id
JOIN numbered ON numbered.best = coalesce(duplicates.best, id);

-- A retired image points at what is left of its family, so that the user's marks pass on.
INSERT INTO rebuilt BY NAME
WITH heirs AS (
    SELECT coalesce(earlier.duplicate_of, id) AS family, min(coalesce(later.duplicate_of, id)) AS heir
    FROM catalogue earlier JOIN rebuilt later USING (id) WHERE NOT earlier.retired GROUP BY family
)
SELECT catalogue.* REPLACE (true AS retired, NULL AS entry, heir AS duplicate_of)
FROM catalogue ANTI JOIN rebuilt USING (id) SEMI JOIN pictures USING (id)
LEFT JOIN heirs ON family = coalesce(duplicate_of, id);

-- The best copy is often a bare full size, whose smaller copy had the caption.
UPDATE rebuilt SET caption = family.caption
FROM (SELECT entry, max((length(caption), caption))[2] AS caption FROM rebuilt WHERE duplicate_of IS NOT NULL GROUP BY entry) family
WHERE rebuilt.entry = family.entry AND rebuilt.caption = '';

DROP INDEX IF EXISTS catalogue_by_id;
DELETE FROM catalogue;
INSERT INTO catalogue BY NAME SELECT * FROM rebuilt ORDER BY id;
CREATE INDEX catalogue_by_id ON catalogue (id);
DROP TABLE rebuilt;
