"""A Prefect process worker that ends, with its flow runs, when its parent does: `… worker_process POOL`."""

import asyncio
import os
import signal
import sys
from contextlib import suppress

import psutil

from picsense.flows.processes import when_parent_ends

POLL_SECONDS = "2"
GRACE_SECONDS = 3


def stop() -> None:
    """Prefect starts each run in a session of its own. They get a moment to tell the server that they end."""
    for ending, seconds in ((signal.SIGTERM, GRACE_SECONDS), (signal.SIGKILL, 0)):
        runs = psutil.Process().children(recursive=True)
        for run in runs:
            with suppress(psutil.NoSuchProcess):
                run.send_signal(ending)
        psutil.wait_procs(runs, seconds)
    os._exit(0)


async def work(pool: str) -> None:
    from prefect.workers.process import ProcessWorker

    await ProcessWorker(pool).start()


if __name__ == "__main__":
    when_parent_ends(stop)
    os.environ.setdefault("PREFECT_WORKER_QUERY_SECONDS", POLL_SECONDS)
    asyncio.run(work(sys.argv[1]))
