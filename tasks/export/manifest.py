"""An export's account of itself, which is enough to write it again."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from picsense.storage import catalogue, exporting
from picsense.storage.database import Database
from picsense.storage.errors import UsageError
from picsense.storage.layout import EXPORT_MARKER
from picsense.tasks.export.plan import OPTED_OUT
from picsense.tasks.export.records import Record, Table
from picsense.tasks.export.settings import ExportSettings

REMOVED = "no longer in the collection"


class Listed(BaseModel):
    id: str
    sha256: str
    """Of the file that was written."""
    class_name: str
    split: str
    columns: dict[str, Any]


class Manifest(BaseModel):
    version: str
    """Of picsense."""
    models: dict[str, str]
    run: int
    settings: ExportSettings
    classes: dict[str, int]
    splits: dict[str, int]
    left_out: dict[str, list[str]]
    notes: list[str]
    labelled: bool
    renamed: dict[str, str]
    images: list[Listed]
    """In the order in which they were written, which is also that of the embeddings."""


def read_manifest(path: Path) -> Manifest:
    """`path` is the manifest, or its export's folder."""
    file = path / EXPORT_MARKER if path.is_dir() else path
    try:
        return Manifest.model_validate(json.loads(file.read_bytes()))
    except OSError as error:
        raise UsageError(
            f"Cannot read {file} ({error.strerror}); name an export's {EXPORT_MARKER}."
        ) from error
    except ValueError as error:
        raise UsageError(
            f"{file} lists no export's images; name the {EXPORT_MARKER} of an export that this version wrote."
        ) from error


def still_there(db: Database, manifest: Manifest) -> tuple[Table, dict[str, list[str]]]:
    """The rows that may be written again, and the others' ids by reason."""
    ids = list(dict.fromkeys(listed.id for listed in manifest.images))
    held, opted_out = {row["id"] for row in catalogue.images(db, ids, "id")}, exporting.opted_out(db)
    left_out = {
        REMOVED: [image for image in ids if image not in held],
        OPTED_OUT: [image for image in ids if image in opted_out],
    }
    records = [
        Record(one.id, one.class_name, one.split, one.columns)
        for one in manifest.images
        if one.id in held and one.id not in opted_out
    ]
    table = Table(records, sorted(manifest.classes), manifest.renamed, manifest.labelled)
    return table, {why: images for why, images in left_out.items() if images}
