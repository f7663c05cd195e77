"""A site's crawl: by links from the start page, then the pages that only sitemaps or earlier runs know."""

import asyncio
from collections import deque
from collections.abc import Iterable

from scrapy.http import Response

from picsense.crawler.addresses import origin_of, without_credentials
from picsense.crawler.downloads import Downloads
from picsense.crawler.http.fetcher import MAX_REDIRECTS, Fetcher
from picsense.crawler.http.refusal import Refusal
from picsense.crawler.job import Job, Scope
from picsense.crawler.output import Output
from picsense.crawler.pages.addresses import names_picture
from picsense.crawler.scope import EXCLUDED, admits_page, admits_picture
from picsense.crawler.site.frontier import Frontier, Visit, folder_of, page_address
from picsense.crawler.site.reader import (
    Draw,
    Finding,
    Moved,
    OtherFile,
    Page,
    Picture,
    Reader,
    picture_document,
)
from picsense.crawler.site.sitemap_walk import SitemapWalk
from picsense.crawler.site.sitemaps import parse_sitemap
from picsense.crawler.site.summary import Tally, unreadable
from picsense.storage.known import Known
from picsense.storage.records import Document, Outcome, Skip, Unchanged

PAGES_AHEAD = 32
PAGES_HELD = 100


class SiteCrawl:
    def __init__(
        self,
        job: Job,
        known: Known,
        output: Output,
        fetcher: Fetcher,
        downloads: Downloads,
        draw: Draw | None = None,
    ) -> None:
        self._source, self._scope = job.source, job.scope
        self._known, self._output, self._fetcher, self._downloads = known, output, fetcher, downloads
        self._reader = Reader(fetcher, known, output, draw)
        self._frontier = Frontier(folder_of(job.source), job.scope)
        self._sitemaps = SitemapWalk(fetcher, self._frontier, output)
        self._tally = Tally()
        self._held: list[tuple[Document, Page]] = []
        self._opted_out: dict[str, Skip] = {}

    async def run(self) -> Outcome:
        try:
            await self._crawl()
        except Refusal as refusal:
            self._output.write(refusal.skip(self._source))
            return unreadable(self._source, str(refusal))
        await self._release()
        await self._downloads.settle()
        for url, skip in self._opted_out.items():
            if url not in self._downloads:  # else a page that has not opted out shows it too
                self._output.write(skip)
        if not (self._tally.pages or self._downloads.taken):
            return unreadable(self._source, self._output.commonest_skip() or "it lists no page on its host")
        return Outcome(notes=self._tally.notes(self._scope, self._frontier, self._downloads, self._output))

    async def _crawl(self) -> None:
        start, finding = await self._find_start()
        self._frontier.folder = folder_of(start.url)
        if isinstance(finding, OtherFile):
            self._frontier.folder = f"{origin_of(start.url)}/"
            await self._sitemaps.follow(parse_sitemap(finding.content))
        else:
            await self._follow_links(start, finding)
            if isinstance(finding, Picture):
                return
        if not self._frontier.too_deep or self._scope.depth >= Scope().depth:  # a lower depth asks for less
            await self._visit_all(self._sitemaps.pages)
        await self._visit_all(self._known.documents)  # a deleted page's links are usually deleted with it

    async def _find_start(self) -> tuple[Visit, Finding]:
        """The start page's own redirects may lead anywhere public; where they end is the site."""
        url = self._source
        for _ in range(MAX_REDIRECTS + 1):
            visit = Visit(page_address(url) or url, depth=0)
            self._frontier.see(visit.url)
            finding = await self._reader.read(visit)
            if isinstance(finding, Refusal):
                raise finding
            if not isinstance(finding, Moved):
                return visit, finding
            url = finding.target
        raise Refusal("too many redirects")

    async def _follow_links(self, start: Visit, finding: Finding) -> None:
        if isinstance(finding, Page) and self._scope.depth:
            await self._sitemaps.discover(start.url)
            if listed := self._sitemaps.pages.get(start.url):
                finding = await self._reader.read(start, listed)
        await self._take(start, finding)
        await self._drain()

    async def _visit_all(self, urls: Iterable[str]) -> None:
        for url in urls:
            self._add(Visit(url, depth=None))
        await self._drain()

    async def _drain(self) -> None:
        """Reads ahead, but takes pages in the queue's order, whichever answers first."""
        queue = self._frontier.queue
        ahead: deque[tuple[Visit, asyncio.Task[Finding]]] = deque()
        while True:
            room = (
                0
                if self._downloads.cut_short
                else min(PAGES_AHEAD, self._scope.max_pages - self._tally.pages)
            )
            while queue and len(ahead) < room:
                visit = queue.popleft()
                reading = self._reader.read(visit, self._sitemaps.pages.get(visit.url, ()))
                ahead.append((visit, asyncio.create_task(reading)))
            if not ahead:
                return
            visit, task = ahead.popleft()
            await self._take(visit, await task)

    async def _take(self, visit: Visit, finding: Finding) -> None:
        match finding:
            case Page():
                await self._take_page(visit, finding)
            case Picture(response):
                await self._take_picture(visit, response)
            case Moved(target) if visit.redirects < MAX_REDIRECTS:
                self._output.write(Unchanged(visit.url))  # which lifts an earlier run's skip
                self._add(visit._replace(url=target, redirects=visit.redirects + 1))
            case Moved():
                self._output.write(Skip(visit.url, "too many redirects"))
            case OtherFile():
                self._output.write(Skip(visit.url, "not a page: neither HTML nor a picture"))
            case Refusal():
                self._output.write(finding.skip(visit.url))

    async def _take_page(self, visit: Visit, page: Page) -> None:
        self._tally.pages += 1
        self._tally.embedded += page.embedded
        self._tally.scripted += page.needs_scripts
        self._opted_out |= {skip.url: skip for skip in page.opted_out}
        if isinstance(page.record, Document) and (page.fallbacks or page.rivals):
            self._held.append((page.record, page))
        elif page.record:
            self._output.write(page.record)
        for url in page.pictures:
            if contest := self._contest(url, page):
                await self._downloads.take_heaviest(contest, visit.url)
            else:
                await self._download(url, visit.url, page.fetched.get(url))
        if len(self._held) >= PAGES_HELD:
            await self._release()
        if visit.depth is not None:
            for link in page.links:
                self._add(Visit(link, visit.depth + 1, visit.url))

    def _contest(self, url: str, page: Page) -> tuple[str, ...]:
        if url not in page.rivals:
            return ()
        contest = map(without_credentials, (url, *page.rivals[url]))
        return tuple(one for one in contest if admits_picture(self._scope, one))

    async def _download(self, url: str, page: str, response: Response | None = None) -> None:
        if admits_picture(self._scope, url):
            await self._downloads.take(without_credentials(url), page, response)
        else:
            self._output.write(Skip(url, EXCLUDED))

    async def _release(self) -> None:
        """Write the pages that were held until it was known whether their best addresses work."""
        await self._downloads.settle()
        for document, page in self._held:
            for appearance in document.appearances:
                if contest := self._contest(appearance.url, page):
                    appearance.url = self._downloads.winners[contest]
                    if self._downloads.cut_short or self._downloads.failed(appearance.url):
                        document.version = None  # so that the next run holds the contest again
                elif appearance.url in page.fallbacks and self._downloads.failed(appearance.url):
                    appearance.url = page.fallbacks[appearance.url]
                    document.version = None  # so that the next run tries the better address again
                    await self._download(appearance.url, document.key)
            self._output.write(document)
        self._held.clear()

    async def _take_picture(self, visit: Visit, response: Response | None) -> None:
        if visit.url in self._downloads or not admits_picture(self._scope, visit.url):
            return
        if visit.url not in self._known.documents:
            self._output.write(picture_document(visit.url, visit.referrer))
        await self._downloads.take(visit.url, visit.referrer, response)

    def _add(self, visit: Visit) -> None:
        if not (url := page_address(visit.url)) or url in self._frontier:
            return
        if self._frontier.covers(url) and (names_picture(url) or admits_page(self._scope, url)):
            self._frontier.add(visit._replace(url=url))
        else:
            self._tally.outside = True
