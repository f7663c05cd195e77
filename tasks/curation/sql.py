"""SQL that sees what the user has marked and labelled."""

from contextlib import AbstractContextManager
from typing import Any

from picsense.storage.database import Database, named_columns
from picsense.storage.journal import Journal
from picsense.storage.querying import answering
from picsense.tasks.curation.labels import assigned_labels
from picsense.tasks.curation.marks import by_family


def query_result(db: Database, journal: Journal, query: str) -> AbstractContextManager[Any]:
    marks = [
        (name, *mark)
        for name in journal.facts("set")
        for mark in by_family(db, journal.facts("mark", name)).items()
    ]
    return answering(db, query, named_columns(marks, "set", "image", "kept"), assigned_labels(db, journal))
