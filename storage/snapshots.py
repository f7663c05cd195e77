"""Reading a published snapshot, which never changes."""

import threading
from pathlib import Path
from typing import Any

import duckdb

from picsense.storage import database
from picsense.storage.layout import DATABASE, Layout
from picsense.storage.pictures import PictureFiles


class Snapshot:
    """One read-only connection, safe to share between threads."""

    def __init__(self, layout: Layout) -> None:
        layout.refuse_newer(database.FORMAT)
        self.layout, self.files = layout, PictureFiles(layout.folder)
        self.folder, self._connection = _open_published(layout)
        self._threads = threading.local()

    @property
    def db(self) -> database.Database:
        """This thread's cursor."""
        if not hasattr(self._threads, "cursor"):
            self._threads.cursor = self._connection.cursor()
        return self._threads.cursor

    def setting(self, name: str, default: Any = None) -> Any:
        return database.setting(self.db, name, default)

    def close(self) -> None:
        self._connection.close()


def _open_published(layout: Layout) -> tuple[Path, database.Database]:
    """A snapshot is safe from reuse only if it was open before the next was published."""
    while True:
        folder = layout.published()
        try:
            connection = database.connect(folder / DATABASE, read_only=True)
        except duckdb.Error:
            if folder == layout.published():
                raise
        else:
            if folder == layout.published():
                return folder, connection
            connection.close()
