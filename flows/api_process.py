"""The process of a Prefect server: `python -m picsense.flows.api_process SOCKET`, in its home folder.

Unlike `prefect server start`, it takes over a socket that already listens, ends with its parent, and does not
load the migrations when the database has had them, which together save seconds on every run.
"""

import asyncio
import gc
import os
import socket
import sys
from importlib.metadata import version
from pathlib import Path

import uvicorn
from filelock import FileLock

from picsense.flows.processes import when_parent_ends

MIGRATED = Path("migrated")  # holds the release of Prefect that last migrated the database
GRACE_SECONDS = 2


def migrate() -> None:
    from prefect.server.database.alembic_commands import alembic_upgrade
    from prefect.utilities.asyncutils import run_sync_in_worker_thread

    with FileLock("migrate.lock"):
        if not MIGRATED.exists():  # whatever is there was cut short
            for file in Path().glob("prefect.db*"):
                file.unlink()
        elif MIGRATED.read_text() == version("prefect"):
            return
        asyncio.run(run_sync_in_worker_thread(alembic_upgrade))
        MIGRATED.write_text(version("prefect"))


def create_app() -> object:
    gc.disable()  # importing makes a million lasting objects, and searching them for cycles takes a second
    from prefect.server.api import server

    migrate()
    app = server.create_app()
    gc.freeze()
    gc.enable()
    return app


def serve(listener: socket.socket) -> None:
    config = uvicorn.Config(
        create_app, factory=True, log_level="error", lifespan="on", timeout_graceful_shutdown=GRACE_SECONDS
    )
    server = uvicorn.Server(config)
    when_parent_ends(lambda: setattr(server, "should_exit", True) if server.started else os._exit(0))
    config.load()  # outside the event loop, as the migrations run their own
    asyncio.run(server.serve([listener]))
    os._exit(0)  # all is stored, and the parent need not wait while the interpreter frees its objects


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
