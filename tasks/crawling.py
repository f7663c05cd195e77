"""Running the crawler. Each source gets a process of its own, as Twisted's reactor cannot restart."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from os import environ
from pathlib import Path

from picsense.crawler.job import Job
from picsense.storage.batches import waiting_batches
from picsense.storage.errors import PicsenseError

POLL_SECONDS = 0.05
COMMAND = (sys.executable, "-P", "-m", "picsense.crawler")  # -P: the current folder is not on the path


def crawl(job: Job, secrets: Mapping[str, str] | None = None) -> Iterator[list[Path]]:
    """Yield the job's batches as they are sealed. The caller deletes each lot before asking for the next."""
    with crawler(job, secrets) as child:
        while child.poll() is None:
            yield from waiting_batches(job.inbox)
            with suppress(subprocess.TimeoutExpired):
                child.wait(POLL_SECONDS)
        yield from waiting_batches(job.inbox, abandoned=True)


@contextmanager
def crawler(job: Job, secrets: Mapping[str, str] | None) -> Iterator[subprocess.Popen[bytes]]:
    """The crawler ends when its input closes, so it cannot outlive this process."""
    environment = {**environ, **(secrets or {})}
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            COMMAND, stdin=subprocess.PIPE, stdout=complaints, stderr=complaints, env=environment, bufsize=0
        ) as child,
    ):
        assert child.stdin
        child.stdin.write(job.model_dump_json().encode() + b"\n")
        yield child
        if child.returncode:
            complaints.seek(0)
            lines = complaints.read().decode(errors="replace").strip().splitlines()
            cause = lines[-1] if lines else f"the crawler was stopped by signal {-child.returncode}"
            raise PicsenseError(f"Reading {job.source} broke off: {cause}")
