"""The routes that read sources into a collection and remove them, and that follow and stop jobs."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel, Field

from picsense.crawler.addresses import is_web
from picsense.crawler.job import Scope
from picsense.crawler.sources import canonical_source, service_of
from picsense.storage.attempts import read_attempts
from picsense.storage.errors import UsageError
from picsense.storage.layout import Layout
from picsense.storage.progress import Progress, read_progress
from picsense.storage.removal import Removal
from picsense.tasks.intake.takedown import Takedown
from picsense.web.context import IsLocal, Opened, Running
from picsense.web.jobs import Call, Job

# These reach the server's own files and network, or run other sites' scripts on it.
LOCAL_OPTIONS = frozenset({"allow_hosts", "render", "root", "searxng_url"})

router = APIRouter(prefix="/api", tags=["Flows"])


@dataclass(frozen=True)
class Pulse:
    """Each of the first three differs whenever what it stands for has changed."""

    snapshot: str | None
    marks: str
    edits: str
    progress: Progress | None
    """Of whatever is changing the collection, be it a job or not."""
    jobs: list[Job]
    begun: bool
    """A run has been started in the collection's folder."""
    local: bool
    """The visitor is on the server's own machine."""


class NewRun(BaseModel):
    source: str = Field(default="", max_length=4000, description="With none, every source is refreshed.")
    scope: Scope = Scope()
    accept_losses: bool = Field(default=False, description="Retire what an earlier run held back.")


class Target(BaseModel):
    target: str = Field(min_length=1, max_length=4000, description="A source, a host or an image.")


@router.get("/pulse")
def pulse(collection: Opened, jobs: Running, is_local: IsLocal) -> Pulse:
    """What has changed, and what is running."""
    layout = Layout(collection.folder)
    progress = read_progress(layout)
    latest = jobs.latest(progress)  # first, so that a job that is done has published
    revisions = collection.journal.revisions()
    marks = [revisions.pop(kind, None) for kind in ("set", "mark")]
    return Pulse(
        snapshot=next((folder.name for folder in layout.snapshots()[-1:]), None),
        marks=str(marks),
        edits=str(revisions),
        progress=progress,
        jobs=latest,
        begun=_is_begun(collection),
        local=is_local,
    )


@router.post("/runs", status_code=202)
def start_run(collection: Opened, jobs: Running, is_local: IsLocal, new: NewRun) -> Job:
    """Start the main job. Only a visitor on the server's own machine may name its files or private hosts."""
    text, options = _unquoted(new.source), new.scope.model_dump(exclude_unset=True)
    if not is_local:
        if text and not (is_web(text) or service_of(text) or _is_known(collection, text)):
            raise UsageError(
                "Files and folders can be added only from the machine that serves the collection."
            )
        if refused := LOCAL_OPTIONS.intersection(options):
            raise UsageError(f"{min(refused)} can be set only from the machine that serves the collection.")
    return jobs.start(
        Call(
            "run",
            [canonical_source(text)] if text else [],
            options | {"accept_losses": new.accept_losses, "publish_early": True},
        )
    )


@router.post("/removals", status_code=202)
def start_removal(jobs: Running, removal: Target) -> Job:
    """Start deleting a source, host or image for good."""
    return jobs.start(Call("remove", [removal.target]))


@router.post("/removals/plan")
def plan_removal(collection: Opened, removal: Target) -> Takedown:
    """What a removal would take, and the sets and exports that hold it."""
    return collection.plan_removal(removal.target)


@router.get("/removals")
def removals(collection: Opened) -> list[Removal]:
    """The hosts and pictures that are kept out, the latest first."""
    return collection.removals()


@router.delete("/removals", status_code=202)
def lift_removal(jobs: Running, target: str) -> Job:
    """Let the next run bring back what was removed."""
    return jobs.start(Call("lift_removals", [target]))


@router.delete("/jobs/{job}", status_code=204)
def stop_job(jobs: Running, job: str) -> None:
    """Stop a job, as Ctrl-C would."""
    jobs.stop(job)


def _unquoted(text: str) -> str:
    """File managers and terminals put quotes around a path that is copied."""
    text = text.strip()
    return text[1:-1] if len(text) > 2 and text[0] + text[-1] in ('""', "''", "“”") else text


def _is_begun(collection: Opened) -> bool:
    layout = Layout(collection.folder)
    return bool(layout.snapshots() or read_attempts(layout))


def _is_known(collection: Opened, source: str) -> bool:
    return _is_begun(collection) and any(one.source == source for one in collection.status().sources)
