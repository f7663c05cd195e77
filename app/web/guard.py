"""Who may ask, and what a browser may do with the answer."""

import hmac
import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": CONTENT_POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Guard:
    """Refuses other sites' requests and, where there is a token, everyone who lacks it."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app = app
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        if _from_another_site(request):
            return _refusal(403, "Requests from other sites are refused.")
        if self.token:
            return _admit(request, self.token)
        # Any site can point a name of its own at 127.0.0.1, but its pages then send that name.
        if not is_loopback(_host_name(request)):
            return _refusal(403, "This host name is refused; open 127.0.0.1, or serve with --token.")
        return None


def _host_name(request: Request) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    return ""


def _from_another_site(request: Request) -> bool:
    """Following a link to the app is not held against a site."""
    headers = request.headers
    if "origin" in headers:
        return headers["origin"].partition("://")[2] != headers.get("host")
    foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return foreign and headers.get("sec-fetch-dest") != "document"


def _admit(request: Request, token: str) -> Response | None:
    """A token in the address is swapped for a cookie, so that it leaves the address bar."""
    cookie = f"picsense-{request.scope['server'][1]}"  # browsers share cookies between a host's ports
    pass_key = hmac.new(token.encode(), b"cookie", "sha256").hexdigest()
    if _same(request.headers.get("authorization"), f"Bearer {token}"):
        return None
    if request.method == "GET" and _same(request.query_params.get("token"), token):
        rest = request.url.remove_query_params("token")
        response = RedirectResponse(f"/{rest.path.lstrip('/')}?{rest.query}".removesuffix("?"), 303)
        response.set_cookie(cookie, pass_key, httponly=True, samesite="lax")
        return response
    if _same(request.cookies.get(cookie), pass_key):
        return None
    refusal = _refusal(401, "This needs the token; add ?token=… to the address, or send it as a bearer.")
    refusal.headers["WWW-Authenticate"] = "Bearer"
    return refusal


def _same(given: str | None, secret: str) -> bool:
    return given is not None and hmac.compare_digest(given.encode(), secret.encode())


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
