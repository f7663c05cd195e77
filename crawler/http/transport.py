"""One request to one response. Scrapy's own download handlers cannot vet what they connect to."""

import asyncio
import os
import ssl
import sys
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import aiohttp
import aiohttp_socks
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from picsense.crawler.addresses import Origin, origin_of
from picsense.crawler.http.codings import MAX_BYTES, TOO_LARGE, decoded
from picsense.crawler.http.guard import Guard, GuardedResolver
from picsense.crawler.http.proxies import proxy_for
from picsense.crawler.http.refusal import Outage, Refusal, Silence

DEADLINE_SECONDS = 60.0
SILENCE_SECONDS = 20.0
HEADER_BYTES = 65_536  # security policies often outgrow aiohttp's 8 kB
READ_BUFFER_BYTES = 1 << 20
CONNECTOR: dict[str, Any] = {"limit": 0, "keepalive_timeout": 5}
FAILURES = (
    aiohttp.ClientError,
    aiohttp_socks.ProxyError,
    aiohttp_socks.ProxyTimeoutError,
    aiohttp_socks.ProxyConnectionError,
    OSError,
    EOFError,
    ValueError,
)


class Ask(NamedTuple):
    url: str
    headers: Mapping[str, str]
    method: str = "GET"
    body: bytes | None = None


class _Route(NamedTuple):
    session: aiohttp.ClientSession
    http_proxy: str | None


class Transport:
    def __init__(self, guard: Guard, agent: str) -> None:
        self._resolver = GuardedResolver(guard)
        self._headers = {"User-Agent": agent, "Accept-Encoding": "gzip, deflate, br, zstd"}
        self._sessions: dict[str | None, aiohttp.ClientSession] = {}
        self._routes: dict[Origin, _Route] = {}

    async def send(self, ask: Ask) -> Response:
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                return await self._send(ask)
        except FAILURES as error:
            raise _refusal(error) from error

    async def aclose(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _send(self, ask: Ask) -> Response:
        origin = origin_of(ask.url)
        session, proxy = self._routes.get(origin) or await self._route(origin)
        async with session.request(
            ask.method,
            URL(ask.url, encoded=True),
            headers=ask.headers,
            data=ask.body,
            proxy=proxy,
            ssl=self._tls if origin.scheme == "https" or proxy else True,
            allow_redirects=False,
        ) as answer:
            body = await _read_body(answer)
        if codings := answer.headers.getall("Content-Encoding", ()):
            body = decoded(body, ",".join(codings))
        response = Response(ask.url, answer.status, answer.raw_headers, body)
        if answer.headers.get("Content-Type", "").startswith("image/"):  # no text to find an encoding for
            return response
        response.headers.pop("Content-Encoding", None)
        return response.replace(cls=responsetypes.from_args(response.headers, ask.url, body=body))

    async def _route(self, origin: Origin) -> _Route:
        if proxy := proxy_for(origin):
            await self._resolver.vet_for_proxy(origin)
        if proxy not in self._sessions:
            self._sessions[proxy] = aiohttp.ClientSession(
                connector=self._connector(proxy),
                headers=self._headers,
                timeout=aiohttp.ClientTimeout(sock_connect=SILENCE_SECONDS, sock_read=SILENCE_SECONDS),
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                read_bufsize=READ_BUFFER_BYTES,
                max_field_size=HEADER_BYTES,
            )
        self._routes[origin] = _Route(
            self._sessions[proxy], proxy if proxy and proxy.startswith("http") else None
        )
        return self._routes[origin]

    def _connector(self, proxy: str | None) -> aiohttp.BaseConnector:
        if proxy and proxy.startswith("socks"):
            return aiohttp_socks.ProxyConnector.from_url(proxy, rdns=True, **CONNECTOR)
        # The user's proxy may well be private.
        return aiohttp.TCPConnector(
            resolver=aiohttp.ThreadedResolver() if proxy else self._resolver, **CONNECTOR
        )

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """OpenSSL reads the system's trust store only on Linux. Everywhere, its variables name another."""
        if sys.platform == "linux" or {"SSL_CERT_FILE", "SSL_CERT_DIR"} & os.environ.keys():
            return ssl.create_default_context()
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _refusal(error: Exception) -> Refusal:
    """No message of aiohttp's is passed on whole: many quote the address, which may hold an API key."""
    if any(isinstance(one, ssl.SSLCertVerificationError) for one in (error, error.__cause__)):
        return Refusal("bad certificate")
    match error:
        case TimeoutError() | aiohttp_socks.ProxyTimeoutError():
            return Silence("timed out")
        case aiohttp.ClientProxyConnectionError() | aiohttp_socks.ProxyConnectionError():
            return Outage("proxy failed: it cannot be reached")
        case aiohttp.ClientHttpProxyError() | aiohttp_socks.ProxyError():
            return Refusal(f"proxy failed: it answered {getattr(error, 'status', error)}")
        case aiohttp.ClientSSLError() | ssl.SSLError():
            return Refusal("unreachable: TLS failed")
        case aiohttp.ClientConnectorDNSError():
            return Outage("unreachable: no such host")
        case aiohttp.ClientConnectorError():
            return Outage(f"unreachable: {os.strerror(error.errno or 0).lower()}")
        case ValueError():
            return Refusal("bad address")
    return Outage("unreachable: the connection failed or broke off")


async def _read_body(answer: aiohttp.ClientResponse) -> bytes:
    if (answer.content_length or 0) > MAX_BYTES:
        raise Refusal(TOO_LARGE)
    chunks, size = [], 0
    while chunk := await answer.content.readany():
        chunks.append(chunk)
        if (size := size + len(chunk)) > MAX_BYTES:
            raise Refusal(TOO_LARGE)
    return b"".join(chunks)
