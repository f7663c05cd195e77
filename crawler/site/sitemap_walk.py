"""Gathering a site's pages from its sitemaps, and from the sitemaps that those list."""

from collections import deque

from picsense.crawler.addresses import without_credentials
from picsense.crawler.http.fetcher import Fetcher
from picsense.crawler.http.refusal import Refusal
from picsense.crawler.output import Output
from picsense.crawler.site.frontier import Frontier, page_address
from picsense.crawler.site.sitemaps import ListedPicture, Sitemap, parse_sitemap
from picsense.storage.records import Skip, Unchanged

MAX_SITEMAPS = 1000
MAX_DISCOVERED_SITEMAPS = 20  # a crawl of one folder should not wait for all of a vast site's


class SitemapWalk:
    def __init__(self, fetcher: Fetcher, frontier: Frontier, output: Output) -> None:
        self._fetcher, self._frontier, self._output = fetcher, frontier, output
        self.pages: dict[str, list[ListedPicture]] = {}
        """Those under the site's folder, each with the pictures that are listed for it."""

    async def discover(self, start: str) -> None:
        robots = await self._fetcher.robots(start)
        await self.follow(Sitemap(sitemaps=robots.sitemaps), MAX_DISCOVERED_SITEMAPS)

    async def follow(self, first: Sitemap, limit: int = MAX_SITEMAPS) -> None:
        queue = deque(self._add(first))
        seen: set[str] = set()
        while queue and len(self.pages) <= self._frontier.room:
            if (url := queue.popleft()) in seen:
                continue
            if len(seen) == limit:
                reason = f"too many sitemaps: {limit} were read; give the others as sources of their own"
                self._output.write(Skip(url, reason))
                return
            seen.add(url)
            try:
                queue += self._add(parse_sitemap((await self._fetcher.get(url, {})).body))
                self._output.write(Unchanged(url))  # which lifts an earlier run's skip
            except Refusal as refusal:
                self._output.write(Skip(url, str(refusal)))

    def _add(self, sitemap: Sitemap) -> list[str]:
        for link, pictures in sitemap.pages.items():
            if (url := page_address(link)) and self._frontier.covers(url):
                listed = self.pages.setdefault(url, [])
                listed += [picture._replace(url=without_credentials(picture.url)) for picture in pictures]
        return list(map(without_credentials, sitemap.sitemaps))
