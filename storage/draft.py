"""The one writer's working copy of a collection.

A run copies the published snapshot to a draft, commits to it as it goes, and publishes it by renaming it.
A draft that a failed run left behind is taken up by the next, so readers never see half a run and no work
is lost.
"""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from picsense.storage import database
from picsense.storage.errors import PicsenseError
from picsense.storage.layout import DATABASE, Layout
from picsense.storage.pictures import PictureFiles

NOW = "make_timestamp(epoch_us(now()))"  # UTC, whatever the machine's time zone


class Draft:
    def __init__(self, layout: Layout, db: database.Database, run: int) -> None:
        self.layout, self.db, self.run = layout, db, run
        self.folder = layout.draft
        self.files = PictureFiles(layout.folder)

    def setting(self, name: str, default: Any = None) -> Any:
        return database.setting(self.db, name, default)

    def set_setting(self, name: str, content: object) -> None:
        database.set_setting(self.db, name, content)

    def publish(self) -> None:
        """Make this draft what readers see, and only then delete files. The draft is closed afterwards."""
        deletions = database.column(self.db, "SELECT image FROM deletions EXCEPT SELECT id FROM pictures")
        present = [image for image in deletions if self.files.original(image).exists()]
        # A deletion stays listed until a later run sees that it was done, in case this one dies first.
        self.db.execute("DELETE FROM deletions WHERE image NOT IN (SELECT unnest(?::VARCHAR[]))", [present])
        self.db.execute(f"UPDATE runs SET finished = {NOW} WHERE run = ?", [self.run])
        self.db.execute("CHECKPOINT")
        self.db.close()
        snapshot = self.layout.new_snapshot(self.run)
        snapshot.parent.mkdir(exist_ok=True)
        self.folder.rename(snapshot)
        for image in deletions:
            self.files.delete(image)
        for old in self.layout.snapshots()[:-2]:  # a reader may be about to open the one before
            shutil.rmtree(old, ignore_errors=True)


@contextmanager
def open_draft(
    folder: Path, flow: str, parameters: Mapping[str, object], waiting: Callable[[], object] = lambda: None
) -> Iterator[Draft]:
    """Become the collection's writer, after calling `waiting` if another run is ahead."""
    layout = Layout(folder.absolute())
    try:
        layout.claim(database.format_version())
        with _locked(layout, waiting), closing(_connect(layout)) as db:
            run = database.value(db, "SELECT coalesce(max(run), 0) + 1 FROM runs")
            record = [run, flow, json.dumps(parameters, default=str)]
            db.execute(f"INSERT INTO runs VALUES (?, ?, ?, {NOW}, NULL)", record)
            yield Draft(layout, db, run)
    except (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        cause = str(error).splitlines()[0]
        raise PicsenseError(f"Could not write to {folder} ({cause}); mend that and run again.") from error


@contextmanager
def _locked(layout: Layout, waiting: Callable[[], object]) -> Iterator[None]:
    lock = FileLock(layout.lock)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        waiting()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _connect(layout: Layout) -> database.Database:
    if not layout.draft.exists():
        partial = layout.draft.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        if layout.snapshots():
            shutil.copytree(layout.published(), partial)
        else:
            partial.mkdir()
            with closing(database.connect(partial / DATABASE)) as db, database.transaction(db):
                database.create(db)
        partial.rename(layout.draft)
    db = database.connect(layout.draft / DATABASE)
    database.migrate(db)
    return db
