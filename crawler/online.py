"""The sources that need the network. Importing this loads Scrapy."""

from collections.abc import Iterable
from importlib.util import find_spec

from picsense.crawler.downloads import downloading
from picsense.crawler.http.engine import run_downloads, run_spider
from picsense.crawler.http.fetcher import Fetcher
from picsense.crawler.http.guard import Guard
from picsense.crawler.http.headers import user_agent
from picsense.crawler.job import Job
from picsense.crawler.listed import wanted_downloads
from picsense.crawler.output import Output
from picsense.storage.errors import PicsenseError
from picsense.storage.known import Known
from picsense.storage.records import Outcome, Record


def read_site(job: Job, known: Known, output: Output) -> Outcome:
    from picsense.crawler.site.crawl import SiteCrawl

    async def crawl(fetcher: Fetcher) -> Outcome:
        async with downloading(job, known, output, fetcher) as downloads:
            return await SiteCrawl(job, known, output, fetcher, downloads).run()

    async def crawl_in_browser(fetcher: Fetcher) -> Outcome:
        from picsense.crawler.render.browser import rendering

        async with (
            rendering(fetcher, output, user_agent(job.scope.contact)) as renderer,
            downloading(job, known, output, fetcher) as downloads,
        ):
            outcome = await SiteCrawl(job, known, output, fetcher, downloads, renderer.draw).run()
        outcome.notes += sorted(renderer.notes)
        return outcome

    if job.scope.render and not find_spec("playwright"):
        raise PicsenseError(
            "--render needs an extra; in picsense's folder, run: uv tool install --python 3.14 '.[render]'"
        )
    guard = Guard(job.scope.allow_hosts, [job.source])
    return run_spider(crawl_in_browser if job.scope.render else crawl, guard, job, output)


def download_listed(job: Job, known: Known, output: Output, records: Iterable[Record]) -> Outcome:
    """Write a local source's records, and download the pictures that they name."""

    async def crawl(fetcher: Fetcher) -> Outcome:
        outcome = Outcome()
        async with downloading(job, known, output, fetcher) as downloads:
            for record in records:
                if isinstance(record, Outcome):
                    outcome = record
                elif job.shard[0] == 0:
                    output.write(record)
                for url, page in wanted_downloads(record, known):
                    await downloads.take(url, page)
                if downloads.cut_short:
                    break
        if not (downloads.taken or output.pictures):
            cause = output.commonest_skip()
            outcome.notes.append(
                f'No picture of {job.source} could be had; the commonest reason was "{cause}".'
            )
        return Outcome(notes=outcome.notes + downloads.notes())

    return run_downloads(crawl, Guard(job.scope.allow_hosts), job)
