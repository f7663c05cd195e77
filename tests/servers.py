"""Real HTTP servers on loopback."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def serving(handler, host="127.0.0.1") -> Iterator[str]:
    """Run a request handler class, and yield its address with no closing slash."""
    server = Server((host, 0), handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://{host}:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def serving_folder(folder):
    return serving(partial(QuietFiles, directory=str(folder)))


class Scripted:
    """A server whose answers a test writes. A route is bytes, text, (status, headers, body), or a function
    that takes the request's handler and returns one of those, or None if it has answered by itself."""

    def __init__(self):
        self.routes, self.requests, self.address = {}, [], None

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def handler(self):
        scripted = self

        class Handler(QuietFiles):
            def do_GET(self):
                scripted.answer(self)

        return Handler

    def answer(self, request):
        self.requests.append(
            SimpleNamespace(path=request.path, headers=request.headers, time=time.monotonic())
        )
        route = self.routes.get(request.path) or self.routes.get(
            request.path.partition("?")[0], (404, {}, b"")
        )
        route = route(request) if callable(route) else route
        if route is None:
            return
        status, headers, body = route if isinstance(route, tuple) else (200, {}, route)
        if isinstance(body, str):
            headers, body = {"Content-Type": "text/html; charset=utf-8", **headers}, body.encode()
        if "ETag" in headers and request.headers["If-None-Match"] == headers["ETag"]:
            status, body = 304, b""
        request.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            request.send_header(name, value)
        request.end_headers()
        with suppress(ConnectionError):
            request.wfile.write(body)


@contextmanager
def scripted() -> Iterator[Scripted]:
    server = Scripted()
    with serving(server.handler()) as server.address:
        yield server
