"""Reading on a Dask cluster. Workers crawl and describe pictures; the flow's own process stays the one writer."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from picsense.crawler.addresses import is_web, origin_of
from picsense.crawler.job import Job, Scope
from picsense.crawler.local.table import TABLE_SUFFIXES
from picsense.crawler.sources import service_of
from picsense.flows.reading import job_for, secrets_for
from picsense.flows.steps import step
from picsense.storage.batches import waiting_batches
from picsense.storage.errors import PicsenseError
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Outcome
from picsense.tasks import crawling
from picsense.tasks.index.ingest import Intake
from picsense.tasks.visual.describe import Describer, Description, Descriptions, Undecodable

PICTURES_A_TASK = 64
CONNECT_SECONDS = 10
POLL_SECONDS = 0.1


@step("crawl")
def crawl_in_turn(jobs: list[Job]) -> None:
    for job in jobs:
        if not job.collection.is_dir():
            raise PicsenseError(
                f"A Dask worker has no folder {job.collection}; mount it there under the same path."
            )
        with crawling.crawler(job, secrets_for(job.source)) as child:
            child.wait()


@step("describe")
def describe(folder: Path, images: list[str], neural: bool) -> list[Description | Undecodable]:
    return list(_describer(neural).describe(PictureFiles(folder), images))


@cache
def _describer(neural: bool) -> Describer:
    return Describer(neural)


class Cluster:
    def __init__(self, runner: Any, intake: Intake) -> None:
        self._runner, self._intake = runner, intake
        self._workers = len(runner.client.scheduler_info(n_workers=-1)["workers"])
        intake.describe = self._describe

    def read(self, scopes: Mapping[str, Scope]) -> dict[str, Outcome]:
        draft, outcomes = self._intake.draft, defaultdict[str, list[Outcome]](list)
        with tempfile.TemporaryDirectory(dir=draft.layout.folder, prefix=".known-") as scratch:
            jobs = [
                job_for(draft, *pair, Path(scratch, str(number)))
                for number, pair in enumerate(scopes.items())
            ]
            for lanes in self._rounds(jobs):
                futures = [self._runner.submit(crawl_in_turn, {"jobs": lane}) for lane in lanes]
                for paths in self._batches(futures):
                    for source, outcome in self._intake.take(paths):  # no task: its arguments would travel
                        outcomes[source].append(outcome)
        return {source: _merged(outcomes[source]) for source in scopes}

    def _rounds(self, jobs: list[Job]) -> Iterator[list[list[Job]]]:
        """The lanes of one round run side by side, and no two of them start on one host."""
        lanes, tables = defaultdict(list), []
        for job in jobs:
            if is_web(job.source):
                lanes[origin_of(job.source).host].append(job)
            elif not service_of(job.source) and job.source.lower().endswith(TABLE_SUFFIXES):
                tables.append(job)
            else:
                lanes[service_of(job.source) or job.source].append(job)
        yield list(lanes.values())
        count = max(self._workers, 1)
        for job in tables:
            yield [[job.model_copy(update={"shard": (index, count)})] for index in range(count)]

    def _batches(self, futures: list[Any]) -> Iterator[list[Path]]:
        inbox = self._intake.draft.layout.inbox
        while not all(future.wrapped_future.done() for future in futures):
            yield from waiting_batches(inbox)
            time.sleep(POLL_SECONDS)
        yield from waiting_batches(inbox, abandoned=True)
        for future in futures:
            future.result()

    def _describe(self, images: Sequence[str]) -> Descriptions:
        common = {"folder": self._intake.draft.layout.folder, "neural": self._intake.neural}
        starts = range(0, len(images), PICTURES_A_TASK)
        futures = [
            self._runner.submit(describe, common | {"images": images[at : at + PICTURES_A_TASK]})
            for at in starts
        ]
        return (result for future in futures for result in future.result())


@contextmanager
def dask_cluster(address: str, intake: Intake) -> Iterator[Cluster]:
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError as error:
        raise PicsenseError(
            "--dask needs an extra; in picsense's folder, run: pip install '.[dask]'"
        ) from error
    with ExitStack() as stack:
        try:
            runner = stack.enter_context(
                DaskTaskRunner(address=address, client_kwargs={"timeout": CONNECT_SECONDS})
            )
            runner.client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise PicsenseError(
                f"No Dask scheduler with a worker answers at {address}; start them, or leave out --dask."
            ) from error
        yield Cluster(runner, intake)


def _merged(outcomes: list[Outcome]) -> Outcome:
    """Every shard of a table reads all of it, so they say much the same."""
    failed = next((outcome for outcome in outcomes if outcome.error), None)
    return failed or Outcome(
        notes=list(dict.fromkeys(note for outcome in outcomes for note in outcome.notes))
    )
