"""One published snapshot, with what searching it needs, each part loaded on first use."""

import os
import threading
from functools import cached_property
from pathlib import Path

from picsense.storage.journal import Journal
from picsense.storage.layout import Layout, default_folder
from picsense.storage.pictures import PictureFiles
from picsense.tasks.search.matching import Index
from picsense.tasks.upgrade import open_snapshot
from picsense.tasks.visual.neighbours import Neighbours

StrPath = str | os.PathLike[str]


class View:
    def __init__(self, folder: Path) -> None:
        self.snapshot = open_snapshot(folder)

    @cached_property
    def index(self) -> Index:
        return Index(self.snapshot)

    @property
    def neighbours(self) -> Neighbours:
        return self.index.neighbours


class Viewer:
    """What each part of the Python API works on: a collection's files, its journal and its latest snapshot."""

    def __init__(self, folder: StrPath | None = None) -> None:
        self.folder = Path(folder or default_folder()).expanduser().absolute()
        self.files = PictureFiles(self.folder)
        self.journal = Journal(self.folder)
        self._view: View | None = None
        self._opening = threading.Lock()

    @property
    def view(self) -> View:
        with self._opening:
            if self._view is None or self._view.snapshot.folder != Layout(self.folder).published():
                self._view = View(self.folder)
            return self._view
