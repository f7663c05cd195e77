-- The kept pictures whose copies have been looked for.
CREATE TABLE compared (image VARCHAR, run INTEGER);

-- Each pair whose pixels were compared, with `first` < `second`.
CREATE TABLE comparisons (first VARCHAR, second VARCHAR, same BOOLEAN, run INTEGER);

-- Each copy that is not the best of its family.
CREATE TABLE duplicates (image VARCHAR, best VARCHAR, run INTEGER);
