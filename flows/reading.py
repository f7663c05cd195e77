"""The first half of a run: sources are read, and their batches are taken in as they come."""

import os
import tempfile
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


def read_sources(draft: Draft, scopes: Mapping[str, Scope]) -> list[str]:
    """Read every source, and return what the summary should say. Fails only if none could be read."""
    intake = Intake(draft)
    with progress("Pictures") as report:
        intake.report = lambda pictures: report(pictures, None)
        recover(intake)
        outcomes = {source: crawl(intake, source, scope) for source, scope in scopes.items()}
    errors = [outcome.error for outcome in outcomes.values() if outcome.error]
    if errors and len(errors) == len(outcomes):
        raise PicsenseError(errors[0])
    sources.finish_pass(draft, list(outcomes))
    return [*errors, *(note for outcome in outcomes.values() for note in outcome.notes)]


def recover(intake: Intake) -> None:
    """Take in what a run that broke off left in the inbox."""
    for path in waiting_batches(intake.draft.layout.inbox, abandoned=True):
        features(intake, path)
    ingest.settle(intake.draft)


@step("crawl")
def crawl(intake: Intake, source: str, scope: Scope) -> Outcome:
    draft = intake.draft
    with tempfile.TemporaryDirectory() as scratch:
        known = sources.write_known(draft, source, Path(scratch))
        job = Job(
            source=source, scope=scope, collection=draft.layout.folder, inbox=draft.layout.inbox, known=known
        )
        outcomes = [
            outcome for path in crawling.crawl(job, _secrets(source)) if (outcome := features(intake, path))
        ]
    sources.record_outcome(draft, source, outcomes[-1])
    return outcomes[-1]


def _secrets(source: str) -> dict[str, str]:
    if service_of(source) == "flickr" and not os.environ.get(FLICKR_KEY):
        with suppress(ValueError):  # there is no such Secret; the crawler says what to do
            return {FLICKR_KEY: str(cast(Secret[str], Secret.load("flickr-api-key")).get())}
    return {}


@step("features")
def features(intake: Intake, batch: Path) -> Outcome | None:
    return intake.take(batch)
