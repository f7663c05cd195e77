"""One published snapshot, with what searching it needs, each part loaded on first use."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from picsense.storage.snapshots import open_snapshot
from picsense.tasks.search.matching import Index

if TYPE_CHECKING:
    from picsense.tasks.visual.neighbours import Neighbours


class View:
    def __init__(self, folder: Path) -> None:
        self.snapshot = open_snapshot(folder)

    @cached_property
    def index(self) -> Index:
        return Index(self.snapshot)

    @cached_property
    def neighbours(self) -> Neighbours:
        from picsense.tasks.visual.neighbours import Neighbours

        return Neighbours(self.snapshot.db)
