-- Sets logos, buttons and spacers aside. Only pictures found in markup are suspects: whoever lists a picture
-- in a folder or table wants it, unless its host gave a notice in its place. An image is kept if any source has it
-- as content.

CREATE OR REPLACE TEMP TABLE verdicts AS
WITH site_sizes AS (
    SELECT source, host_of(page) AS site, count(DISTINCT page) AS site_pages FROM documents WHERE markup GROUP BY ALL
), repeated AS (
    SELECT image FROM sightings GROUP BY image HAVING count(*) > 1
), uses AS (
    SELECT image, source, host_of(page) AS site, markup, avg(decoration::INTEGER) AS decoration,
           count(DISTINCT page) AS pages, count(DISTINCT nullif(caption, '')) AS captions,
           count(DISTINCT split_part(url, '?', 1)) FILTER (starts_with(url, 'http')) AS addresses,
           count(DISTINCT url) FILTER (location IS NOT NULL) AS redirects, count(DISTINCT location) AS locations
    FROM sightings SEMI JOIN repeated USING (image) GROUP BY ALL
    -- Most pictures are seen once, and counting is slow. Their counts are NULL, which meets no rule.
    UNION ALL BY NAME
    SELECT image, source, markup, decoration::INTEGER AS decoration FROM sightings ANTI JOIN repeated USING (image)
)
SELECT image, CASE
    WHEN least(width, height) < min_size THEN 'too small: under the minimum size'
    -- A notice is a few words or a symbol on a plain ground, and stands for pictures that have nothing in common.
    WHEN captions != 1 AND (
        locations = 1 AND (redirects >= 8 OR redirects >= 3 AND (border >= 0.5 OR blank))
        OR addresses > 0 AND (border >= 0.5 OR blank) AND greatest(addresses, captions * markup::INTEGER) >= if(monochrome, 5, 10)
    ) THEN 'stop image: a notice in the place of many pictures'
    WHEN NOT markup THEN NULL
    WHEN greatest(width, height) <= 24 OR least(width, height) <= 8 THEN 'stop image: a spacer or tiny icon'
    WHEN blank OR blurry AND greatest(width, height) <= 64 THEN 'stop image: a blank or blurred placeholder'
    WHEN decoration > 0.5 THEN 'stop image: marked as a logo or navigation'
    WHEN pages >= 3 AND greatest(width, height) <= 64 THEN 'stop image: an icon on several pages'
    WHEN pages >= 3 AND pages >= 0.5 * site_pages AND least(width, height) < 100
        OR pages >= 6 AND pages >= 0.8 * site_pages THEN 'stop image: on most pages of the site'
END AS reason
FROM uses JOIN pictures ON id = image JOIN sources USING (source) LEFT JOIN site_sizes USING (source, site);

DELETE FROM kept WHERE image NOT IN (SELECT image FROM verdicts WHERE reason IS NULL);
INSERT INTO kept SELECT DISTINCT image FROM verdicts ANTI JOIN kept USING (image) WHERE reason IS NULL;

CREATE OR REPLACE TEMP TABLE verdicts AS
SELECT image, min(reason) AS reason FROM (FROM verdicts WHERE reason IS NOT NULL) ANTI JOIN kept USING (image) GROUP BY image;
DELETE FROM stop_images WHERE (image, reason) NOT IN (SELECT (image, reason) FROM verdicts);
INSERT INTO stop_images SELECT image, reason, getvariable('run') FROM verdicts ANTI JOIN stop_images USING (image);

DROP TABLE verdicts;
