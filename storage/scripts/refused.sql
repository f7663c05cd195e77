-- Finds what the temporary table `banned` refuses: the appearances, and the images that have no other.
-- It changes nothing, so a dry run can read a snapshot with it.

SET VARIABLE places = (SELECT list(target) FROM banned WHERE exact IS NOT true AND NOT regexp_full_match(target, '[0-9a-f]{16}'));
CREATE OR REPLACE TEMP MACRO place_of(url) AS list_filter(getvariable('places'), lambda place: lies_in(url, place))[1];

CREATE OR REPLACE TEMP TABLE refused AS
FROM (
    SELECT a.rowid AS appearance, document, d.source, a.url, coalesce(a.image, downloads.image) AS image,
           coalesce(by_id.target, by_url.target, place_of(a.url), place_of(page), place_of(key)) AS target
    FROM appearances a JOIN documents d ON d.serial = a.document
    LEFT JOIN downloads ON downloads.source = d.source AND downloads.url = a.url
    LEFT JOIN banned by_id ON by_id.target = coalesce(a.image, downloads.image)
    LEFT JOIN banned by_url ON by_url.target = a.url
) WHERE target IS NOT NULL;

CREATE OR REPLACE TEMP TABLE doomed AS
SELECT image FROM (SELECT image, count(*) AS sightings FROM refused GROUP BY image)
JOIN (SELECT image, count(*) AS sightings FROM sightings SEMI JOIN refused USING (image) GROUP BY image) USING (image, sightings)
UNION SELECT id FROM catalogue WHERE retired AND (
    list_bool_and([place_of(url) IS NOT NULL FOR url IN urls]) OR list_bool_and([place_of(page) IS NOT NULL FOR page IN pages])
)
UNION SELECT id FROM pictures SEMI JOIN banned ON target = id;
