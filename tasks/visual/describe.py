"""What is measured of a picture when it is decoded, with no model."""

import builtins
import io
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picsense.storage.pictures import PictureFiles
from picsense.tasks.threads import in_threads
from picsense.tasks.visual import paper
from picsense.tasks.visual.decode import UndecodableError, decode
from picsense.tasks.visual.flags import quality_flags
from picsense.tasks.visual.palette import is_monochrome, main_colour
from picsense.tasks.visual.sketch import content_box, draw_sketch, fingerprint

THUMBNAIL_QUALITY = 85


@dataclass(frozen=True)
class Description:
    """A row of the table `pictures`."""

    id: str
    format: str
    width: int
    height: int
    bytes: int
    colour: str
    taken: datetime | None
    license: str | None
    author: str | None
    blurry: bool
    dark: bool
    blank: bool
    paper: NDArray[np.float32]
    sketch: builtins.bytes  # a tiny grey square, without the border
    fingerprint: int
    border: float  # the share of the area that is a plain border
    monochrome: bool


@dataclass(frozen=True)
class Undecodable:
    id: str
    reason: str


def describe_stored(files: PictureFiles, images: Sequence[str]) -> list[Description | Undecodable]:
    """Describe stored originals, in order and on all cores, and write their thumbnails."""
    return list(in_threads(partial(_describe_one, files), images))


def _describe_one(files: PictureFiles, image: str) -> Description | Undecodable:
    try:
        description, thumbnail = describe(files.read(image), image)
    except UndecodableError as error:
        return Undecodable(image, str(error))
    except OSError as error:
        return Undecodable(image, f"unreadable: {error.strerror}")
    files.store_thumbnail(image, thumbnail)
    return description


def describe(content: bytes, image: str = "") -> tuple[Description, bytes]:
    """A picture's description, and its thumbnail's file. Raises UndecodableError."""
    decoded = decode(content)
    square, grey = paper.square_of(decoded.thumbnail), decoded.thumbnail.convert("L")
    colours, levels = np.asarray(square), np.asarray(grey)
    left, top, right, bottom = box = content_box(levels)
    sketch = draw_sketch(grey, box)
    description = Description(
        id=image,
        format=decoded.format,
        width=decoded.size[0],
        height=decoded.size[1],
        bytes=len(content),
        colour=main_colour(colours),
        taken=decoded.taken,
        license=decoded.said.license,
        author=decoded.said.author,
        **quality_flags(levels)._asdict(),
        paper=paper.paper_features(square),
        sketch=sketch.tobytes(),
        fingerprint=fingerprint(sketch),
        border=1 - (right - left) * (bottom - top) / levels.size,
        monochrome=is_monochrome(colours),
    )
    return description, _jpeg(decoded.thumbnail)


def _jpeg(thumbnail: Image.Image) -> bytes:
    content = io.BytesIO()
    thumbnail.save(content, "JPEG", quality=THUMBNAIL_QUALITY, comment=b"")
    return content.getvalue()
