"""Child processes that end with their parent, even when it is killed.

A child's standard input is a pipe that nobody writes to. The system closes it when the parent dies.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

STOP_SECONDS = 15


@contextmanager
def child_process(module: str, *arguments: str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Run a module that calls `when_parent_ends`. Ctrl-C reaches only the parent, which stops it in turn."""
    command = [sys.executable, "-P", "-m", module, *arguments]  # -P: import nothing from the current folder
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            try:
                process.communicate(timeout=STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()


def when_parent_ends(stop: Callable[[], object]) -> None:
    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop()

    threading.Thread(target=watch, daemon=True).start()
