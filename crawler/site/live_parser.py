"""Parsing pages on the web, whose style sheets are fetched once for all of them."""

import asyncio

from scrapy.http import TextResponse

from picsense.crawler.http.fetcher import Fetcher, referring
from picsense.crawler.http.refusal import Refusal
from picsense.crawler.output import Output
from picsense.crawler.pages.addresses import Resolver
from picsense.crawler.pages.parse import ParsedPage, parse_page
from picsense.crawler.pages.styles import Sheet, parse_sheet
from picsense.storage.records import Skip, Unchanged

ACCEPT_SHEETS = {"Accept": "text/css,*/*;q=0.1"}


class LiveParser:
    def __init__(self, fetcher: Fetcher, output: Output) -> None:
        self._fetcher, self._output = fetcher, output
        self._sheets: dict[str, asyncio.Task[Sheet | None]] = {}
        """None for one that failed, and may not fail next time."""

    async def parse(self, page: TextResponse) -> tuple[ParsedPage, bool]:
        """The page, and whether it had all its sheets. It is parsed again if one that it waited for matters."""
        asked: list[asyncio.Task[Sheet | None]] = []

        def sheet(url: str) -> Sheet | None:
            if url not in self._sheets:
                self._sheets[url] = asyncio.create_task(self._fetch(url, page.url))
            asked.append(task := self._sheets[url])
            return task.result() if task.done() else None

        while True:
            asked.clear()
            parsed = parse_page(page, self._output.files, sheet)
            awaited = await asyncio.gather(*(task for task in asked if not task.done()))
            if not any(one and (one.backgrounds or one.imports) for one in awaited):
                return parsed, all(task.result() for task in asked)

    async def _fetch(self, url: str, page: str) -> Sheet | None:
        try:
            response = await self._fetcher.get(url, ACCEPT_SHEETS | referring(page))
        except Refusal as refusal:
            self._output.write(Skip(url, f"style sheet: {refusal}"))
            return None if refusal.may_pass else Sheet()
        self._output.write(Unchanged(url))  # which lifts an earlier run's skip
        return parse_sheet(response.body.decode(errors="replace"), Resolver(response.url))
