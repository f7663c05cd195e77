-- Compressing hashes saves little, and a search would pay for it.

CREATE OR REPLACE TABLE entries (
    entry INTEGER, image VARCHAR, digest UBIGINT, words VARCHAR, codes BLOB USING COMPRESSION uncompressed
);

INSERT INTO entries
SELECT entry, id AS image, coalesce(digest, 0), coalesce(words, '') AS words, coalesce(codes, ''::BLOB) AS codes
FROM images LEFT JOIN passages USING (entry) LEFT JOIN passage_codes USING (entry)
WHERE duplicate_of IS NULL ORDER BY entry;

DROP TABLE passage_codes;

CREATE UNIQUE INDEX entries_by_number ON entries (entry);
