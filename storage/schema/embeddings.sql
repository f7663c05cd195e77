-- The model that made each kind of embedding.
CREATE TABLE embedding_models (kind VARCHAR PRIMARY KEY, model VARCHAR);

-- The folders in segments/, beside this file, that hold the vectors.
CREATE TABLE segments (kind VARCHAR, name VARCHAR);

-- What a model saw or read in a picture, one paragraph a line. An empty text says that it found nothing.
CREATE TABLE picture_words (image VARCHAR, field VARCHAR, text VARCHAR, paragraphs UBIGINT[], run INTEGER);

CREATE MACRO key_of(image) AS ('0x' || image)::UBIGINT;
