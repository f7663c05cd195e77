"""The labels that the user gave to images in picsense, which come before those of their sources."""

from picsense.storage.database import Database
from picsense.storage.journal import Journal
from picsense.tasks.curation.marks import by_family

AUDITED = "audit"  # the owner of the labels that come from accepted findings


def assigned_labels(db: Database, journal: Journal) -> dict[str, str]:
    """By the copy that is shown."""
    return by_family(db, journal.facts("label")) | by_family(db, journal.facts("label", AUDITED))
