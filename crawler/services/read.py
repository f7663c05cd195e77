"""A search service's top results, with their pictures. No absence retires one, as rankings reshuffle."""

import asyncio
import os
from contextlib import suppress

from scrapy.http import HtmlResponse

from picsense.crawler.addresses import is_web, origin_of, without_credentials
from picsense.crawler.downloads import Downloads, downloading
from picsense.crawler.http.engine import run_spider
from picsense.crawler.http.fetcher import ACCEPT_PAGES, Fetcher
from picsense.crawler.http.guard import Guard
from picsense.crawler.http.headers import check_opt_outs, robots_directives
from picsense.crawler.http.pace import WIKIMEDIA
from picsense.crawler.http.refusal import Refusal
from picsense.crawler.job import Job
from picsense.crawler.license_codes import license_code
from picsense.crawler.listed import listed_document
from picsense.crawler.output import Output
from picsense.crawler.pages.markup import PageRefused
from picsense.crawler.pages.parse import parse_page
from picsense.crawler.scope import EXCLUDED, admits
from picsense.crawler.services import commons, flickr, openverse, searxng
from picsense.crawler.services.api import NOT_ITS_JSON, Api, Result
from picsense.storage.errors import PicsenseError
from picsense.storage.known import Known
from picsense.storage.records import Appearance, Document, Outcome, Skip, Unchanged

MODULES = {"commons": commons, "openverse": openverse, "flickr": flickr, "searxng": searxng}
USUAL_RESULTS = 1000
PAGES_AT_ONCE = 32


def read_service(job: Job, known: Known, output: Output) -> Outcome:
    address = _address(job)

    async def crawl(fetcher: Fetcher) -> Outcome:
        async with downloading(job, known, output, fetcher) as downloads:
            return await _Search(job, output, fetcher, downloads).run(address)

    return run_spider(crawl, Guard(job.scope.allow_hosts, [address]), job, output)


def _address(job: Job) -> str:
    service = job.source.partition(":")[0]
    if service != "searxng":
        address = os.environ.get(f"PICSENSE_{service.upper()}_API") or MODULES[service].ADDRESS
    elif job.scope.searxng_url:
        address = job.scope.searxng_url.rstrip("/").removesuffix("/search") + "/search"
    else:
        raise PicsenseError("searxng: needs the address of your instance; give it with --searxng-url.")
    try:
        origin_of(address)
    except ValueError as error:
        raise PicsenseError(f"{address} is not a web address: {error}.") from error
    return address


class _Search:
    def __init__(self, job: Job, output: Output, fetcher: Fetcher, downloads: Downloads) -> None:
        self.job, self.output, self.fetcher, self.downloads = job, output, fetcher, downloads
        self.service, _, self.query = job.source.partition(":")

    async def run(self, address: str) -> Outcome:
        found: dict[str, Result] = {}
        trouble, module = None, MODULES[self.service]
        self.fetcher.connections = WIKIMEDIA.connections if module is commons else None
        api = Api(self.fetcher, address, module.SECONDS_APART, self.job.scope)
        try:
            async for result in module.results(api, self.query):
                found.setdefault(without_credentials(result.url), result)
                if len(found) >= (self.job.scope.max_images or USUAL_RESULTS):
                    break
        except Refusal as refusal:
            trouble = str(refusal)
        except KeyError, TypeError, AttributeError, ValueError:
            trouble = NOT_ITS_JSON
        ranked = list(enumerate(found.items(), 1))
        for start in range(0, len(ranked), PAGES_AT_ONCE):
            batch = ranked[start : start + PAGES_AT_ONCE]
            await asyncio.gather(*(self._take(rank, url, result) for rank, (url, result) in batch))
        await api.rest()  # the next query's process knows nothing of this one's pace
        if trouble:
            told = f"{self.job.source} stopped after {len(found):,} results ({trouble}); run it again later."
            self.output.write(Skip(self.job.source, f"the search broke off: {trouble}"))
            return (
                Outcome(notes=[told, *api.notes]) if found else Outcome(told, api.notes, worth_retrying=True)
            )
        self.output.write(Unchanged(self.job.source))  # which lifts an earlier run's skip
        return Outcome(None if found else f"{self.job.source} found nothing; try other words.", api.notes)

    async def _take(self, rank: int, url: str, result: Result) -> None:
        if not admits(self.job.scope, url):
            self.output.write(Skip(url, EXCLUDED))
            return
        caption = next(filter(None, result.texts), "")
        picture = Appearance(url, None, {}, caption, result.license, result.author or None, rank)
        document = listed_document(url, picture, result.texts, self.query, result.page)
        try:
            if self.service == "searxng":  # the others' answers hold all that their pages say
                await self._add_page_text(document)
        except Refusal as refusal:
            self.output.write(refusal.skip(url))
            return
        if (wanted := self.job.scope.licenses) and license_code(picture.license or "") not in wanted:
            self.output.write(
                Skip(url, f"excluded: by --license, as its own is {picture.license or 'unknown'}")
            )
            return
        self.output.write(document)
        await self.downloads.take(url, result.page)

    async def _add_page_text(self, document: Document) -> None:
        """A page that cannot be had costs a result nothing. Raises Refusal if the page opts out."""
        response = parsed = None
        with suppress(Refusal, PageRefused):
            response = (
                await self.fetcher.get(document.page or "", ACCEPT_PAGES)
                if is_web(document.page or "")
                else None
            )
            parsed = parse_page(response, self.output.files) if isinstance(response, HtmlResponse) else None
        if not (response and parsed):
            return
        check_opt_outs(robots_directives(response) | parsed.robots)
        [picture], page, start = document.appearances, parsed.document, len(document.paragraphs)
        document.paragraphs += page.paragraphs
        document.title += [start + at for at in page.title]
        document.body, document.date = [start + at for at in page.body], page.date
        for shown in page.appearances:
            if picture.url in (*parsed.choices[shown.url], *parsed.rivals.get(shown.url, ())):
                picture.license = shown.license
                for name, block in shown.blocks.items():
                    picture.blocks[name] = picture.blocks.get(name, []) + [start + at for at in block]
