"""A Prefect process worker that ends, with its flow runs, when its parent does: `… worker_process POOL`."""

import asyncio
import os
import signal
import sys
import threading

from picsense.flows.processes import when_parent_ends

POLL_SECONDS = "2"
GRACE_SECONDS = 3


def stop() -> None:
    """The runs are in this process's group. They get a moment to tell the server that they were stopped."""
    threading.Timer(GRACE_SECONDS, os.killpg, (0, signal.SIGKILL)).start()
    os.killpg(0, signal.SIGTERM)


async def work(pool: str) -> None:
    from prefect.workers.process import ProcessWorker

    await ProcessWorker(pool).start()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: None)
    when_parent_ends(stop)
    os.environ.setdefault("PREFECT_WORKER_QUERY_SECONDS", POLL_SECONDS)
    asyncio.run(work(sys.argv[1]))
