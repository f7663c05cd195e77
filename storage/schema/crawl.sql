-- From `error` on, the columns say how the latest reading went.
CREATE TABLE sources (
    source VARCHAR PRIMARY KEY, scope VARCHAR, min_size INTEGER, error VARCHAR, notes VARCHAR[] DEFAULT [],
    read INTEGER DEFAULT 0, unread INTEGER DEFAULT 0, held INTEGER DEFAULT 0, retired INTEGER DEFAULT 0
);

-- Batches only append to the next five tables. `serial` orders all records, and settle.sql keeps the latest.
CREATE TABLE documents (
    serial BIGINT, source VARCHAR, run INTEGER, key VARCHAR, page VARCHAR, markup BOOLEAN,
    title UBIGINT[], body UBIGINT[], links VARCHAR[], version VARCHAR, date VARCHAR
);
CREATE TABLE appearances (
    document BIGINT, url VARCHAR, image VARCHAR, caption VARCHAR, license VARCHAR, author VARCHAR,
    rank INTEGER, decoration BOOLEAN,
    label UBIGINT[], heading UBIGINT[], near UBIGINT[], middle UBIGINT[], far UBIGINT[],
    captures STRUCT(time VARCHAR, url VARCHAR, archive VARCHAR, "offset" BIGINT, record_id VARCHAR)[],
    path VARCHAR, class_label VARCHAR, split VARCHAR, columns VARCHAR
);
CREATE TABLE downloads (
    serial BIGINT, source VARCHAR, run INTEGER, url VARCHAR, image VARCHAR, version VARCHAR, date VARCHAR,
    location VARCHAR
);
CREATE TABLE unchanged (serial BIGINT, source VARCHAR, run INTEGER, key VARCHAR);
CREATE TABLE skips (serial BIGINT, source VARCHAR, run INTEGER, url VARCHAR, reason VARCHAR, gone BOOLEAN);

-- Blocks are lists of these ids, which are hashes of the text. Its `words` are joined by spaces, as lists scan slowly.
CREATE TABLE paragraphs (id UBIGINT, text VARCHAR, words VARCHAR);

-- Which sources have ever had an image, so that removing a source takes its retired images too.
CREATE TABLE holdings (source VARCHAR, image VARCHAR);

CREATE TABLE undecodable (id VARCHAR, reason VARCHAR);

-- What `picsense remove` took down, so that no refresh brings it back. A target is an image or its address,
-- which are `exact`, or a host, folder or page with all that lies in it. `removal` is what the user named.
CREATE TABLE removals (target VARCHAR PRIMARY KEY, exact BOOLEAN, removal VARCHAR, run INTEGER);

-- Where a later run met something that was removed.
CREATE TABLE refusals (document BIGINT, url VARCHAR, target VARCHAR);

-- Images whose files go once the draft is published.
CREATE TABLE deletions (image VARCHAR);

CREATE MACRO less(ids, others) AS
    CASE WHEN len(others) > 0 THEN list_filter(ids, lambda id: NOT list_contains(others, id)) ELSE ids END;
CREATE MACRO host_of(url) AS lower(regexp_extract(url, '^https?://(?:[^/@]*@)?(\[[^\]]*\]|[^/:?#]*)', 1));
CREATE MACRO within(host, domain) AS host != '' AND (host = domain OR contains(domain, '.') AND ends_with(host, '.' || domain));
-- A place is a host, a page, a file with its members, or a folder. A web address is a folder if it ends in a slash.
CREATE MACRO lies_in(url, place) AS within(host_of(url), place) OR url = place OR starts_with(url, place || '#')
    OR (ends_with(place, '/') OR starts_with(place, 'file:')) AND starts_with(url, rtrim(place, '/') || '/');

-- Each appearance with its document and the image behind its address.
CREATE VIEW sightings AS
SELECT a.* REPLACE (coalesce(a.image, downloads.image) AS image),
       d.source, d.key, d.page, d.markup, d.title, d.body, coalesce(d.date, downloads.date) AS date,
       downloads.location
FROM appearances a
JOIN documents d ON d.serial = a.document
LEFT JOIN downloads ON downloads.source = d.source AND downloads.url = a.url
WHERE coalesce(a.image, downloads.image) IS NOT NULL;

CREATE VIEW captures AS
SELECT DISTINCT image, unnest(capture), source
FROM (SELECT document, image, unnest(captures) AS capture FROM appearances) JOIN documents ON serial = document;

CREATE VIEW pages AS SELECT page AS url, source, date, run FROM documents WHERE markup;
