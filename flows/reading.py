"""The first half of a run: sources are read, and their batches are taken in as they come."""

import os
import tempfile
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import cast

from prefect.blocks.system import Secret

from picsense.crawler.job import Job, Scope
from picsense.crawler.sources import FLICKR_KEY, service_of
from picsense.flows.steps import progress, step
from picsense.storage import ingest, sources
from picsense.storage.batches import waiting_batches
from picsense.storage.draft import Draft
from picsense.storage.errors import PicsenseError
from picsense.storage.records import Outcome
from picsense.tasks import crawling
from picsense.tasks.index.ingest import Intake

MOST_REFUSALS = 2


def read_sources(draft: Draft, scopes: Mapping[str, Scope], dask: str | None = None) -> list[str]:
    """Read every source, and return what the summary should say. Fails only if none could be read."""
    intake = Intake(draft)
    with progress("Pictures") as report:
        intake.report = lambda pictures: report(pictures, None)
        recover(intake)
        if dask:
            from picsense.flows.spreading import dask_cluster

            with dask_cluster(dask, intake) as cluster:
                outcomes = cluster.read(scopes)
        else:
            outcomes = _crawl_each(intake, scopes)
    for source, outcome in outcomes.items():
        sources.record_outcome(draft, source, outcome)
    errors = [outcome.error for outcome in outcomes.values() if outcome.error]
    if errors and len(errors) == len(outcomes):
        raise PicsenseError(errors[0])
    return [*errors, *(note for outcome in outcomes.values() for note in outcome.notes)]


def _crawl_each(intake: Intake, scopes: Mapping[str, Scope]) -> dict[str, Outcome]:
    """A service that keeps refusing is not asked for the rest of a long list of queries."""
    outcomes, refusals = {}, Counter[str | None]()
    for source, scope in scopes.items():
        service = service_of(source)
        if service and refusals[service] >= MOST_REFUSALS:
            outcomes[source] = Outcome(
                f"{source} was put off, as {service} is refusing; run it again later.", [], True
            )
        else:
            outcomes[source] = crawl(intake, source, scope)
            refusals[service] = refusals[service] + 1 if outcomes[source].worth_retrying else 0
    return outcomes


def recover(intake: Intake) -> None:
    """Take in what a run that broke off left in the inbox."""
    for paths in waiting_batches(intake.draft.layout.inbox, abandoned=True):
        features(intake, paths)
    ingest.settle(intake.draft)


@step("crawl")
def crawl(intake: Intake, source: str, scope: Scope) -> Outcome:
    outcomes: dict[str, Outcome] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for paths in crawling.crawl(job_for(intake.draft, source, scope, Path(scratch)), secrets_for(source)):
            outcomes.update(features(intake, paths))
    return outcomes[source]


@step("features")
def features(intake: Intake, batches: list[Path]) -> list[tuple[str, Outcome]]:
    return intake.take(batches)


def job_for(draft: Draft, source: str, scope: Scope, scratch: Path) -> Job:
    known = sources.write_known(draft, source, scratch)
    return Job(
        source=source, scope=scope, collection=draft.layout.folder, inbox=draft.layout.inbox, known=known
    )


def secrets_for(source: str) -> dict[str, str]:
    if service_of(source) == "flickr" and not os.environ.get(FLICKR_KEY):
        with suppress(ValueError):  # there is no such Secret; the crawler says what to do
            return {FLICKR_KEY: str(cast(Secret[str], Secret.load("flickr-api-key")).get())}
    return {}
