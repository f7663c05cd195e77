"""The pictures and facts that every format writes."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from picsense.storage import catalogue
from picsense.storage.errors import PicsenseError
from picsense.storage.pictures import PictureFiles
from picsense.storage.snapshots import Snapshot
from picsense.tasks.export.selection import Chosen
from picsense.tasks.export.settings import ExportSettings
from picsense.tasks.threads import in_threads
from picsense.tasks.visual.decode import UndecodableError, decode, read_picture

AT_ONCE = 64
JPEG_QUALITY = 92
SUFFIXES = {"jpeg": "jpg", "png": "png", "webp": "webp", "gif": "gif"}  # what browsers and loaders both read


@dataclass(frozen=True)
class Item:
    facts: dict[str, Any]
    suffix: str
    content: bytes
    thumbnail: Path

    @property
    def name(self) -> str:
        return f"{self.facts['id']}.{self.suffix}"


def items(snapshot: Snapshot, chosen: Sequence[Chosen], settings: ExportSettings) -> Iterator[Item]:
    for start in range(0, len(chosen), AT_ONCE):
        batch = chosen[start : start + AT_ONCE]
        pairs = list(zip(batch, catalogue.images(snapshot.db, [one.id for one in batch]), strict=True))
        yield from in_threads(lambda pair: _item(snapshot.files, settings, *pair), pairs)


def _item(files: PictureFiles, settings: ExportSettings, chosen: Chosen, row: dict[str, Any]) -> Item:
    """The original's bytes, unless they must shrink or change format."""
    try:
        content, (width, height) = read_picture(files.original(chosen.id)), (row["width"], row["height"])
    except UndecodableError as error:
        raise PicsenseError(
            f"The original of {chosen.id} is {error}; restore it, or `picsense remove` it."
        ) from error
    suffix = SUFFIXES.get(row["format"])
    side = min(max(width, height), settings.size or 10_000)
    if not suffix or side < max(width, height) or (settings.format == "webdataset" and suffix != "jpg"):
        picture, written = decode(content, side).thumbnail, io.BytesIO()
        picture.save(written, "JPEG", quality=JPEG_QUALITY, comment=b"")
        content, suffix, (width, height) = written.getvalue(), "jpg", picture.size
    facts = {
        "id": chosen.id,
        "label": chosen.label,
        **({"split": chosen.split} if chosen.split else {}),
        "url": row["urls"][-1],  # they are sorted, so a web address comes after a file's
        "page": row["pages"][0] if row["pages"] else "",
        "caption": row["caption"],
        "license": row["license"],
        "author": row["author"] or "",
        "width": width,
        "height": height,
    }
    return Item(facts, suffix, content, files.thumbnail(chosen.id))
