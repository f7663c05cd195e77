-- What each picture's pixels say: one row for each Description (tasks/visual/describe.py).
CREATE TABLE pictures (
    id VARCHAR,
    format VARCHAR,
    width INTEGER,
    height INTEGER,
    bytes INTEGER,
    colour VARCHAR,
    taken TIMESTAMP,
    license VARCHAR,
    author VARCHAR,
    blurry BOOLEAN,
    dark BOOLEAN,
    blank BOOLEAN,
    paper FLOAT[168],
    look BLOB USING COMPRESSION uncompressed,
    sketch BLOB,
    fingerprint BIGINT,
    border FLOAT,
    monochrome BOOLEAN,
    run INTEGER
);
