"""Running a crawl as a Scrapy spider, whose items are the source's records.

Pictures go past the engine, and a plain list of them needs none: see `engine` in benchmarks/building.py.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import AsyncCrawlerRunner, Crawler
from scrapy.http import Response
from scrapy.settings.default_settings import DOWNLOAD_HANDLERS_BASE

from picsense.crawler.http.fetcher import TRANSFERS, Fetcher
from picsense.crawler.http.guard import Guard
from picsense.crawler.http.headers import AGENT, user_agent
from picsense.crawler.http.transport import Ask, Transport
from picsense.crawler.job import Job
from picsense.crawler.output import Output
from picsense.storage.records import Download, Outcome, Record

Crawl = Callable[[Fetcher], Awaitable[Outcome]]


@dataclass
class Records:
    """An item: what the crawl has found since the last one."""

    records: list[Record]


class SourceSpider(Spider):
    """Awaits its requests, in place of callbacks, so that limits cut a crawl at the same place every time."""

    name = AGENT
    crawl: Crawl
    guard: Guard
    transport: Transport
    output: Output
    task: asyncio.Future[Outcome]
    store: Callable[[Record], None]
    fault: Exception | None = None

    async def start(self) -> AsyncIterator[Records]:
        found: list[Record] = []
        news = asyncio.Event()

        def find(record: Record) -> None:
            if isinstance(record, Download):  # its file is stored, so a kill must not lose it on the way
                self.store(record)
            else:
                found.append(record)
                news.set()

        with self.output.diverted(find) as self.store:
            self.task = asyncio.ensure_future(
                self.crawl(Fetcher(self.guard, self.transport.send, self._download))
            )
            self.task.add_done_callback(lambda _: news.set())
            while found or not self.task.done():
                await news.wait()
                news.clear()
                item, found = Records(found), []
                yield item

    async def _download(self, ask: Ask) -> Response:
        request = Request(ask.url, method=ask.method, headers=dict(ask.headers), body=ask.body)
        return await self.crawler.engine.download_async(request)


class GuardedHandler(BaseDownloadHandler):
    async def download_request(self, request: Request) -> Response:
        ask = Ask(request.url, dict(request.headers.to_tuple_list()), request.method, request.body or None)
        assert isinstance(self.crawler.spider, SourceSpider)
        return await self.crawler.spider.transport.send(ask)


class StorePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Records) -> Records:
        spider = self._crawler.spider
        assert isinstance(spider, SourceSpider)
        try:
            for record in () if spider.fault else item.records:
                spider.store(record)
        except Exception as error:  # noqa: BLE001  Scrapy would log a full disk, and go on
            spider.fault = error
            spider.task.cancel()
        return item


SETTINGS: dict[str, Any] = {
    "DOWNLOAD_HANDLERS": dict.fromkeys(DOWNLOAD_HANDLERS_BASE)
    | {"http": GuardedHandler, "https": GuardedHandler},
    "ITEM_PIPELINES": {StorePipeline: 0},
    # The fetcher paces, retries and redirects. With none of Scrapy's lists, there are no control ports or cookies.
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "EXTENSIONS_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {},
    "CONCURRENT_REQUESTS": 0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": TRANSFERS,
    "DOWNLOAD_DELAY": 0,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "TWISTED_REACTOR_ENABLED": False,
}


def run_spider(crawl: Crawl, guard: Guard, job: Job, output: Output) -> Outcome:
    async def run() -> Outcome:
        async with aclosing(Transport(guard, user_agent(job.scope.contact))) as transport:
            runner = AsyncCrawlerRunner(SETTINGS)
            crawler = runner.create_crawler(SourceSpider)
            await runner.crawl(crawler, crawl=crawl, guard=guard, transport=transport, output=output)
        assert isinstance(crawler.spider, SourceSpider)
        if crawler.spider.fault:
            raise crawler.spider.fault
        return crawler.spider.task.result()

    return asyncio.run(run())


def run_downloads(crawl: Crawl, guard: Guard, job: Job) -> Outcome:
    async def run() -> Outcome:
        async with aclosing(Transport(guard, user_agent(job.scope.contact))) as transport:
            return await crawl(Fetcher(guard, transport.send, transport.send))

    return asyncio.run(run())
