"""What `picsense up` keeps running for Prefect: a server unless the user has one, the deployments and a worker."""

import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

from tzlocal import get_localzone_name

from picsense.flows import server
from picsense.flows.home import Home
from picsense.flows.processes import child_process
from picsense.storage.errors import PicsenseError, UsageError

POOL = "picsense"
WEB_ADDRESS = "PICSENSE_WEB_URL"
UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
LEAST_INTERVAL_SECONDS = 10
WATCH_SECONDS = 0.5


@dataclass(frozen=True)
class Services:
    ui: str
    password: str | None
    """None for the user's own server."""
    watch: Callable[[], None]
    """Returns only by raising, when the worker has stopped."""


@contextmanager
def prefect_services(
    collection: Path, web_address: str, listener: socket.socket, refresh: str | None, timezone: str | None
) -> Iterator[Services]:
    """`listener` is for our own server. `refresh` is an interval such as 6h, or a cron expression."""
    schedule, home = _schedule(refresh), Home()
    timezone = _checked_timezone(timezone)
    with ExitStack() as stack:
        stack.enter_context(server.environment(server.NO_TELEMETRY | {WEB_ADDRESS: web_address}))
        own = not server.users_api()
        if own:
            if home.standing_api():
                raise PicsenseError(
                    "`picsense up` is running already; stop it, or give this one another PREFECT_HOME."
                )
            api = stack.enter_context(server.own_server(home, _server_settings(home), listener))
            stack.enter_context(server.environment(server.client_settings(home, api)))
            stack.enter_context(home.announce(api))
        listener.close()
        _deploy(collection, schedule, timezone)
        log = stack.enter_context(home.log.open("a"))
        worker = stack.enter_context(
            child_process("picsense.flows.worker_process", POOL, cwd=home.folder, stdout=log, stderr=log)
        )

        def watch() -> None:
            while worker.poll() is None:
                time.sleep(WATCH_SECONDS)
            raise PicsenseError(f"Prefect's worker stopped; see {home.log}.")

        from prefect.settings import get_current_settings

        yield Services(str(get_current_settings().ui_url), home.password if own else None, watch)


def _server_settings(home: Home) -> dict[str, str]:
    return {
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": os.fspath(home.folder / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_UI_API_URL": "/api",
    }


def _schedule(refresh: str | None) -> dict[str, Any] | None:
    from prefect.client.schemas.schedules import CronSchedule

    if refresh is None:
        return None
    if (
        refresh[:-1].isdecimal()
        and (seconds := int(refresh[:-1]) * UNITS.get(refresh[-1], 0)) >= LEAST_INTERVAL_SECONDS
    ):
        return {"interval": seconds}
    try:
        return {"cron": CronSchedule(cron=refresh).cron}
    except ValueError as error:
        raise UsageError(
            '--refresh takes an interval from 10s, such as 30m, 6h or 1d, or a cron line such as "0 3 * * *".'
        ) from error


def _checked_timezone(name: str | None) -> str:
    if name and name not in available_timezones():
        raise UsageError(f"{name} is no time zone; name one such as Europe/Paris or UTC.")
    return name or get_localzone_name() or "UTC"


def _deploy(collection: Path, schedule: dict[str, Any] | None, timezone: str) -> None:
    """The deployments of prefect.yaml, for this collection."""
    import yaml
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.actions import DeploymentScheduleCreate, WorkPoolCreate
    from prefect.client.schemas.objects import ConcurrencyLimitConfig
    from prefect.client.schemas.schedules import construct_schedule
    from prefect.deployments.runner import RunnerDeployment
    from prefect.exceptions import ObjectAlreadyExists
    from prefect.types.entrypoint import EntrypointType
    from prefect.utilities.importtools import import_object
    from prefect.workers.process import ProcessWorker

    with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
        template = ProcessWorker.get_default_base_job_template()
        client.create_work_pool(WorkPoolCreate(name=POOL, type="process", base_job_template=template))
    for entry in yaml.safe_load((files("picsense.flows") / "prefect.yaml").read_bytes())["deployments"]:
        schedules = [
            DeploymentScheduleCreate(
                slug=one["slug"],
                schedule=construct_schedule(**(schedule or {"cron": one["cron"]}), timezone=timezone),
                active=bool(schedule),
            )
            for one in entry.get("schedules", [])
        ]
        limit = entry.get("concurrency_limit")
        RunnerDeployment.from_flow(
            import_object(entry["entrypoint"]),
            entry["name"],
            description=entry["description"],
            parameters={"collection": str(collection)},
            schedules=schedules,
            concurrency_limit=limit and ConcurrencyLimitConfig(**limit),
            work_pool_name=POOL,
            entrypoint_type=EntrypointType.MODULE_PATH,
        ).apply()
