"""What the user decided about an audit's findings. A decision belongs to a picture's whole family."""

from typing import Literal

from picsense.storage.database import Database
from picsense.storage.journal import Journal
from picsense.tasks.curation.marks import by_family

FindingKind = Literal["mislabelled", "leaks", "conflicts", "duplicates", "outliers", "flagged"]


def decisions(db: Database, journal: Journal, kind: FindingKind) -> dict[str, bool]:
    """By the copy that is shown: whether the finding was accepted, rather than refused."""
    return by_family(db, journal.facts("finding", kind))
