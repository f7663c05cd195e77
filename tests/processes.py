"""Running picsense as its users do."""

import os
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

PICSENSE = (sys.executable, "-P", "-m", "picsense")


def eventually(check, seconds=120):
    """Wait for a check to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return found


@contextmanager
def started(*command, env=None, **options):
    """A process whose `family()` lists it and its descendants, which inherit a mark in their environment."""
    mark = uuid.uuid4().hex
    process = subprocess.Popen(
        list(map(str, command)), env={**(env or os.environ), "FAMILY": mark}, **options
    )

    def family():
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                found += [int(path.parent.name)] * (mark.encode() in path.read_bytes())
        return found

    process.family = family
    with process:
        try:
            yield process
        finally:
            process.kill()


def without_prefect(home):
    """An environment that names no Prefect server."""
    return {name: text for name, text in os.environ.items() if not name.startswith("PREFECT_")} | {
        "PREFECT_HOME": str(home)
    }
