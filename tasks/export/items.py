"""The pictures' files, as every format writes them."""

import hashlib
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import batched
from typing import Any

from picsense.storage import catalogue
from picsense.storage.errors import PicsenseError
from picsense.storage.pictures import PictureFiles
from picsense.storage.snapshots import Snapshot
from picsense.tasks.export.metadata import without_private_metadata
from picsense.tasks.export.records import SIZES, Record, Table
from picsense.tasks.export.settings import ExportSettings
from picsense.tasks.threads import in_threads
from picsense.tasks.visual.decode import UndecodableError, decode, read_picture

AT_ONCE = 64
JPEG_QUALITY = 92
LONGEST_SIDE = 10_000  # of a picture that must be decoded
SUFFIXES = {"jpeg": "jpg", "png": "png", "webp": "webp", "gif": "gif"}  # what browsers and loaders both read


@dataclass(frozen=True)
class Item:
    record: Record
    suffix: str
    content: bytes
    sha256: str

    @property
    def name(self) -> str:
        return f"{self.record.id}.{self.suffix}"


def items(snapshot: Snapshot, table: Table, settings: ExportSettings) -> Iterator[Item]:
    ids = list({record.id for record in table.records})
    images = {row["id"]: row for row in catalogue.images(snapshot.db, ids, "id, format, width, height")}
    for batch in batched(table.records, AT_ONCE, strict=False):
        yield from in_threads(lambda one: _item(snapshot.files, settings, table, one, images[one.id]), batch)


def _item(
    files: PictureFiles, settings: ExportSettings, table: Table, record: Record, image: dict[str, Any]
) -> Item:
    """The original's pixels as they were coded, unless they must shrink or change format."""
    suffix, side = SUFFIXES.get(image["format"]), max(image["width"], image["height"])
    try:
        content = read_picture(files.original(record.id))
        if (
            not suffix
            or side > (settings.size or side)
            or (settings.format == "webdataset" and suffix != "jpg")
        ):
            picture, written = (
                decode(content, min(side, settings.size or LONGEST_SIDE)).thumbnail,
                io.BytesIO(),
            )
            picture.save(written, "JPEG", quality=JPEG_QUALITY, comment=b"")
            content, suffix = written.getvalue(), "jpg"
            size = dict(zip(map(table.name, SIZES), picture.size, strict=True))
            record = replace(record, columns=record.columns | size)
    except UndecodableError as error:
        raise PicsenseError(
            f"The original of {record.id} is {error}; restore it, or `picsense remove` it."
        ) from error
    if not settings.keep_metadata:
        content = without_private_metadata(content, suffix)
    return Item(record, suffix, content, hashlib.sha256(content).hexdigest())
