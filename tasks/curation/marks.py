"""A set's marks, as they apply to the images that are shown now."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from picsense.storage import catalogue
from picsense.storage.database import Database
from picsense.storage.errors import UnknownError, UsageError
from picsense.storage.journal import Address, Journal, Kind

LONGEST_NAME = 100


@dataclass(frozen=True)
class Marks:
    name: str
    kept: list[str]
    rejected: list[str]


def read_marks(db: Database, journal: Journal, name: str) -> Marks:
    if name not in journal.facts("set"):
        raise UnknownError(f"There is no set named {name!r}; `picsense sets` lists them.")
    marks = by_family(db, journal.facts("mark", name))
    return Marks(
        name, [image for image in marks if marks[image]], [image for image in marks if not marks[image]]
    )


def kept_images(db: Database, journal: Journal) -> dict[str, list[str]]:
    """What each set keeps."""
    return {name: read_marks(db, journal, name).kept for name in sorted(journal.facts("set"))}


def by_family[T](db: Database, facts: Mapping[str, T]) -> dict[str, T]:
    """A fact passes to the copy that is shown, and the latest in a family holds. Retired images stay."""
    shown = catalogue.shown_copies(db, list(facts), retired=True)
    return {shown[image]: value for image, value in facts.items() if image in shown}


def families_of(db: Database, images: Collection[str]) -> dict[str, str]:
    """The shown copy of each of the images that a user named."""
    shown = catalogue.shown_copies(db, list(images), retired=True)
    if unknown := set(images) - shown.keys():
        raise UnknownError(f"The collection has no image {min(unknown)}; `picsense images` lists them.")
    return shown


def overwriting[T](
    db: Database, journal: Journal, kind: Kind, owner: str, values: Mapping[str, T | None]
) -> dict[Address, T | None]:
    """The change that gives images these values, in place of what any of their copies had."""
    families = set(families_of(db, values).values())
    earlier = catalogue.shown_copies(db, list(journal.facts(kind, owner)), retired=True)
    cleared = {image: None for image, family in earlier.items() if family in families and image not in values}
    return {(kind, owner, image): value for image, value in {**cleared, **values}.items()}


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise UsageError(f"A name has from 1 to {LONGEST_NAME} printable characters.")
    return name
