-- An image with no text has a meaning of zeros; under the paper's features every meaning is empty.
-- Compressing vectors and hashes saves little, and a search would pay for it.

CREATE OR REPLACE TABLE entries (
    entry INTEGER, image VARCHAR, words VARCHAR, codes BLOB USING COMPRESSION uncompressed,
    meaning BLOB USING COMPRESSION uncompressed, look BLOB USING COMPRESSION uncompressed
);

INSERT INTO entries
SELECT entry, id AS image, coalesce(words, '') AS words, coalesce(codes, ''::BLOB) AS codes,
       coalesce(meaning, (SELECT repeat('\x00'::BLOB, coalesce(max(octet_length(meaning)), 0)) FROM meanings)) AS meaning,
       look
FROM images JOIN pictures USING (id)
LEFT JOIN passages USING (entry) LEFT JOIN passage_codes USING (entry) LEFT JOIN meanings USING (digest)
WHERE duplicate_of IS NULL ORDER BY entry;

DROP TABLE passage_codes;

CREATE UNIQUE INDEX entries_by_number ON entries (entry);
