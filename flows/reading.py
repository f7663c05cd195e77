"""The first half of a run: sources are read side by side, and their pictures are described as they come."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import cast

from prefect import State, get_run_logger
from prefect.blocks.system import Secret
from prefect.states import Completed, Failed, Pending

from picsense.crawler.addresses import is_web, origin_of
from picsense.crawler.job import Job, Scope
from picsense.crawler.local.table import TABLE_SUFFIXES
from picsense.crawler.sources import FLICKR_KEY, service_of
from picsense.flows.steps import progress, run_step
from picsense.flows.workers import Here
from picsense.storage import sources
from picsense.storage.batches import waiting_batches
from picsense.storage.draft import Draft
from picsense.storage.errors import PicsenseError
from picsense.storage.inbox import Inbox
from picsense.storage.records import Outcome
from picsense.storage.sources import Reading
from picsense.tasks import crawling
from picsense.tasks.intake.intake import Intake, last_outcome

LANES_A_WORKER = 4
MOST_REFUSALS = 2
POLL_SECONDS = 0.05


@dataclass(eq=False)
class Crawl:
    """One source's way through a run."""

    inbox: Inbox
    job: Job
    described: set[Path] = field(default_factory=set)
    task: State = field(default_factory=Pending)
    outcome: Outcome = field(default_factory=Outcome)
    ended: bool = False
    """It was read to its end, even if that end was an error."""

    def new_batches(self) -> list[Path]:
        new = [p for p in waiting_batches(self.inbox.folder, abandoned=self.ended) if p not in self.described]
        self.described.update(new)
        return new


def read_sources(
    draft: Draft, inboxes: Sequence[Inbox], workers: Here, accept_losses: bool, must_read: bool
) -> tuple[dict[str, Reading], list[State]]:
    """How each source's reading went, and the tasks that took them in. With `must_read`, one must succeed."""
    with progress("Pictures") as report:
        intake = Intake(draft, workers, report)
        crawls = _crawl_all(intake, inboxes, workers)
        for crawl in crawls:
            crawl.inbox.note(crawl.outcome.error)
        if must_read and all(crawl.outcome.error for crawl in crawls):
            _give_up(crawls)
        readings = {crawl.job.source: Reading(crawl.outcome.error) for crawl in crawls}

        def take_in(crawl: Crawl) -> State:
            intake.describe(crawl.new_batches())
            readings[crawl.job.source] = reading = intake.commit(crawl.inbox, crawl.outcome, accept_losses)
            draft.when_published(crawl.inbox.close)
            for note in reading.notes:
                get_run_logger().warning("%s", note)
            get_run_logger().info("Pages, files and downloads read: %s.", f"{reading.read:,}")
            return Completed(name="Completed" if reading.state == "complete" else reading.state.title())

        tasks = []
        for crawl in filter(lambda crawl: crawl.ended, crawls):
            # What a failed crawl did read is taken in too, so its edge is drawn from a state that blocks nothing.
            crawled: State = Completed(data=crawl.job.source, state_details=crawl.task.state_details)
            tasks.append(run_step("take in", crawl.job.source, partial(take_in, crawl), [crawled]))
            tasks[-1].result()
    return readings, tasks


def _crawl_all(intake: Intake, inboxes: Sequence[Inbox], workers: Here) -> list[Crawl]:
    draft, under_way = intake.draft, list[Crawl]()
    with ThreadPoolExecutor(LANES_A_WORKER * workers.size) as threads, _lease(draft) as lease:
        crawls = [Crawl(inbox, _job(draft, inbox, lease)) for inbox in inboxes]
        for lanes in _rounds(crawls):
            running = {
                threads.submit(copy_context().run, _crawl_in_turn, lane, under_way, lease, workers)
                for lane in lanes
            }
            while running:
                finished, running = wait(running, POLL_SECONDS)
                intake.describe([path for crawl in under_way.copy() for path in crawl.new_batches()])
                for lane in finished:
                    lane.result()
    return crawls


@contextmanager
def _lease(draft: Draft) -> Iterator[Path]:
    """A folder for what the crawlers are told. They stop when it goes, so Ctrl-C reaches them anywhere."""
    folder = draft.layout.inbox / "known"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _job(draft: Draft, inbox: Inbox, lease: Path) -> Job:
    known = sources.write_known(draft, inbox.source, lease / inbox.folder.name)
    scope = Scope(**inbox.scope)
    return Job(
        source=inbox.source, scope=scope, collection=draft.layout.folder, inbox=inbox.folder, known=known
    )


def _rounds(crawls: Sequence[Crawl]) -> Iterator[list[list[Crawl]]]:
    """The lanes of one round run side by side, and no two of them start on one host or service."""
    lanes = defaultdict(list)
    for crawl in crawls:
        if not _is_table(source := crawl.job.source):
            lanes[origin_of(source).host if is_web(source) else service_of(source)].append(crawl)
    yield list(lanes.values())
    yield [[crawl for crawl in crawls if _is_table(crawl.job.source)]]  # its rows may name any host


def _is_table(source: str) -> bool:
    return not (is_web(source) or service_of(source)) and source.lower().endswith(TABLE_SUFFIXES)


def _crawl_in_turn(lane: Sequence[Crawl], under_way: list[Crawl], lease: Path, workers: Here) -> None:
    """A service that keeps refusing is not asked for the rest of a long list of queries."""
    refusals = 0
    for crawl in lane:
        source = crawl.job.source
        if not lease.exists():
            return
        if refusals >= MOST_REFUSALS and (service := service_of(source)):
            crawl.outcome = Outcome(f"{source} was put off, as {service} is refusing; run it again later.")
            continue
        under_way.append(crawl)
        crawl.task = run_step("crawl", source, partial(_crawl, crawl, lease, workers))
        under_way.remove(crawl)
        refusals = refusals + 1 if crawl.outcome.worth_retrying else 0
        if not crawl.ended:
            crawl.outcome = Outcome(str(crawl.task.result(raise_on_failure=False)))


def _crawl(crawl: Crawl, lease: Path, workers: Here) -> State:
    shards = workers.size if _is_table(crawl.job.source) else 1
    jobs = [crawl.job.model_copy(update={"shard": (shard, shards)}) for shard in range(shards)]
    list(workers(partial(crawling.crawl, lease=lease, secrets=_secrets(crawl.job.source)), jobs))
    crawl.outcome, crawl.ended = last_outcome(crawl.inbox.folder), True
    if error := crawl.outcome.error:
        get_run_logger().error("%s", error)
    return Failed(message=error) if error else Completed()


def _secrets(source: str) -> dict[str, str]:
    if service_of(source) != "flickr":
        return {}
    with suppress(ValueError):  # there is no such Secret; the crawler says what to do
        return {
            FLICKR_KEY: os.environ.get(FLICKR_KEY) or cast(Secret[str], Secret.load("flickr-api-key")).get()
        }
    return {}


def _give_up(crawls: Sequence[Crawl]) -> None:
    """Nothing is published. A source that has never been readable, a typing slip say, is forgotten."""
    for crawl in crawls:
        if crawl.ended and not crawl.outcome.worth_retrying:
            crawl.inbox.empty()
            if not crawl.job.known:
                crawl.inbox.close()
    raise PicsenseError(crawls[0].outcome.error)
