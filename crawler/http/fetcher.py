"""One address to one response, with the guard, robots.txt and the host's pace applied on every hop."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from http import HTTPStatus

from scrapy.http import Response
from w3lib.url import safe_url_string

from picsense.crawler.addresses import Origin, is_web, origin_of, without_credentials
from picsense.crawler.http.guard import Guard
from picsense.crawler.http.headers import conditions_for, header, retry_after
from picsense.crawler.http.pace import WIKIMEDIA, Pace, limits_of
from picsense.crawler.http.refusal import Outage, Refusal, Silence
from picsense.crawler.http.robots import Robots
from picsense.crawler.http.transport import Ask

TRANSFERS = 64
MAX_REDIRECTS = 10
MAX_URL_LENGTH = 4000
RETRY_WAITS_SECONDS = (0.5, 2.0)
REDIRECTS = frozenset({301, 302, 303, 307, 308})
KEEPING_METHOD = frozenset({307, 308})
BUSY = frozenset({429, 503})
PASSING_ERRORS = BUSY | {408, 500, 502, 504}
GONE = frozenset({404, 410})
REDIRECTED = "redirected"  # a response's flag
ACCEPT_PAGES = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
PICTURE_HEADERS = {"Accept": "image/*,*/*;q=0.5", "Accept-Encoding": "identity"}
_SAFE_URL = re.compile(r"https?://[a-z\d.-]+(?::\d{1,5})?/[\w./=&?~-]*", re.ASCII)

Send = Callable[[Ask], Awaitable[Response]]


@dataclass
class _Site:
    pace: Pace
    robots: asyncio.Task[Robots] | None = None


class Fetcher:
    """Every method raises `Refusal` where an address gives nothing."""

    def __init__(self, guard: Guard, send_for_picture: Send, send: Send) -> None:
        self._guard, self._send_for_picture, self._send = guard, send_for_picture, send
        self._transfers = asyncio.Semaphore(TRANSFERS)
        self._paces: dict[str, Pace] = {}
        self._sites: dict[Origin, _Site] = {}
        self.connections: int | None = None
        """A service's own limit, at whatever address it is reached."""

    async def get(self, url: str, headers: Mapping[str, str]) -> Response:
        """A 2xx response, after any redirects."""
        return _accepted(await self.follow(Ask(url, headers)))

    async def picture(self, url: str, page: str | None, version: str | None = None) -> Response:
        """As `get`; or a 304, if `version` still holds."""
        ask = Ask(url, PICTURE_HEADERS | referring(page))
        return _accepted(
            await self._follow(ask, lambda hop: self._hop(hop, version, self._send_for_picture)), version
        )

    async def page(self, url: str, headers: Mapping[str, str], version: str | None) -> Response:
        """A 2xx response, a redirect or, if `version` still holds, a 304."""
        return _accepted(await self._hop(Ask(url, headers), version, self._send), version)

    async def follow(self, ask: Ask) -> Response:
        """Whatever answers, after any redirects."""
        return await self._follow(ask, lambda hop: self._hop(hop, None, self._send))

    async def call(self, url: str, headers: Mapping[str, str]) -> Response:
        """As `follow`, for what robots.txt does not govern: APIs, and itself."""
        return await self._follow(Ask(url, headers), lambda hop: self._insist(_spelt_safely(hop), self._send))

    async def robots(self, url: str) -> Robots:
        site = self._site(origin := origin_of(url))
        site.robots = site.robots or asyncio.create_task(self._read_robots(origin))
        return site.robots.result() if site.robots.done() else await asyncio.shield(site.robots)

    def pace(self, url: str) -> Pace:
        """Raises Refusal for all that the guard can tell from the address alone."""
        return self._site(origin_of(url)).pace

    async def _follow(self, ask: Ask, hop: Send) -> Response:
        for redirects in range(MAX_REDIRECTS + 1):
            response = await hop(ask)
            if not (target := redirect_target(response)):
                if redirects:
                    response.flags.append(REDIRECTED)
                return response
            headers = {name: text for name, text in ask.headers.items() if name.lower() != "authorization"}
            ask = Ask(target, headers, *(ask[2:] if response.status in KEEPING_METHOD else ()))
        raise Refusal("too many redirects")

    async def _hop(self, ask: Ask, version: str | None, send: Send) -> Response:
        ask = _spelt_safely(ask)
        if conditions := conditions_for(ask.url, version):
            ask = ask._replace(headers={**ask.headers, **conditions})
        (await self.robots(ask.url)).check(ask.url)
        return await self._insist(ask, send)

    def _site(self, origin: Origin) -> _Site:
        if origin not in self._sites:
            self._guard.check_origin(origin)
            limits = limits_of(origin.host)
            machine = "wikimedia" if limits is WIKIMEDIA else _machine(origin)
            limits = replace(limits, connections=self.connections or limits.connections)
            self._sites[origin] = _Site(self._paces.setdefault(machine, Pace(limits, self._transfers)))
        return self._sites[origin]

    async def _read_robots(self, origin: Origin) -> Robots:
        try:
            robots = Robots.from_response(await self.call(f"{origin}/robots.txt", {}))
        except Refusal as refusal:
            return Robots(closed=str(refusal))
        self._site(origin).pace.slow_to(robots.delay)
        return robots

    async def _insist(self, ask: Ask, send: Send) -> Response:
        pace = self.pace(ask.url)
        for wait in RETRY_WAITS_SECONDS if ask.method == "GET" else ():
            try:
                response = await _try(ask, pace, send)
            except Outage:
                pass
            else:
                if response.status not in PASSING_ERRORS:
                    return response
            await asyncio.sleep(wait)
        return await _try(ask, pace, send)


async def _try(ask: Ask, pace: Pace, send: Send) -> Response:
    async with pace.turn():
        try:
            response = await send(ask)
        except Outage, Silence:
            pace.note_failure()
            raise
        if response.status in BUSY:
            pace.note_busy(response.status, retry_after(response) or RETRY_WAITS_SECONDS[-1])
        else:
            pace.note_answer(len(response.body))
        return response


def _accepted(response: Response, version: str | None = None) -> Response:
    status = response.status
    if status < HTTPStatus.MULTIPLE_CHOICES or status in REDIRECTS:
        return response
    if status == HTTPStatus.NOT_MODIFIED and conditions_for(response.url, version):
        return response
    raise Refusal(f"HTTP {status}", gone=status in GONE)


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


def _spelt_safely(ask: Ask) -> Ask:
    url = ask.url
    if not is_web(url):
        raise Refusal("not http(s)")
    if len(url) > MAX_URL_LENGTH:
        raise Refusal(f"bad address: over {MAX_URL_LENGTH} characters")
    try:
        origin_of(url := url if _SAFE_URL.fullmatch(url) else safe_url_string(url.partition("#")[0]))
    except ValueError as error:
        raise Refusal("bad address") from error
    return ask if url is ask.url else ask._replace(url=url)


@lru_cache(256)  # a page's pictures come together
def referring(page: str | None) -> dict[str, str]:
    """The header that names the embedding page, if that is on the web."""
    try:
        return {"Referer": safe_url_string(page.partition("#")[0])} if page and is_web(page) else {}
    except ValueError:
        return {}
