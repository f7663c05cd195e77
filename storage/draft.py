"""The one writer's working copy of a collection.

A run takes a copy of the published snapshot as its draft, commits to it as it goes, and publishes it by renaming it.
So readers never see half a run. A draft that was left behind is taken up by a run that asks for the same, and
discarded by any other: what the user stopped stays stopped.
"""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from picsense.storage import database, standby
from picsense.storage.attempts import Attempt, published_run, read_attempts, write_attempts
from picsense.storage.errors import PicsenseError, is_interrupt
from picsense.storage.layout import DATABASE, Layout
from picsense.storage.pictures import PictureFiles

SCRUB = "scrub"
"""The setting which says that something was taken down, so that no file may keep a trace of it."""


class Draft:
    def __init__(self, layout: Layout, db: database.Database, run: int) -> None:
        self.layout, self.db, self.run = layout, db, run
        self.folder = layout.draft
        self.files = PictureFiles(layout.folder)
        self._when_published: list[Callable[[], object]] = []

    def when_published(self, action: Callable[[], object]) -> None:
        self._when_published.append(action)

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
        for attempt in read_attempts(self.layout):
            finished = now() if attempt.run == self.run else None
            row = [
                attempt.run,
                attempt.flow,
                json.dumps(attempt.parameters),
                attempt.started,
                finished,
                attempt.error,
            ]
            self.db.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)", row)
        scrub = self.setting(SCRUB)
        self.db.execute("CHECKPOINT")
        self.db.close()
        if scrub:
            _rewrite(self.folder / DATABASE)
        snapshot = self.layout.new_snapshot(self.run)
        snapshot.parent.mkdir(exist_ok=True)
        self.folder.rename(snapshot)
        self.layout.mark(database.FORMAT)
        write_attempts(self.layout, [])
        for action in self._when_published:
            action()
        for image in deletions:
            self.files.delete(image)
        if scrub:
            standby.discard(self.layout)
        standby.renew(self.layout)


@contextmanager
def open_draft(
    folder: Path, flow: str, parameters: Mapping[str, object], waiting: Callable[[], object] = lambda: None
) -> Iterator[Draft]:
    """Become the collection's writer, after calling `waiting` if another run is ahead."""
    layout = Layout(folder.absolute())
    try:
        layout.claim(database.FORMAT)
        with (
            _locked(layout, waiting),
            _attempt(layout, flow, parameters) as run,
            closing(_connect(layout)) as db,
        ):
            yield Draft(layout, db, run)
    except (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        cause = str(error).splitlines()[0]
        raise PicsenseError(f"Could not write to {folder} ({cause}); mend that and run again.") from error


def is_outdated(layout: Layout) -> bool:
    """Whether an older picsense wrote the collection. Its draft then starts empty, for the migration to fill."""
    if (layout.format() or database.FORMAT) >= database.FORMAT:
        return False
    if not layout.snapshots():
        return True
    # A kill may have come between publishing and marking.
    with closing(database.connect(layout.published() / DATABASE, read_only=True)) as db:
        return database.stored_version(db) < database.FORMAT


@contextmanager
def _attempt(layout: Layout, flow: str, parameters: Mapping[str, object]) -> Iterator[int]:
    """Note a run's start and its failure, and yield its number."""
    earlier = read_attempts(layout)
    run = (earlier[-1].run if earlier else published_run(layout)) + 1
    attempt = Attempt(run, flow, json.loads(json.dumps(parameters, default=str)), now())
    if layout.draft.exists() and not earlier and is_outdated(layout):
        layout.draft.rename(layout.old_draft)
    if layout.draft.exists() and not (earlier and attempt.goes_on_with(earlier[-1])):
        shutil.rmtree(discarded := layout.draft.with_suffix(".partial"), ignore_errors=True)
        shutil.rmtree(layout.draft.rename(discarded))
    write_attempts(layout, [*earlier, attempt])
    try:
        yield run
    except Exception as error:
        if not is_interrupt(error):
            with suppress(OSError):  # the disk may be full
                write_attempts(layout, [*earlier, replace(attempt, error=str(error).partition("\n")[0])])
        raise


def _rewrite(path: Path) -> None:
    """DuckDB only masks the rows that are deleted, so the others are copied to a new file."""
    fresh = path.with_suffix(".partial")
    for left in path.parent.glob(f"{fresh.name}*"):
        left.unlink()
    with closing(database.connect(Path(":memory:"))) as db:
        old, new = (str(one).replace("'", "''") for one in (path, fresh))
        db.execute(f"ATTACH '{old}' AS old (READ_ONLY); ATTACH '{new}' AS new; COPY FROM DATABASE old TO new")
        db.execute("DELETE FROM new.settings WHERE name = ?", [SCRUB])
        db.execute("CHECKPOINT new")
    fresh.replace(path)


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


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
    if not layout.draft.exists() and layout.snapshots() and not is_outdated(layout):
        standby.take(layout)
    elif not layout.draft.exists():
        partial = layout.draft.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        with closing(database.connect(partial / DATABASE)) as db, database.transaction(db):
            database.create(db)
        partial.rename(layout.draft)
    return database.connect(layout.draft / DATABASE)
