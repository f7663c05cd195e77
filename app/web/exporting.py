"""The routes that plan, write, list and send exports."""

import itertools
import re
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from picsense.storage.errors import UnknownError, UsageError
from picsense.storage.exported import Export
from picsense.storage.layout import EXPORT_MARKER
from picsense.tasks.export.plan import ExportPlan
from picsense.tasks.export.settings import ExportSettings
from picsense.web.context import Opened, Running
from picsense.web.jobs import Call, Job

CHUNK_BYTES = 1 << 20

router = APIRouter(prefix="/api/exports", tags=["Exports"])


class NewExport(BaseModel):
    name: str = Field(max_length=80, description="One that is taken gets a number.")
    settings: ExportSettings


@dataclass(frozen=True)
class ListedExport:
    export: Export
    download: str | None
    """The name under which it can be downloaded, if the web app wrote it."""


@router.get("")
def exports(collection: Opened) -> list[ListedExport]:
    """The collection's exports, the latest first."""
    home = _home(collection).resolve()
    return [
        ListedExport(one, one.folder.name if one.present and one.folder.parent == home else None)
        for one in collection.exports()
    ]


@router.post("/plan")
def plan_export(collection: Opened, settings: ExportSettings) -> ExportPlan:
    """What an export would write, class by class, and what it would leave out."""
    return collection.plan_export(**settings.model_dump(exclude_unset=True))


@router.post("", status_code=202)
def start_export(collection: Opened, jobs: Running, new: NewExport) -> Job:
    """Start an export into a new folder under the collection's `exports`."""
    if not (stem := "-".join(re.findall(r"\w+", new.name))):
        raise UsageError("An export's name needs a letter or a digit.")
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    with jobs.starting:
        # A name is not used again even when its folder has gone, for a link to it may remain.
        taken = [one.folder for one in collection.exports()] + list(_home(collection).glob("*"))
        taken += [Path(job.call.arguments[0]) for job in jobs.active() if job.call.method == "export"]
        folded = {folder.name.casefold() for folder in taken}
        out = _home(collection) / next(name for name in names if name.casefold() not in folded)
        return jobs.start(Call("export", [str(out)], new.settings.model_dump(exclude_unset=True)))


@router.get("/{name}.zip", response_class=StreamingResponse)
def download_export(collection: Opened, name: str) -> StreamingResponse:
    """A finished export, as one file."""
    folder = _home(collection) / name
    if name.startswith(".") or not (folder / EXPORT_MARKER).is_file():
        raise UnknownError(f"There is no export named {name}.")
    packed = tempfile.TemporaryFile(dir=folder.parent)  # noqa: SIM115  # it goes when the response drops it
    with zipfile.ZipFile(packed, "w") as archive:
        for file in sorted(path for path in folder.rglob("*") if not path.is_symlink()):
            archive.write(file, file.relative_to(folder.parent))
    headers = {"Content-Disposition": "attachment", "Content-Length": str(packed.tell())}
    packed.seek(0)
    return StreamingResponse(iter(lambda: packed.read(CHUNK_BYTES), b""), 200, headers, "application/zip")


def _home(collection: Opened) -> Path:
    return collection.folder / "exports"
