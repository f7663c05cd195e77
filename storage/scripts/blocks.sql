-- Each shown image's semantic blocks and passage, from the appearances of its whole family.

-- Footers, menus and the site's name describe no picture.
CREATE OR REPLACE TEMP TABLE repeated AS
WITH marked AS (
    SELECT source, host_of(page) AS site, list_distinct(title || body) AS ids,
           count(*) OVER (PARTITION BY source, site) AS site_pages
    FROM documents WHERE markup
)
SELECT DISTINCT id FROM (SELECT source, site, site_pages, unnest(ids) AS id FROM marked)
GROUP BY source, site, site_pages, id HAVING count(*) >= 4 AND count(*) > site_pages / 2;

CREATE OR REPLACE TEMP TABLE seen AS
SELECT entry, document, markup, key, url, label, heading, near, middle, far, title,
       count(*) OVER (PARTITION BY entry) AS appearances, length(s.caption) AS caption_length
FROM sightings s JOIN images ON images.id = s.image;

-- A page's title and body are shared by its pictures, so equal lists of paragraphs are one block.
CREATE OR REPLACE TEMP TABLE own AS
SELECT entry, appearances, field, ids, hash(ids, markup AND field != 'label') AS digest,
       markup AND field != 'label' AS on_page
FROM seen UNPIVOT (ids FOR field IN (label, heading, near, middle, far, title)) WHERE len(ids) > 0
UNION ALL
SELECT entry, 1, field, paragraphs, hash(paragraphs, false), false
FROM picture_words JOIN images ON id = image WHERE duplicate_of IS NULL AND text != '';

CREATE OR REPLACE TEMP TABLE bodies AS
SELECT serial AS document, body AS ids, hash(body, markup) AS digest, markup AS on_page
FROM documents WHERE len(body) > 0 AND serial IN (SELECT document FROM seen);

CREATE OR REPLACE TEMP TABLE members AS
SELECT DISTINCT digest, id, len(list_filter(words, lambda word: word != getvariable('word_break'))) AS size
FROM (
    SELECT digest, on_page, unnest(ids) AS id
    FROM (SELECT DISTINCT ON (digest) * FROM (SELECT digest, on_page, ids FROM own UNION ALL SELECT digest, on_page, ids FROM bodies))
) JOIN paragraphs USING (id)
WHERE size > 0 AND NOT (on_page AND id IN (FROM repeated));

CREATE OR REPLACE TEMP TABLE sized AS
SELECT digest, row_number() OVER (ORDER BY digest) - 1 AS block, sum(size) AS size FROM members GROUP BY digest;

DELETE FROM indexed_paragraphs;
INSERT INTO indexed_paragraphs SELECT row_number() OVER (ORDER BY id) - 1, id FROM members GROUP BY id ORDER BY id;

DELETE FROM block_paragraphs;
INSERT INTO block_paragraphs
SELECT block, paragraph FROM members JOIN sized USING (digest) JOIN indexed_paragraphs USING (id) ORDER BY ALL;

DELETE FROM entry_blocks;
INSERT INTO entry_blocks
SELECT entry, field, block, count(*) / (size * appearances), getvariable('run')
FROM (
    SELECT entry, appearances, field, digest FROM own
    UNION ALL SELECT entry, appearances, 'page', digest FROM seen JOIN bodies USING (document)
) JOIN sized USING (digest)
GROUP BY entry, field, block, size, appearances ORDER BY entry, field, block;

-- The passage comes from the best-captioned appearance: its nearest paragraphs, each once, until it is full.
DELETE FROM passages;
INSERT INTO passages
WITH chosen AS (
    SELECT entry, markup, len(label) AS labels, label || heading || title[:1] || near || middle || far AS ids
    FROM seen
    QUALIFY row_number() OVER (
        PARTITION BY entry ORDER BY caption_length DESC, len(label) DESC, len(near) DESC, key, url, ids
    ) = 1
), listed AS (
    SELECT entry, id, min(place) AS place
    FROM (SELECT *, unnest(ids[:16]) AS id, generate_subscripts(ids[:16], 1) AS place FROM chosen)
    WHERE place <= labels OR NOT markup OR id NOT IN (FROM repeated) GROUP BY ALL
), cut AS (
    SELECT entry, place, left(text, getvariable('passage_characters')) AS text,
           array_to_string(words[:getvariable('passage_limit')], ' ') AS words, len(words) AS size
    FROM listed JOIN paragraphs USING (id) WHERE size > 0
), filled AS (
    FROM cut QUALIFY sum(size) OVER (PARTITION BY entry ORDER BY place) - size < getvariable('passage_words')
), joined AS (
    SELECT entry, left(string_agg(text, e'\n' ORDER BY place), getvariable('passage_characters')) AS text,
           string_agg(words, ' ' || getvariable('word_break') || ' ' ORDER BY place) AS words
    FROM filled GROUP BY entry
)
SELECT entry, md5_number_lower(text), text, array_to_string(string_split(words, ' ')[:getvariable('passage_limit')], ' ')
FROM joined ORDER BY entry;

DROP TABLE repeated; DROP TABLE seen; DROP TABLE own; DROP TABLE bodies; DROP TABLE members; DROP TABLE sized;
