"""One published snapshot, with what searching it needs, each part loaded on first use."""

from functools import cached_property
from pathlib import Path

from picsense.tasks.search.matching import Index
from picsense.tasks.upgrade import open_snapshot
from picsense.tasks.visual.neighbours import Neighbours


class View:
    def __init__(self, folder: Path) -> None:
        self.snapshot = open_snapshot(folder)

    @cached_property
    def index(self) -> Index:
        return Index(self.snapshot)

    @property
    def neighbours(self) -> Neighbours:
        return self.index.neighbours
