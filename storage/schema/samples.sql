-- Each file or table row with what its user said of it. Copies with the same bytes are one image and several samples.
CREATE VIEW samples AS
SELECT image, source, url, path, class_label AS label, split, columns::JSON AS columns
FROM sightings WHERE path IS NOT NULL AND image IN (SELECT id FROM images);
