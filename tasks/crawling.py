"""Running the crawler. Each source gets a process of its own, as Twisted's reactor cannot restart."""

import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from os import environ
from pathlib import Path

from picsense.crawler.job import Job
from picsense.storage.errors import PicsenseError, TransientError

POLL_SECONDS = 0.1
COMMAND = (sys.executable, "-P", "-m", "picsense.crawler")  # -P: the current folder is not on the path


def crawl(job: Job, lease: Path, secrets: Mapping[str, str]) -> None:
    """Read a source into its inbox, here or on a worker, for as long as the folder `lease` is there.

    The crawler ends when its input closes, so it cannot outlive this process either.
    """
    if not job.collection.is_dir():
        raise PicsenseError(
            f"A Dask worker has no folder {job.collection}; mount it there under the same path."
        )
    with tempfile.TemporaryFile() as complaints:
        with subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=complaints,
            stderr=complaints,
            env={**environ, **secrets},
            bufsize=0,
        ) as child:
            assert child.stdin
            child.stdin.write(job.model_dump_json().encode() + b"\n")
            while child.poll() is None and lease.exists():
                with suppress(subprocess.TimeoutExpired):
                    child.wait(POLL_SECONDS)
        if child.returncode:
            complaints.seek(0)
            lines = complaints.read().decode(errors="replace").strip().splitlines()
            killed = child.returncode == -signal.SIGKILL  # as when memory runs short
            cause = lines[-1] if lines else "the crawler was stopped"
            raise (TransientError if killed else PicsenseError)(f"Reading {job.source} broke off: {cause}")
