CREATE TABLE queries (query VARCHAR PRIMARY KEY);

-- What each stage made of each saved query, at the last run.
CREATE TABLE query_phrases (
    query VARCHAR, phrase VARCHAR, tfidf FLOAT, length FLOAT, ics FLOAT, ce FLOAT, ind FLOAT, salience FLOAT,
    run INTEGER
);
CREATE TABLE query_distances (query VARCHAR, phrase VARCHAR, other VARCHAR, ngd FLOAT, run INTEGER);
CREATE TABLE query_senses (
    query VARCHAR, sense INTEGER, label VARCHAR, importance FLOAT, phrases VARCHAR[], images VARCHAR[], run INTEGER
);
CREATE TABLE query_groups (
    query VARCHAR, sense INTEGER, phrase VARCHAR, place INTEGER, label VARCHAR, importance FLOAT, images VARCHAR[],
    run INTEGER
);
