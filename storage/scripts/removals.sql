-- Lists for deletion the removed images, and those that are known only from removed hosts.

CREATE OR REPLACE TEMP MACRO removed(url) AS
    len(list_filter(getvariable('targets'), lambda target: within(host_of(url), target))) > 0;
SET VARIABLE targets = (SELECT list(target) FROM removals);

INSERT INTO deletions
SELECT image FROM sightings GROUP BY image HAVING bool_and(removed(url) OR coalesce(removed(page), false))
UNION SELECT id FROM catalogue WHERE retired AND (
    list_bool_and([removed(url) FOR url IN urls]) OR list_bool_and([removed(page) FOR page IN pages])
)
UNION SELECT target FROM removals JOIN pictures ON id = target;

DELETE FROM sources WHERE removed(source);
DELETE FROM documents WHERE removed(page) OR source NOT IN (SELECT source FROM sources);
DELETE FROM appearances WHERE removed(url);
DELETE FROM downloads WHERE removed(url) OR source NOT IN (SELECT source FROM sources);
DELETE FROM skips WHERE removed(url) OR source NOT IN (SELECT source FROM sources);
DELETE FROM unchanged WHERE source NOT IN (SELECT source FROM sources);
DELETE FROM holdings WHERE source NOT IN (SELECT source FROM sources);
