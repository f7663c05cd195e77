"""A collection's methods for its near-duplicates."""

from typing import get_args

from picsense.notebook import Pictured, Rows
from picsense.storage.errors import UsageError
from picsense.storage.families import Family, applied_splits, journal_splits, read_families, record_split
from picsense.tasks.choices import Strictness
from picsense.view import Viewer


class Families(list[Family], Pictured):
    def _rows(self) -> Rows:
        return ((family.id, family.images) for family in self)


class DuplicateMethods(Viewer):
    def duplicates(self) -> Families:
        """The families of near-duplicates, and of files with the same bytes, the largest first."""
        return Families(read_families(self.view.snapshot.db)).pictured(self.files)

    def split_family(self, *images: str, apply: bool = True) -> int:
        """Take images out of their family for good, and return the change's number.

        Those named together may stay together. Without `apply`, it shows after `find_duplicates` or a run.
        """
        change = record_split(self.view.snapshot.db, self.journal, images)
        if apply:
            self.find_duplicates()
        return change

    def splits_pending(self) -> bool:
        """Whether a split has been made, or undone, since the families were formed."""
        return journal_splits(self.journal) != applied_splits(self.view.snapshot.db)

    def find_duplicates(self, strictness: Strictness | None = None) -> None:
        """Form the families again, with no crawl. The strictness is remembered."""
        from picsense.flows.server import prefect_api

        if strictness not in (None, *get_args(Strictness)):
            raise UsageError(f"The strictness is one of {', '.join(get_args(Strictness))}.")
        with prefect_api():
            from picsense.flows.duplicates import duplicates

            duplicates(self.folder, strictness)
