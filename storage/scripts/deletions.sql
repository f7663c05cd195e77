-- Drops the rows of the images listed for deletion, and the text that nothing uses any more.

DELETE FROM pictures WHERE id IN (FROM deletions);
DELETE FROM picture_words WHERE image IN (FROM deletions);
DELETE FROM holdings WHERE image IN (FROM deletions);
DELETE FROM appearances WHERE document NOT IN (SELECT serial FROM documents)
    OR image IN (SELECT target FROM removals)
    OR url IN (SELECT url FROM downloads JOIN removals ON target = image);
DELETE FROM downloads WHERE image IN (SELECT target FROM removals);
DELETE FROM paragraphs WHERE id NOT IN (
    SELECT unnest(title || body) FROM documents
    UNION SELECT unnest(label || heading || near || middle || far) FROM appearances
    UNION SELECT unnest(paragraphs) FROM picture_words
);
