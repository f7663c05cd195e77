CREATE TABLE stop_images (image VARCHAR, reason VARCHAR, run INTEGER);
CREATE TABLE kept (image VARCHAR);

-- Every kept image, and every retired one, whose details a user's sets may still need.
-- `entry` numbers the shown images from 0 in order of id; a duplicate has its best copy's number.
CREATE TABLE catalogue (
    id VARCHAR, entry INTEGER, duplicate_of VARCHAR, retired BOOLEAN,
    urls VARCHAR[], pages VARCHAR[], sites VARCHAR[], caption VARCHAR, license VARCHAR, author VARCHAR,
    date VARCHAR, rank INTEGER, width INTEGER, height INTEGER, format VARCHAR, bytes BIGINT,
    shape VARCHAR, colour VARCHAR, flags VARCHAR[], run INTEGER
);
CREATE VIEW images AS SELECT * EXCLUDE (retired) FROM catalogue WHERE NOT retired;

-- A block is a set of paragraphs; `paragraph` numbers the indexed ones from 0.
CREATE TABLE indexed_paragraphs (paragraph INTEGER, id UBIGINT);
CREATE TABLE block_paragraphs (block INTEGER, paragraph INTEGER);
-- `share` is 1 / (words in the block × appearances of the image), so ttf = Σ weight(field) × share × count.
CREATE TABLE entry_blocks (entry INTEGER, field VARCHAR, block INTEGER, share FLOAT, run INTEGER);

-- Terms are numbered in order of stem.
CREATE TABLE terms (term INTEGER, stem VARCHAR, spelling VARCHAR, topical BOOLEAN, occurrences INTEGER);
CREATE TABLE postings (term INTEGER, paragraph INTEGER, position INTEGER);
CREATE TABLE term_vectors (entry INTEGER, terms INTEGER[], ttf FLOAT[], run INTEGER);

-- An image's title and snippet: `words` is the text's words, joined by spaces.
CREATE TABLE passages (entry INTEGER, digest UBIGINT, text VARCHAR, words VARCHAR);

-- All that a search needs of a result, so that one look-up fetches it.
-- `codes` has eight bytes for each of the words, which say its term and its kind.
CREATE TABLE entries (entry INTEGER, image VARCHAR, digest UBIGINT, words VARCHAR, codes BLOB);

CREATE VIEW blocks AS
SELECT e.image, b.field, p.text, b.run
FROM entry_blocks b JOIN entries e USING (entry) JOIN block_paragraphs USING (block)
JOIN indexed_paragraphs USING (paragraph) JOIN paragraphs p USING (id);

CREATE VIEW skipped AS
SELECT url, reason FROM skips
UNION SELECT url, reason FROM sightings JOIN undecodable ON undecodable.id = image
UNION SELECT url, reason FROM sightings JOIN stop_images USING (image);

-- "CC BY-SA 4.0" and "cc-by-sa-4.0" both become "cc-by-sa 4.0", so that a filter for CC BY leaves CC BY-SA out.
CREATE MACRO plain_name(name) AS regexp_replace(regexp_replace(lower(name), '[ _-]+', '-', 'g'), '-(\d)', ' \1');
