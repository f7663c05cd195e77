"""Answering a page's requests through the fetcher, and so under the guard, robots.txt, the pace and the limits."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from playwright.async_api import Error, Request, Route, WebSocketRoute
from scrapy.http import Response

from picsense.crawler.addresses import is_web, without_credentials
from picsense.crawler.http.fetcher import Fetcher
from picsense.crawler.http.headers import check_opt_outs, header, robots_directives
from picsense.crawler.http.refusal import Refusal
from picsense.crawler.http.transport import Ask
from picsense.crawler.output import Output
from picsense.storage.records import Skip, Unchanged

MAX_REQUESTS, MAX_BYTES = 2000, 500_000_000  # of one page, pictures aside
CACHE_BYTES = 64_000_000
SHARED = frozenset({"script", "stylesheet"})
RELAYED = SHARED | {"fetch", "xhr"}
METHODS = frozenset({"GET", "HEAD", "POST"})
OURS = frozenset({"user-agent", "cookie", "host", "accept-encoding", "content-length"})
UNDONE = frozenset({"content-encoding", "content-length", "transfer-encoding", "set-cookie", "link"})
# The crawler downloads a picture itself, once and at the size that it chooses. The page gets this.
STAND_IN = '<svg xmlns="http://www.w3.org/2000/svg" width="640" height="480"/>'


@dataclass
class Network:
    """What the pages of one crawl share."""

    fetcher: Fetcher
    output: Output

    def __post_init__(self) -> None:
        self._cache: dict[str, asyncio.Task[Response]] = {}
        self._cached_bytes = 0
        self._refused: set[str] = set()

    async def shared(self, ask: Ask) -> Response:
        if self._cached_bytes > CACHE_BYTES:
            self._cache, self._cached_bytes = {}, 0
        if ask.url in self._cache:
            return await asyncio.shield(self._cache[ask.url])
        task = self._cache[ask.url] = asyncio.create_task(self.fetcher.follow(ask))
        response = await asyncio.shield(task)
        self._cached_bytes += len(response.body)
        return response

    def refuse(self, url: str, reason: str) -> None:
        if url not in self._refused:
            self._refused.add(url)
            self.output.write(Skip(url, reason))


class Relay:
    """One page's."""

    def __init__(self, network: Network, page: Response) -> None:
        self._network = network
        self._page: Response | None = page
        self._requests = self._bytes = 0
        self.pending: set[asyncio.Task[None]] = set()
        self.asked: set[str] = set()
        self.links: list[str] = []
        """Where its scripts and frames would have led."""
        self.pictures: dict[str, Response] = {}
        """Those that its scripts downloaded."""
        self.failed = False
        """Whether it lacks something that it may get another time."""

    def answer(self, route: Route) -> None:
        task = asyncio.create_task(self._answer(route, route.request))
        self.pending.add(task)
        task.add_done_callback(self.pending.discard)

    async def refuse_socket(self, socket: WebSocketRoute) -> None:
        self._network.refuse(socket.url, "not http(s)")
        await socket.close()

    async def _answer(self, route: Route, request: Request) -> None:
        with suppress(Error):  # the page has been closed meanwhile
            try:
                await self._route(route, request)
            except Refusal as refusal:
                self._network.refuse(request.url, str(refusal))
                self.failed |= refusal.may_pass
                await route.abort()

    async def _route(self, route: Route, request: Request) -> None:
        if not is_web(request.url):
            raise Refusal("not http(s)")
        if request.is_navigation_request() and self._page:
            page, self._page = self._page, None
            await _fulfil(route, page)
        elif request.is_navigation_request():
            self.links += [request.url] if request.method == "GET" else []
            await route.fulfill(status=HTTPStatus.NO_CONTENT)  # which leaves the browser where it is
        elif request.resource_type == "image":
            self._network.fetcher.pace(request.url)
            await route.fulfill(body=STAND_IN, content_type="image/svg+xml")
        elif request.resource_type in RELAYED and request.method in METHODS:
            await _fulfil(route, await self._fetch(request))
        else:  # fonts, video, beacons and the like draw no picture
            self._network.fetcher.pace(request.url)
            await route.abort()

    async def _fetch(self, request: Request) -> Response:
        self._requests += 1
        if self._requests > MAX_REQUESTS or self._bytes > MAX_BYTES:
            raise Refusal(f"page too complex: over {MAX_REQUESTS:,} requests or {MAX_BYTES // 10**6} MB")
        url = without_credentials(request.url)
        if url in self.pictures:
            return self.pictures[url]
        headers = {name: text for name, text in request.headers.items() if name not in OURS}
        ask = Ask(url, headers, request.method, request.post_data_buffer)
        is_shared = request.resource_type in SHARED
        response = await (self._network.shared if is_shared else self._network.fetcher.follow)(ask)
        self._bytes += len(response.body)
        if response.status >= HTTPStatus.BAD_REQUEST:
            self._network.refuse(url, reason := f"HTTP {response.status}")
            self.failed |= Refusal(reason).may_pass
        elif header(response, "Content-Type").startswith("image/") and request.method == "GET":
            check_opt_outs(robots_directives(response))
            self.pictures[url] = response
        elif url not in self.asked:
            self._network.output.write(Unchanged(url))  # which lifts an earlier run's skip
        self.asked.add(url)
        return response


async def _fulfil(route: Route, response: Response) -> None:
    headers = {name: text for name, text in response.headers.to_tuple_list() if name.lower() not in UNDONE}
    await route.fulfill(status=response.status, headers=headers, body=response.body)
