"""A set's marks, as they apply to the images that are shown now."""

from dataclasses import dataclass

from picsense.storage import catalogue
from picsense.storage.database import Database
from picsense.storage.errors import UnknownError, UsageError
from picsense.storage.journal import Journal

LONGEST_NAME = 100


@dataclass(frozen=True)
class Marks:
    name: str
    kept: list[str]
    rejected: list[str]


def read_marks(db: Database, journal: Journal, name: str) -> Marks:
    """A mark passes to the copy that is shown, and the latest in a family holds. Retired images stay."""
    if name not in journal.facts("set"):
        raise UnknownError(f"There is no set named {name!r}; `picsense sets` lists them.")
    stored = journal.facts("mark", name)
    shown = catalogue.shown_copies(db, list(stored), retired=True)
    marks = {shown[image]: is_kept for image, is_kept in stored.items() if image in shown}
    return Marks(
        name, [image for image in marks if marks[image]], [image for image in marks if not marks[image]]
    )


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise UsageError(f"A name has from 1 to {LONGEST_NAME} printable characters.")
    return name
