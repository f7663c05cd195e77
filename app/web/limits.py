"""How much a request may send."""

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MOST_BYTES = 50_000_000


class BodyLimit:
    """The server reads no more than the stated length, so checking that is enough."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, answer = Headers(raw=scope.get("headers", [])), self.app
        if "transfer-encoding" in headers:
            answer = JSONResponse({"detail": "A request must state its length."}, 411)
        elif int(headers.get("content-length", 0)) > MOST_BYTES:
            answer = JSONResponse({"detail": f"That is over {MOST_BYTES // 10**6} MB; send less."}, 413)
        await answer(scope, receive, send)
