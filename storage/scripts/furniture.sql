-- Footers, menus and the site's name describe no picture. They are counted again in each source whose pages changed.

CREATE OR REPLACE TEMP TABLE recounted AS
WITH changed AS (
    SELECT source, hash(sum(hash(serial))) AS evidence FROM documents WHERE markup GROUP BY source
    EXCEPT SELECT source, evidence FROM furniture
), marked AS (
    SELECT source, evidence, host_of(page) AS site, list_distinct(title || body) AS ids
    FROM documents JOIN changed USING (source) WHERE markup
), sites AS (
    SELECT source, evidence, site, count(*) AS site_pages FROM marked GROUP BY ALL
), repeated AS (
    SELECT source, site, list(id ORDER BY id) AS ids
    FROM (
        SELECT source, site, id, count(*) AS pages FROM (SELECT source, site, unnest(ids) AS id FROM marked)
        GROUP BY ALL HAVING count(*) >= 4
    ) JOIN sites USING (source, site) WHERE pages > site_pages / 2 GROUP BY ALL
)
SELECT source, site, coalesce(ids, []) AS ids, evidence FROM sites LEFT JOIN repeated USING (source, site);

UPDATE indexed_entries SET evidence = NULL WHERE entry IN (
    SELECT entry FROM (
        SELECT source, site FROM recounted JOIN furniture USING (source, site) WHERE recounted.ids != furniture.ids
    ) sites JOIN sightings s ON s.source = sites.source AND host_of(s.page) = site JOIN numbers USING (image)
);

DELETE FROM furniture
WHERE source IN (SELECT source FROM recounted) OR source NOT IN (SELECT source FROM documents WHERE markup);
INSERT INTO furniture FROM recounted;
DROP TABLE recounted;
