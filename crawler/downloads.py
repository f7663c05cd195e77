"""Downloading pictures: each address once, many at a time, up to the source's limit."""

import asyncio
import re
import sys
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from scrapy.http import Response

from picsense.crawler.http.fetcher import REDIRECTED, Fetcher
from picsense.crawler.http.headers import check_opt_outs, robots_directives, version_of
from picsense.crawler.http.refusal import Refusal
from picsense.crawler.job import Job
from picsense.crawler.output import Output
from picsense.crawler.pages.pictures import heaviest
from picsense.crawler.scope import image_limit_note
from picsense.crawler.sniffing import other_than_picture
from picsense.storage.known import Known
from picsense.storage.records import Download, Unchanged

WAITING_DOWNLOADS = 1000  # enough that one slow host seldom holds up the others
_HOST = re.compile(r"https?://([^/:?#]*).*", re.DOTALL)


class Downloads:
    """Takes the first `max_images` pictures that can be had, in the order in which they are asked for."""

    def __init__(
        self, job: Job, known: Known, output: Output, fetcher: Fetcher, tasks: asyncio.TaskGroup
    ) -> None:
        self._job, self._known, self._output, self._fetcher, self._tasks = job, known, output, fetcher, tasks
        self._seen: set[int] = set()  # hashes take a fraction of the addresses' room
        self._failed: set[int] = set()
        self._sizes: dict[str, int] = {}
        """Of the files in contests, so that a placeholder on many pages is fetched once."""
        self.winners: dict[tuple[str, ...], str] = {}
        self._waiting = 0
        self._one_ended = asyncio.Event()
        self.taken = 0
        self.cut_short = False

    def __contains__(self, url: str) -> bool:
        return hash(url) in self._seen

    async def take(self, url: str, page: str | None, response: Response | None = None) -> None:
        """Start a download, once there is room for it. With a `response`, nothing needs asking."""
        if not await self._claim(url):
            return
        stored = self._known.downloads.get(url)
        if (stored and stored.fresh) or not self._in_shard(url):
            self.taken += 1
        else:
            self._waiting += 1
            self._tasks.create_task(self._download(url, page, stored.version if stored else None, response))

    async def take_heaviest(self, contest: tuple[str, ...], page: str) -> None:
        """Of the file that a page shows and its rivals, take the real picture, and name it in `winners`."""
        if contest in self.winners:
            return
        settled = next((url for url in contest[1:] if url in self._known.downloads or url in self), None)
        self.winners[contest] = settled or contest[0]
        if settled:
            await self.take(settled, page)
        elif await self._has_room():
            self._waiting += 1
            self._tasks.create_task(self._hold(contest, page))

    async def settle(self) -> None:
        while self._waiting:
            await self._wait_for_one()

    def notes(self) -> list[str]:
        return [image_limit_note(self.taken)] if self.cut_short else []

    def failed(self, url: str) -> bool:
        return hash(url) in self._failed

    async def _claim(self, address: str) -> bool:
        if address in self or not await self._has_room() or address in self:
            return False
        self._seen.add(hash(address))
        return True

    async def _has_room(self) -> bool:
        limit = self._job.scope.max_images or float("inf")
        # At the limit, a download under way may yet fail and leave its place to this one.
        while self._waiting >= WAITING_DOWNLOADS or (self._waiting and self.taken + self._waiting >= limit):
            await self._wait_for_one()
        self.cut_short |= self.taken >= limit
        return self.taken < limit

    async def _wait_for_one(self) -> None:
        self._one_ended.clear()
        await self._one_ended.wait()

    def _in_shard(self, url: str) -> bool:
        index, count = self._job.shard
        return count == 1 or zlib.crc32(_HOST.sub(r"\1", url.lower()).encode()) % count == index

    async def _download(
        self, url: str, page: str | None, version: str | None, response: Response | None
    ) -> None:
        try:
            response = response or await self._fetcher.picture(url, page, version)
            self._output.write(self._record(url, response))
            self.taken += 1
        except Refusal as refusal:
            self._output.write(refusal.skip(url))
            if refusal.gone or url not in self._known.downloads:
                self._failed.add(hash(url))
        self._end_one()

    async def _hold(self, contest: tuple[str, ...], page: str) -> None:
        responses = await asyncio.gather(*(self._weigh(url, page) for url in contest))
        winner = self.winners[contest] = heaviest(list(contest), self._sizes.__getitem__)
        if winner in self:
            self._end_one()
        else:
            self._seen.add(hash(winner))
            await self._download(winner, page, None, responses[contest.index(winner)])

    async def _weigh(self, url: str, page: str) -> Response | None:
        if url in self._sizes:
            return None
        try:
            response = await self._fetcher.picture(url, page)
        except Refusal as refusal:
            # It may be the photo. As the winner it is named in `skipped`, and asked for again later.
            self._sizes[url] = sys.maxsize if refusal.may_pass else 0
            return None
        self._sizes[url] = 0 if other_than_picture(response.body) else len(response.body)
        return response

    def _end_one(self) -> None:
        self._waiting -= 1
        self._one_ended.set()

    def _record(self, url: str, response: Response) -> Download | Unchanged:
        check_opt_outs(robots_directives(response))
        if response.status == HTTPStatus.NOT_MODIFIED:
            return Unchanged(url)
        if other := other_than_picture(response.body):
            raise Refusal(f"not a picture: it is {other}")
        location = response.url if REDIRECTED in response.flags else None
        return Download(url, self._output.files.store(response.body), version_of(response), location=location)


@asynccontextmanager
async def downloading(job: Job, known: Known, output: Output, fetcher: Fetcher) -> AsyncIterator[Downloads]:
    """Leaving waits for every download. A failure of our own, such as a full disk, ends them all."""
    try:
        async with asyncio.TaskGroup() as tasks:
            yield Downloads(job, known, output, fetcher, tasks)
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
