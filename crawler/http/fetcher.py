"""One address to one response, with the guard, robots.txt and the host's pace applied on every hop."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus

from scrapy import Request
from scrapy.exceptions import DecompressionError, IgnoreRequest
from scrapy.http import Response
from w3lib.url import safe_url_string

from picsense.crawler.addresses import Origin, is_web, origin_of, without_credentials
from picsense.crawler.http.codings import TOO_LARGE
from picsense.crawler.http.guard import Guard
from picsense.crawler.http.headers import conditions_for, header, retry_after
from picsense.crawler.http.pace import Pace
from picsense.crawler.http.refusal import Outage, Refusal, Silence
from picsense.crawler.http.robots import Robots

TRANSFERS = 64
MAX_REDIRECTS = 10
MAX_URL_LENGTH = 4000
RETRY_WAITS_SECONDS = (0.5, 2.0)
REDIRECTS = frozenset({301, 302, 303, 307, 308})
BUSY = frozenset({429, 503})
PASSING_ERRORS = BUSY | {408, 500, 502, 504}
REDIRECTED = "redirected"  # a response's flag
GONE = frozenset({404, 410})


@dataclass
class _Site:
    pace: Pace
    robots: asyncio.Task[Robots] | None = None


class Fetcher:
    """Every method raises `Refusal` where an address gives nothing."""

    def __init__(self, download: Callable[[Request], Awaitable[Response]], guard: Guard) -> None:
        self._download, self._guard = download, guard
        self._transfers = asyncio.Semaphore(TRANSFERS)
        self._paces: dict[str, Pace] = {}
        self._sites: dict[Origin, _Site] = {}

    async def get(self, url: str, headers: Mapping[str, str], version: str | None = None) -> Response:
        """A 2xx response or, if `version` still holds, a 304; after any redirects."""
        for redirects in range(MAX_REDIRECTS + 1):
            response = await self.hop(url, headers, version)
            if not (target := redirect_target(response)):
                if redirects:
                    response.flags.append(REDIRECTED)
                return response
            url = target
        raise Refusal("too many redirects")

    async def hop(self, url: str, headers: Mapping[str, str], version: str | None = None) -> Response:
        """As `get`, but a redirect is returned."""
        request = _request(url, headers)
        conditions = conditions_for(request.url, version)
        request.headers.update(conditions)
        (await self.robots(request.url)).check(request.url)
        response = await self._send(request)
        status = response.status
        if status < HTTPStatus.MULTIPLE_CHOICES or status in REDIRECTS:
            return response
        if status == HTTPStatus.NOT_MODIFIED and conditions:
            return response
        raise Refusal(f"HTTP {status}", gone=status in GONE)

    async def call(self, url: str) -> Response:
        """Whatever answers, after any redirects, for what robots.txt does not govern: APIs, and itself."""
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._send(_request(url, {}))
            if not (target := redirect_target(response)):
                break
            url = target
        return response

    async def robots(self, url: str) -> Robots:
        site = self._site(origin := origin_of(url))
        site.robots = site.robots or asyncio.create_task(self._read_robots(origin))
        return await asyncio.shield(site.robots)

    def pace(self, url: str) -> Pace:
        return self._site(origin_of(url)).pace

    def _site(self, origin: Origin) -> _Site:
        if origin not in self._sites:
            self._guard.check_origin(origin)
            pace = self._paces.setdefault(_machine(origin), Pace(origin.host, self._transfers))
            self._sites[origin] = _Site(pace)
        return self._sites[origin]

    async def _read_robots(self, origin: Origin) -> Robots:
        try:
            robots = Robots.from_response(await self.call(f"{origin}/robots.txt"))
        except Refusal as refusal:
            return Robots(closed=str(refusal))
        self._site(origin).pace.slow_to(robots.delay)
        return robots

    async def _send(self, request: Request) -> Response:
        pace = self.pace(request.url)
        for wait in RETRY_WAITS_SECONDS:
            try:
                response = await self._try(request, pace)
            except Outage:
                pass
            else:
                if response.status not in PASSING_ERRORS:
                    return response
            await asyncio.sleep(wait)
        return await self._try(request, pace)

    async def _try(self, request: Request, pace: Pace) -> Response:
        async with pace.turn():
            try:
                response = await self._download(request)
            except Outage, Silence:
                pace.note_failure()
                raise
            except IgnoreRequest as error:  # the decompressor's way of refusing
                raise Refusal(f"{TOO_LARGE} unpacked, or packed twice") from error
            except DecompressionError as error:
                raise Refusal("bad response: it cannot be decompressed") from error
            if response.status in BUSY:
                pace.note_failure()
                pace.pause(retry_after(response) or RETRY_WAITS_SECONDS[0])
            else:
                pace.note_answer()
            return response


def redirect_target(response: Response) -> str | None:
    if response.status not in REDIRECTS:
        return None
    if not (location := header(response, "Location")):
        raise Refusal("bad response: a redirect to nowhere")
    try:
        return without_credentials(response.urljoin(location)).partition("#")[0]
    except ValueError as error:
        raise Refusal("bad response: a redirect to a malformed address") from error


def _machine(origin: Origin) -> str:
    """http and https share their limits; a server on a port of its own has its own."""
    return str(origin).partition("://")[2]


def _request(url: str, headers: Mapping[str, str]) -> Request:
    if not is_web(url):
        raise Refusal("not http(s)")
    if len(url) > MAX_URL_LENGTH:
        raise Refusal(f"bad address: over {MAX_URL_LENGTH} characters")
    try:
        request = Request(url.partition("#")[0], headers=dict(headers))
        origin_of(request.url)
    except ValueError as error:
        raise Refusal("bad address") from error
    return request


def referring(page: str | None) -> dict[str, str]:
    """The header that names the embedding page, if that is on the web."""
    try:
        return {"Referer": safe_url_string(page.partition("#")[0])} if page and is_web(page) else {}
    except ValueError:
        return {}
