"""The values that options take. The CLI lists them in `--help`, so this imports nothing that is slow."""

from typing import Literal

Features = Literal["neural", "paper"]  # modules of tasks/models
Strictness = Literal["strict", "normal", "loose"]
Verdict = Literal["keep", "reject", "unmark"]
Format = Literal["folders", "parquet", "csv", "webdataset", "html"]
Classes = Literal["labels", "senses", "topics", "sets", "none"]
Experiment = Literal["weights", "topics", "groups", "salience", "senses", "effort"]
