"""What each stage last worked from, and which revision each of their outputs is at."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from picsense.storage.database import Database, value
from picsense.storage.draft import Draft

RECORDS = "records"
"""What the sources gave. It is the one output that no stage makes."""


class Provenance(NamedTuple):
    recipe: str
    inputs: dict[str, str]


def of(db: Database, stage: str) -> Provenance | None:
    found = db.execute("SELECT recipe, inputs FROM stages WHERE stage = ?", [stage]).fetchone()
    return Provenance(found[0], json.loads(found[1])) if found else None


def begin(draft: Draft, stage: str, recipe: str) -> Provenance:
    draft.db.execute("INSERT OR REPLACE INTO stages VALUES (?, ?, '{}', ?)", [stage, recipe, draft.run])
    return Provenance(recipe, {})


def finish(draft: Draft, stage: str, inputs: Mapping[str, str], outputs: Iterable[str]) -> None:
    revise(draft, *outputs)  # first, so that a kill between the two repeats work and skips none
    sql = "UPDATE stages SET inputs = ?, run = ? WHERE stage = ?"
    draft.db.execute(sql, [json.dumps(inputs), draft.run, stage])


def revision(db: Database, output: str) -> str:
    return str(value(db, "SELECT revision FROM revisions WHERE output = ?", output))


def revise(draft: Draft, *outputs: str) -> None:
    """Say that these have changed, so that the stages that read them run."""
    draft.db.execute(
        "INSERT INTO revisions SELECT unnest(?::VARCHAR[]), 1 ON CONFLICT DO UPDATE SET revision = revision + 1",
        [list(outputs)],
    )
