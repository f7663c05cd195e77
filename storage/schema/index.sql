CREATE TABLE stop_images (image VARCHAR, reason VARCHAR, run INTEGER);
CREATE TABLE kept (image VARCHAR);

-- Each image's number, which it has for life. While it is kept, `best` is its family's best copy, `evidence`
-- a hash of that and of its appearances, and `first_document` the earliest in which it appears.
CREATE TABLE numbers (image VARCHAR, number INTEGER, best VARCHAR, entry INTEGER, evidence UBIGINT, first_document BIGINT);

-- Every kept image, and every retired one, whose details a user's sets may still need.
-- `entry` is the number of the family's best copy, which is the one that is shown.
CREATE TABLE catalogue (
    id VARCHAR, entry INTEGER, duplicate_of VARCHAR, retired BOOLEAN,
    urls VARCHAR[], pages VARCHAR[], sites VARCHAR[], caption VARCHAR, license VARCHAR, author VARCHAR,
    date VARCHAR, rank INTEGER, width INTEGER, height INTEGER, format VARCHAR, bytes BIGINT,
    shape VARCHAR, colour VARCHAR, flags VARCHAR[], run INTEGER
);
CREATE INDEX catalogue_by_id ON catalogue (id);
CREATE VIEW images AS SELECT * EXCLUDE (retired) FROM catalogue WHERE NOT retired;

-- The paragraphs that most pages of a site repeat, and a hash of the source's pages when they were counted.
CREATE TABLE furniture (source VARCHAR, site VARCHAR, ids UBIGINT[], evidence UBIGINT);
-- A hash of all that each entry's blocks were made from.
CREATE TABLE indexed_entries (entry INTEGER, evidence UBIGINT);

-- A block is a set of paragraphs. Both keep their numbers for as long as an entry has them.
CREATE TABLE indexed_paragraphs (paragraph INTEGER, id UBIGINT);
CREATE TABLE indexed_blocks (block INTEGER, digest UBIGINT, size INTEGER);
CREATE TABLE block_paragraphs (block INTEGER, paragraph INTEGER);
-- `share` is 1 / (words in the block × appearances of the image), so ttf = Σ weight(field) × share × count.
-- `own` text was written about this picture or in it, and does not merely stand near it.
CREATE TABLE entry_blocks (entry INTEGER, field VARCHAR, block INTEGER, share FLOAT, own BOOLEAN, run INTEGER);

-- `holders` counts the paragraphs that have the term.
CREATE TABLE terms (term INTEGER, stem VARCHAR, spelling VARCHAR, topical BOOLEAN, occurrences INTEGER, holders INTEGER);
-- It grows by runs that are sorted by term, so a look-up reads one row group of each.
CREATE TABLE postings (term INTEGER, paragraph INTEGER, position INTEGER);
CREATE TABLE term_vectors (entry INTEGER, terms INTEGER[], ttf FLOAT[], run INTEGER);

-- An image's title and snippet: `words` is the text's words, joined by spaces.
CREATE TABLE passages (entry INTEGER, digest UBIGINT, text VARCHAR, words VARCHAR);

-- All that a search needs of a result, so that one look-up fetches it.
-- `codes` has eight bytes for each of the words, which say its term and its kind; they would not compress.
CREATE TABLE entries (
    entry INTEGER, image VARCHAR, digest UBIGINT, words VARCHAR, codes BLOB USING COMPRESSION uncompressed
);
CREATE INDEX entries_by_number ON entries (entry);

CREATE VIEW blocks AS
SELECT e.image, b.field, p.text, b.run
FROM entry_blocks b JOIN entries e USING (entry) JOIN block_paragraphs USING (block)
JOIN indexed_paragraphs USING (paragraph) JOIN paragraphs p USING (id);

CREATE VIEW skipped AS
SELECT url, reason FROM skips
UNION SELECT url, reason FROM sightings JOIN undecodable ON undecodable.id = image
UNION SELECT url, reason FROM sightings JOIN stop_images USING (image)
UNION SELECT url, 'removed: `picsense removals --lift` lets it back in' FROM refusals;

-- "CC BY-SA 4.0" and "cc-by-sa-4.0" both become "cc-by-sa 4.0", so that a filter for CC BY leaves CC BY-SA out.
CREATE MACRO plain_name(name) AS regexp_replace(regexp_replace(lower(name), '[ _-]+', '-', 'g'), '-(\d)', ' \1');
