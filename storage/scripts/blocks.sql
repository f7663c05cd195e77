-- The semantic blocks and the passage of each entry in `lot`, from the appearances of its whole family.

CREATE OR REPLACE TEMP TABLE seen AS
SELECT entry, document, markup, key, url, label, less(heading, ids) AS heading, less(near, ids) AS near,
       less(middle, ids) AS middle, less(far, ids) AS far, less(title, ids) AS title, less(title[:1], ids) AS name,
       count(*) OVER (PARTITION BY entry) AS appearances, length(s.caption) AS caption_length
FROM (
    SELECT *, CASE WHEN markup THEN host_of(page) END AS site FROM sightings JOIN lot USING (image)
    WHERE document >= getvariable('first_document')
) s LEFT JOIN furniture USING (source, site);

CREATE OR REPLACE TEMP TABLE read AS
SELECT entry, field, paragraphs AS ids FROM picture_words JOIN lot USING (image) WHERE image = best AND text != '';

-- A page's title and body are shared by its pictures, so equal lists of paragraphs are one block.
CREATE OR REPLACE TEMP TABLE placed AS
SELECT entry, appearances, field, field = 'label' OR NOT markup AS own, ids, hash(ids) AS digest
FROM seen UNPIVOT (ids FOR field IN (label, heading, near, middle, far, title)) WHERE len(ids) > 0
UNION ALL SELECT entry, 1, field, field = 'ocr', ids, hash(ids) FROM read;

CREATE OR REPLACE TEMP TABLE bodies AS
SELECT serial AS document, less(body, furniture.ids) AS ids, hash(less(body, furniture.ids)) AS digest
FROM (
    SELECT *, CASE WHEN markup THEN host_of(page) END AS site FROM documents
    WHERE serial >= getvariable('first_document') AND len(body) > 0 AND serial IN (SELECT document FROM seen)
) LEFT JOIN furniture USING (source, site);

CREATE OR REPLACE TEMP TABLE members AS
SELECT DISTINCT digest, id, len(list_filter(split(words, ' '), lambda word: word NOT IN (getvariable('word_break'), ''))) AS size
FROM (
    SELECT digest, unnest(ids) AS id FROM (
        SELECT DISTINCT ON (digest) * FROM (SELECT digest, ids FROM placed UNION ALL SELECT digest, ids FROM bodies)
        ANTI JOIN indexed_blocks USING (digest)
    )
) JOIN paragraphs USING (id) WHERE size > 0;

INSERT INTO indexed_paragraphs
SELECT (SELECT coalesce(max(paragraph), -1) FROM indexed_paragraphs) + row_number() OVER (ORDER BY id), id
FROM members ANTI JOIN indexed_paragraphs USING (id) GROUP BY id ORDER BY id;

INSERT INTO indexed_blocks
SELECT (SELECT coalesce(max(block), -1) FROM indexed_blocks) + row_number() OVER (ORDER BY digest), digest, sum(size)
FROM members GROUP BY digest ORDER BY digest;

INSERT INTO block_paragraphs
SELECT block, paragraph FROM members JOIN indexed_blocks USING (digest) JOIN indexed_paragraphs USING (id) ORDER BY ALL;

INSERT INTO entry_blocks
SELECT entry, field, block, count(*) / (size * appearances), own, getvariable('run')
FROM (
    SELECT entry, appearances, field, own, digest FROM placed
    UNION ALL SELECT entry, appearances, 'page', NOT markup, digest FROM seen JOIN bodies USING (document)
) JOIN indexed_blocks USING (digest)
GROUP BY entry, field, block, own, size, appearances ORDER BY entry, field, block, own;

-- The passage comes from the best-captioned appearance: its nearest paragraphs, each once, until it is full.
-- Where those have few words, the text in the picture follows.
INSERT INTO passages
WITH chosen AS (
    SELECT entry, (label || heading || name || near || middle || far)[:16] AS ids FROM seen
    QUALIFY row_number() OVER (
        PARTITION BY entry ORDER BY caption_length DESC, len(label) DESC, len(near) DESC, key, url, ids
    ) = 1
), listed AS (
    SELECT entry, id, min(place) AS place FROM (
        SELECT entry, unnest(ids) AS id, generate_subscripts(ids, 1) AS place FROM chosen
        UNION ALL SELECT entry, unnest(ids[:16]), 16 + generate_subscripts(ids[:16], 1) FROM read WHERE field = 'ocr'
    ) GROUP BY ALL
), cut AS (
    SELECT entry, place, left(text, getvariable('passage_characters')) AS text,
           words, len(split(words, ' ')) AS size
    FROM listed JOIN paragraphs USING (id) WHERE words != ''
), filled AS (
    FROM cut QUALIFY sum(size) OVER (PARTITION BY entry ORDER BY place) - size < getvariable('passage_words')
        AND (place <= 16 OR coalesce(sum(size) FILTER (place <= 16) OVER (PARTITION BY entry), 0) < getvariable('few_words'))
), joined AS (
    SELECT entry, left(string_agg(text, e'\n' ORDER BY place), getvariable('passage_characters')) AS text,
           string_agg(words, ' ' || getvariable('word_break') || ' ' ORDER BY place) AS words
    FROM filled GROUP BY entry
)
SELECT entry, md5_number_lower(text), text, CASE
    WHEN len(split(words, ' ')) <= getvariable('passage_limit') THEN words
    ELSE array_to_string(split(words, ' ')[:getvariable('passage_limit')], ' ')
END
FROM joined ORDER BY entry;

DROP TABLE seen; DROP TABLE read; DROP TABLE placed; DROP TABLE bodies; DROP TABLE members;
