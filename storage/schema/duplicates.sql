-- The kept pictures whose copies have been looked for, and the model whose embedding helped, if they had one.
CREATE TABLE compared (image VARCHAR, model VARCHAR, run INTEGER);

-- Each pair whose pixels were compared, with `first` < `second`. `marked` is the one with a watermark, if any.
CREATE TABLE comparisons (first VARCHAR, second VARCHAR, same BOOLEAN, marked VARCHAR, run INTEGER);

-- The pairs that a person had split when the families were last formed.
CREATE TABLE applied_splits (first VARCHAR, second VARCHAR);

-- Each copy that is not the best of its family.
CREATE TABLE duplicates (image VARCHAR, best VARCHAR, run INTEGER);
