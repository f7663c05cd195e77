"""The results of experiments, which accumulate in a database of their own."""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from filelock import FileLock

from picsense.storage.database import columns_of, connect, insert, transaction, value
from picsense.storage.draft import now

FILE = "evaluation.duckdb"
SCHEMA = """
    CREATE TABLE IF NOT EXISTS runs (run INTEGER, experiment VARCHAR, parameters JSON, fitted JSON, finished TIMESTAMP);
    CREATE TABLE IF NOT EXISTS figures (run INTEGER, method VARCHAR, measure VARCHAR, value DOUBLE, recall DOUBLE);
"""


def store_evaluation(
    folder: Path,
    experiment: str,
    parameters: Mapping[str, object],
    figures: Sequence[Any],
    fitted: Mapping[str, Any],
) -> int:
    """Returns the run's number."""
    with FileLock(folder / f"{FILE}.lock"), closing(connect(folder / FILE)) as db, transaction(db):
        db.execute(SCHEMA)
        run = value(db, "SELECT count(*) + 1 FROM runs")
        record = [run, experiment, json.dumps(parameters, default=str), json.dumps(fitted), now()]
        db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", record)
        insert(db, "figures", columns_of(figures), run=run)
    return run
