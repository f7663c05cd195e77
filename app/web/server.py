"""Listening on a port."""

import errno
import json
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import uvicorn
from threadpoolctl import threadpool_limits

from picsense.storage.errors import PicsenseError, UsageError
from picsense.web.app import create_app
from picsense.web.guard import is_loopback

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(8765, 8785)
LARGE_BLOCK = 30_000_000
SECONDS_TO_FINISH = 2  # for requests under way when the server is stopped


def serve(
    folder: Path | None,
    *,
    host: str = LOOPBACK,
    port: int | None = None,
    token: str | None = None,
    query: str | None = None,
    browse: bool = True,
    as_json: bool = False,
) -> None:
    """Serve until Ctrl-C. With `browse`, a person at a terminal gets the app opened, on `query` if given."""
    with listen(host, port, token) as listener:
        server = _server(folder, token)
        announce(_address(listener), query, browse=browse and not token, as_json=as_json)
        if token:
            print("Add ?token=YOUR-TOKEN to the address on the first visit.", file=sys.stderr, flush=True)
        with suppress(KeyboardInterrupt):
            server.run([listener])


def announce(address: str, query: str | None, *, browse: bool = True, as_json: bool = False) -> None:
    address += f"search?{urlencode({'q': query})}" if query else ""
    print(f"picsense is at {address} (Ctrl-C stops it)", file=sys.stderr, flush=True)
    if as_json:
        print(json.dumps({"web": address}), flush=True)
    if browse and _someone_is_watching():
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()


@contextmanager
def serving(
    folder: Path | None, *, host: str = LOOPBACK, port: int | None = None, token: str | None = None
) -> Iterator[str]:
    """Serve on a thread, and yield the address with a closing slash."""
    with listen(host, port, token) as listener:
        server = _server(folder, token)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        address = _address(listener)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


def listen(host: str, port: int | None, token: str | None, usual: range = USUAL_PORTS) -> socket.socket:
    """With no port named, the first usual one that is free, or else any."""
    if not token and not is_loopback(host):
        raise UsageError(f"Listening on {host} lets other machines in; give --token or set PICSENSE_TOKEN.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in (*usual, 0) if port is None else (port,):
        try:
            listener = socket.create_server((host, candidate), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise PicsenseError(f"Cannot listen: {error.strerror}; change --host or --port.") from error
        else:
            # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise PicsenseError(
        f"Port {port} is in use; name another with --port, or leave it out to get a free one."
    )


def _server(folder: Path | None, token: str | None) -> uvicorn.Server:
    # Having freed a block this large, glibc reuses such memory. Fresh pages cost a search an eighth of its time.
    bytes(LARGE_BLOCK)
    # Requests run side by side, and BLAS threads spin while they wait for a core.
    threadpool_limits(1, "blas")
    config = uvicorn.Config(
        create_app(folder, token),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def _someone_is_watching() -> bool:
    """With no display, `webbrowser` would start a text browser in our terminal."""
    display = sys.platform in ("darwin", "win32") or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    return bool(display) and sys.stderr.isatty()
