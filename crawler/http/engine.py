"""Running a crawl inside Scrapy."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.downloadermiddlewares.useragent import UserAgentMiddleware
from scrapy.http import Response

from picsense.crawler.http.codings import MAX_BYTES
from picsense.crawler.http.fetcher import Fetcher
from picsense.crawler.http.guard import Guard
from picsense.crawler.http.handler import GuardedHandler
from picsense.crawler.http.headers import AGENT
from picsense.storage.records import Outcome

Crawl = Callable[[Fetcher], Awaitable[Outcome]]

OTHER_SCHEMES = ("data", "file", "ftp", "ftps", "s3")
# Each `_BASE` replaces Scrapy's own list, so there are no control ports and no cookies.
SETTINGS: dict[str, Any] = {
    "DOWNLOAD_HANDLERS": {"http": GuardedHandler, "https": GuardedHandler} | dict.fromkeys(OTHER_SCHEMES),
    "DOWNLOADER_MIDDLEWARES_BASE": {UserAgentMiddleware: 500, HttpCompressionMiddleware: 590},
    "EXTENSIONS_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {},
    "TWISTED_REACTOR_ENABLED": False,
    "USER_AGENT": f"{AGENT}/1 (an image collector run by its user; obeys robots.txt)",
    "DOWNLOAD_MAXSIZE": MAX_BYTES,
}


class SourceSpider(Spider):
    """Awaits its requests, in place of callbacks, so that limits cut a crawl at the same place every time."""

    name = AGENT
    crawl: Crawl
    guard: Guard
    task: asyncio.Future[Outcome]

    async def start(self) -> AsyncIterator[Any]:
        self.task = asyncio.ensure_future(self.crawl(Fetcher(self._download, self.guard)))
        await asyncio.wait([self.task])  # Scrapy would log an error and go on; the task keeps it for us
        return
        yield

    async def _download(self, request: Request) -> Response:
        """Past the downloader's own queues, which only repeat the fetcher's pacing and slow each request."""
        downloader = self.crawler.engine.downloader
        response = await downloader.middleware.download_async(
            downloader.handlers.download_request_async, request
        )
        assert isinstance(response, Response)  # none of our middlewares makes a new request
        return response


def run_crawl(crawl: Crawl, guard: Guard) -> Outcome:
    return asyncio.run(_run(crawl, guard))


async def _run(crawl: Crawl, guard: Guard) -> Outcome:
    runner = AsyncCrawlerRunner({**SETTINGS, "PICSENSE_GUARD": guard})
    crawler = runner.create_crawler(SourceSpider)
    await runner.crawl(crawler, crawl=crawl, guard=guard)
    assert isinstance(crawler.spider, SourceSpider)
    return crawler.spider.task.result()
