"""Flows that are started from the web app. Each runs in a process of its own, which ends with the server."""

import json
import re
import subprocess
import tempfile
import threading
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from picsense.crawler.addresses import is_web
from picsense.crawler.sources import canonical_source, service_of
from picsense.flows.processes import child_process
from picsense.storage.errors import PicsenseError, UnknownError, UsageError
from picsense.storage.layout import EXPORT_MARKER, Layout
from picsense.storage.progress import Progress, read_progress
from picsense.tasks.export.settings import ExportSettings
from picsense.web.context import Opened
from picsense.web.guard import is_loopback

MOST_RUNNING = 4
JOBS_SHOWN = 20
CHUNK_BYTES = 1 << 20

router = APIRouter(prefix="/api", tags=["Flows"])


@dataclass
class Job:
    id: int
    title: str
    state: Literal["running", "done", "failed"] = "running"
    message: str = ""
    export: str | None = None
    """The name under which /api/exports has its result."""


@dataclass(frozen=True)
class Pulse:
    snapshot: str | None
    """The name of the one that was last published."""
    progress: Progress | None
    jobs: list[Job]


@dataclass
class Jobs:
    folder: Path
    started: list[Job] = field(default_factory=list)

    def start(self, title: str, call: dict[str, Any], export: str | None = None) -> Job:
        if sum(job.state == "running" for job in self.started) >= MOST_RUNNING:
            raise PicsenseError(f"{MOST_RUNNING} jobs are running; wait for one to finish.")
        job = Job(len(self.started) + 1, title, export=export)
        self.started.append(job)
        threading.Thread(target=self._run, args=(job, call), daemon=True).start()
        return job

    def _run(self, job: Job, call: dict[str, Any]) -> None:
        arguments = (str(self.folder), json.dumps(call))
        with child_process("picsense.web.job_process", *arguments, stdout=subprocess.PIPE) as process:
            assert process.stdout
            job.message = process.stdout.read().decode() or "It broke off; the server's terminal says why."
            job.state = "failed" if process.wait() else "done"


async def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


Running = Annotated[Jobs, Depends(_jobs)]


class NewSource(BaseModel):
    source: str = Field(default="", max_length=4000, description="With none, every source is refreshed.")


class NewExport(BaseModel):
    name: str = Field(max_length=80)
    settings: ExportSettings


@router.get("/pulse")
def pulse(collection: Opened, jobs: Running) -> Pulse:
    """What has been published, and what is running."""
    layout = Layout(collection.folder)
    published = next((folder.name for folder in layout.snapshots()[-1:]), None)
    return Pulse(published, read_progress(layout), jobs.started[-JOBS_SHOWN:])


@router.post("/runs", status_code=202)
def add_source(request: Request, jobs: Running, new: NewSource) -> Job:
    """Start the main job on a source. Only a visitor on the server's own machine may name its files."""
    text = new.source.strip()
    is_visitor_local = (
        request.client and is_loopback(request.client.host) and "x-forwarded-for" not in request.headers
    )
    if text and not (is_web(text) or service_of(text) or is_visitor_local):
        raise UsageError("Files and folders can be added only from the machine that serves the collection.")
    sources = [canonical_source(text)] if text else []
    return jobs.start(f"Reading {sources[0]}" if sources else "Refreshing all sources", {"sources": sources})


@router.post("/exports", status_code=202)
def start_export(collection: Opened, jobs: Running, new: NewExport) -> Job:
    """Start an export into the collection's folder `exports`."""
    out = _export_folder(collection.folder, new.name)
    call = {"out": str(out), "settings": new.settings.model_dump()}
    return jobs.start(f"Exporting {out.name}", call, out.name)


@router.get("/exports/{name}.zip", response_class=StreamingResponse)
def download_export(collection: Opened, name: str) -> StreamingResponse:
    """A finished export, as one file."""
    folder = _export_folder(collection.folder, name)
    if not (folder / EXPORT_MARKER).is_file():
        raise UnknownError(f"There is no export named {name}.")
    packed = tempfile.TemporaryFile(dir=folder.parent)  # noqa: SIM115  # it goes when the response drops it
    with zipfile.ZipFile(packed, "w") as archive:
        for file in sorted(path for path in folder.rglob("*") if not path.is_symlink()):
            archive.write(file, file.relative_to(folder.parent))
    headers = {"Content-Disposition": "attachment", "Content-Length": str(packed.tell())}
    packed.seek(0)
    return StreamingResponse(iter(lambda: packed.read(CHUNK_BYTES), b""), 200, headers, "application/zip")


def _export_folder(collection: Path, name: str) -> Path:
    if not (words := re.findall(r"\w+", name)):
        raise UsageError("An export's name needs a letter or a digit.")
    return collection / "exports" / "-".join(words)
