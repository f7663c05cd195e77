-- One row for each image of `lot`, from all its appearances.

INSERT INTO catalogue BY NAME
WITH seen AS (
    SELECT image AS id,
           list_sort(list_distinct(list(url))) AS urls,
           list_sort(list_distinct(list(page))) AS pages,
           list_sort(list_distinct(list(nullif(host_of(coalesce(page, url)), '')))) AS sites,
           max((length(caption), caption))[2] AS caption,
           min(license) FILTER (NOT markup) AS listed_license, min(license) AS license,
           min(author) AS author, min(date) AS date, min(rank) AS rank
    FROM sightings SEMI JOIN lot USING (image) WHERE document >= getvariable('first_document') GROUP BY image
), described AS (
    -- A page's licence may be about its text, so the picture's own comes before it.
    SELECT seen.* EXCLUDE (listed_license) REPLACE (
               coalesce(taken::VARCHAR, date)[:10] AS date, coalesce(seen.author, pictures.author) AS author,
               coalesce(listed_license, pictures.license, seen.license) AS license
           ),
           entry, nullif(best, id) AS duplicate_of, false AS retired, width, height, format, bytes, colour,
           CASE WHEN width > 1.1 * height THEN 'landscape' WHEN height > 1.1 * width THEN 'portrait' ELSE 'square' END
               AS shape,
           list_where(
               ['blurry', 'dark', 'blank', 'tiny', 'odd-shape'],
               [blurry, dark, blank, least(width, height) < 64, greatest(width, height) > 3 * least(width, height)]
           ) AS flags,
           getvariable('run') AS run
    FROM seen JOIN lot ON image = id JOIN pictures USING (id)
), credited AS (
    SELECT entry, max((length(caption), caption))[2] AS caption,
           first(license ORDER BY license IS NULL, duplicate_of IS NOT NULL, width * height::BIGINT DESC, id) AS license,
           first(author ORDER BY author IS NULL, license IS NULL, duplicate_of IS NOT NULL, width * height::BIGINT DESC, id) AS author
    FROM described WHERE entry IN (SELECT entry FROM lot WHERE best != image) GROUP BY entry
)
-- The best copy is often a bare full size, whose smaller copy had the caption and the credits.
SELECT described.* REPLACE (
    coalesce(nullif(described.caption, ''), credited.caption, '') AS caption,
    coalesce(described.license, credited.license, 'unknown') AS license,
    coalesce(described.author, credited.author) AS author
)
FROM described LEFT JOIN credited USING (entry) ORDER BY entry, id;
