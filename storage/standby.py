"""The standby: a copy of the published snapshot, which the next run takes as its draft.

It is made from an older snapshot that nobody reads any more, by writing only the blocks that differ and
linking the segments. So a snapshot stays one plain DuckDB file, and a run still writes about what it added.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import duckdb

from picsense.storage import database
from picsense.storage.layout import DATABASE, SEGMENTS, Layout

BLOCK_BYTES = 1 << 17


def take(layout: Layout) -> None:
    """Make the draft, as a copy of the published snapshot."""
    _ready(layout).rename(layout.draft)


def renew(layout: Layout) -> None:
    """After publishing, drop the old snapshots. One that is still being read stays, to be the next standby."""
    for old in layout.snapshots()[:-2]:
        shutil.rmtree(old, ignore_errors=True)
    if not any(map(_is_read, layout.snapshots()[:-1])):
        try:
            _ready(layout)
        except OSError:  # a full disk is for the next run to report
            shutil.rmtree(layout.standby, ignore_errors=True)


def discard(layout: Layout) -> None:
    """Leave nothing but the published snapshot."""
    for old in (*layout.snapshots()[:-1], *layout.standby.glob("*")):
        shutil.rmtree(old)


def _ready(layout: Layout) -> Path:
    *older, published = layout.snapshots()
    ready, partial = layout.standby / published.name, layout.standby / "partial"
    if not ready.exists():
        layout.standby.mkdir(exist_ok=True)
        outdated = [*layout.standby.iterdir(), *(old for old in older if not _is_read(old))]
        if outdated and not partial.exists():
            outdated[0].rename(partial)
        partial.mkdir(exist_ok=True)
        for left in partial.iterdir():
            if left.is_dir():
                shutil.rmtree(left)
            elif left.name != DATABASE or left.stat().st_nlink > 1:  # the other link may be a backup's
                left.unlink()
        _mirror(published / DATABASE, partial / DATABASE)
        if (published / SEGMENTS).exists():
            shutil.copytree(published / SEGMENTS, partial / SEGMENTS, copy_function=_link)
        partial.rename(ready)
    return ready


def _is_read(snapshot: Path) -> bool:
    """DuckDB lets nobody write a file that this process or another has open."""
    with suppress(duckdb.Error):
        database.connect(snapshot / DATABASE).close()
        return False
    return True


def _mirror(source: Path, target: Path) -> None:
    target.touch()
    with source.open("rb") as wanted, target.open("r+b") as copy:
        while block := wanted.read(BLOCK_BYTES):
            if block != copy.read(len(block)):
                copy.seek(wanted.tell() - len(block))
                copy.write(block)
        copy.truncate()


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # FAT and some network drives have no links
        shutil.copyfile(source, target)
