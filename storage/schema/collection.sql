CREATE TABLE format (version INTEGER);

-- Values are JSON: the features, the models, the languages and the remembered options.
CREATE TABLE settings (name VARCHAR PRIMARY KEY, value VARCHAR);

-- Every other table's `run` names the row here that made it. Times are UTC; no `finished` means it broke off.
CREATE TABLE runs (
    run INTEGER PRIMARY KEY, flow VARCHAR, parameters VARCHAR, started TIMESTAMP, finished TIMESTAMP, error VARCHAR
);

-- `recipe` is a fingerprint of a stage's version and parameters; `inputs` has one for each input, as JSON.
CREATE TABLE stages (stage VARCHAR PRIMARY KEY, recipe VARCHAR, inputs VARCHAR, run INTEGER);
CREATE TABLE revisions (output VARCHAR PRIMARY KEY, revision INTEGER);
