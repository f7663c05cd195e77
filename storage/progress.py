"""A running flow's progress, left in the collection's folder for the web app to show."""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass

from filelock import FileLock, Timeout

from picsense.storage.layout import Layout
from picsense.storage.pictures import write_whole

SECONDS_APART = 0.3


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int | None
    process: int
    """The writer's process id."""


class ProgressNote:
    """For the holder of the writer's lock."""

    def __init__(self, layout: Layout) -> None:
        self._path, self._task, self._written = layout.progress, ("", False), 0.0

    def write(self, stage: str, done: int, total: int | None) -> None:
        task = stage, total is not None
        if task != self._task or time.monotonic() - self._written >= SECONDS_APART:
            write_whole(self._path, json.dumps([stage, done, total, os.getpid()]).encode())
            self._task, self._written = task, time.monotonic()

    def close(self) -> None:
        self._path.unlink(missing_ok=True)


def read_progress(layout: Layout) -> Progress | None:
    """A killed run leaves its note behind, but not its lock."""
    with suppress(OSError):
        note = layout.progress.read_bytes()
        try:
            with FileLock(layout.lock, blocking=False):
                layout.progress.unlink()
        except Timeout:
            return Progress(*json.loads(note))
    return None
