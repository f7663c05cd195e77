"""The Prefect API that a run reports to: the user's own, that of `picsense up`, or a temporary one.

Importing this module does not import Prefect, so a server can start while the caller does that.
"""

import inspect
import os
import socket
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from picsense.crawler.http.proxies import proxy_variables
from picsense.flows.home import Home
from picsense.flows.processes import child_process
from picsense.storage.errors import PicsenseError

LOOPBACK = "127.0.0.1"
PROBE_SECONDS = 10
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
QUIET = {
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_HANDLERS_DEBUG_LEVEL": "CRITICAL",
}
TEMPORARY = {
    "PREFECT__SERVER_EPHEMERAL": "1",  # no UI, and no services but those that record the run
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    # Stored events are pruned on starting, which locks out the run's first request; its retry waits 2 s.
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
}

_lock = threading.Lock()
_holders = 0
_shared = ExitStack()


@contextmanager
def prefect_api(quiet: bool = True) -> Iterator[None]:
    """Give the flows called inside an API. Nested and concurrent uses share the first one's.

    Args:
        quiet: Keep Prefect's log lines off the terminal. They still reach its UI.
    """
    global _holders
    if _inside_flow_run():
        yield
        return
    with _lock:
        if not _holders:
            _shared.enter_context(_connected(quiet))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _shared.close()


def is_watched() -> bool:
    """Whether a run may have a lasting server to report to. A Prefect profile may name one."""
    home = Home()
    profiles = Path(os.environ.get("PREFECT_PROFILES_PATH") or home.folder.parent / "profiles.toml")
    return bool(
        os.environ.get("PREFECT_API_URL") or profiles.exists() or home.standing_api() or _inside_flow_run()
    )


@contextmanager
def _connected(quiet: bool) -> Iterator[None]:
    with environment(NO_TELEMETRY | proxy_variables() | (QUIET if quiet else {})), ExitStack() as ours:
        # Only Prefect can tell whether a profile names an API, and ours starts while it is imported.
        settings = {} if os.environ.get("PREFECT_API_URL") else ours.enter_context(_our_api())
        if users_api():
            ours.close()
        else:
            ours.enter_context(environment(settings))
            ours.callback(flush_reports)
        yield


@contextmanager
def _our_api() -> Iterator[dict[str, str]]:
    home = Home()
    with ExitStack() as stack:
        yield client_settings(home, home.standing_api() or stack.enter_context(own_server(home, TEMPORARY)))


@contextmanager
def own_server(
    home: Home, settings: Mapping[str, str], listener: socket.socket | None = None
) -> Iterator[str]:
    """Start a server and yield its API's address at once: requests wait on the socket until it is ready."""
    with ExitStack() as stack:
        with listener or socket.create_server((LOOPBACK, 0)) as listener, home.log.open("a") as log:
            origin = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
            variables = {name: text for name, text in os.environ.items() if not name.startswith("PREFECT_")}
            variables |= NO_TELEMETRY | {
                "PREFECT_HOME": str(home.folder),
                "PREFECT_SERVER_API_AUTH_STRING": home.password,
                "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,
                "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
                **settings,
            }
            options = {"cwd": home.folder, "env": variables, "stdout": log, "stderr": log}
            handle = listener.fileno()
            process = stack.enter_context(
                child_process("picsense.flows.api_process", str(handle), pass_fds=[handle], **options)
            )
        try:
            yield f"{origin}/api"
        finally:
            if process.poll():
                raise PicsenseError(
                    f"Prefect's server stopped; see {home.log}, or delete its folder to start anew."
                )


def client_settings(home: Home, api: str) -> dict[str, str]:
    return {
        "PREFECT_API_URL": api,
        "PREFECT_API_AUTH_STRING": home.password,
        "PREFECT_CLIENT_CSRF_SUPPORT_ENABLED": "false",
        "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
        **proxy_variables(),
    }


def users_api() -> str | None:
    """The API that the user's environment or Prefect profile names, checked to answer."""
    import httpx
    from prefect.client.orchestration import get_client
    from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, get_current_settings, temporary_settings

    if not (api := get_current_settings().api.url):
        return None
    try:
        with temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}):
            get_client({"timeout": PROBE_SECONDS}, sync_client=True).read_flows(limit=1)
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise PicsenseError(
            f"Cannot use the Prefect API at {api} ({cause}); start that server, or unset PREFECT_API_URL."
        ) from error
    return api


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set variables for Prefect, in this process and its children."""
    before = {name: os.environ.get(name) for name in variables}
    _set_variables(variables)
    try:
        yield
    finally:
        _set_variables(before)


def _set_variables(variables: Mapping[str, str | None]) -> None:
    for name, text in variables.items():
        if text is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = text
    if "prefect" in sys.modules:  # it read the environment when it was imported
        from prefect.context import refresh_global_settings_context
        from prefect.logging.configuration import setup_logging

        refresh_global_settings_context()
        if QUIET.keys() & variables.keys():
            setup_logging()


def flush_reports() -> None:
    """Send the logs and task states that Prefect still has queued, while the server is there."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.utilities.asyncutils import run_coro_as_sync

    async def flush() -> None:
        for worker in (APILogWorker, EventsWorker):
            if inspect.isawaitable(drained := worker.drain_all(timeout=PROBE_SECONDS)):
                await drained

    run_coro_as_sync(flush())


def _inside_flow_run() -> bool:
    if "prefect" not in sys.modules:
        return False
    from prefect.context import FlowRunContext, TaskRunContext

    return bool(FlowRunContext.get() or TaskRunContext.get())
