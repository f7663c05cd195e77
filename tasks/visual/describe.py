"""Everything that is learnt from a picture's pixels."""

import builtins
import io
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picsense.storage.errors import PicsenseError
from picsense.storage.pictures import PictureFiles
from picsense.tasks.models.interface import identity
from picsense.tasks.models.siglip import PICTURES
from picsense.tasks.threads import in_threads
from picsense.tasks.visual import paper
from picsense.tasks.visual.decode import Decoded, UndecodableError, decode
from picsense.tasks.visual.flags import quality_flags
from picsense.tasks.visual.palette import is_monochrome, main_colour
from picsense.tasks.visual.sketch import content_box, draw_sketch, fingerprint

THUMBNAIL_QUALITY = 85
LOOK_SCALE = 127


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
    look: builtins.bytes  # int8: a unit vector times LOOK_SCALE
    sketch: builtins.bytes  # a tiny grey square, without the border
    fingerprint: int
    border: float  # the share of the area that is a plain border
    monochrome: bool


@dataclass(frozen=True)
class Undecodable:
    id: str
    reason: str


Descriptions = Generator[Description | Undecodable]


def look_model(neural: bool) -> str:
    return identity(PICTURES) if neural else "paper-168"


def check_look_model(recorded: str | None, neural: bool) -> None:
    """Vectors of two models must never be mixed or compared."""
    if recorded not in (None, look_model(neural)):
        raise PicsenseError(
            f"This collection was made with {recorded}, not {look_model(neural)}; make a new one."
        )


class Describer:
    """A look is DINOv2's vector if `neural`, and otherwise the standardised 168 features."""

    def __init__(self, neural: bool) -> None:
        self._encoder = None
        self.dimensions = paper.FEATURES
        if neural:
            self._encoder = PICTURES
            self.dimensions = PICTURES.width

    def describe(self, files: PictureFiles, images: Sequence[str]) -> Descriptions:
        """Describe stored originals, in order and on all cores, and write their thumbnails."""
        return in_threads(partial(self._describe_stored, files), images)

    def look_of(self, content: bytes) -> NDArray[np.int8]:
        """The look of a picture that is in no collection. Raises UndecodableError."""
        return np.frombuffer(self.described(content)[0].look, np.int8)

    def described(self, content: bytes, image: str = "") -> tuple[Description, bytes]:
        """A picture's description, and its thumbnail's file. Raises UndecodableError."""
        decoded = decode(content)
        return self._description(image, len(content), decoded), _jpeg(decoded.thumbnail)

    def _describe_stored(self, files: PictureFiles, image: str) -> Description | Undecodable:
        try:
            description, thumbnail = self.described(files.read(image), image)
        except UndecodableError as error:
            return Undecodable(image, str(error))
        except OSError as error:
            return Undecodable(image, f"unreadable: {error.strerror}")
        files.store_thumbnail(image, thumbnail)
        return description

    def _description(self, image: str, file_size: int, decoded: Decoded) -> Description:
        thumbnail = decoded.thumbnail
        square = paper.square_of(thumbnail)
        colours = np.asarray(square)
        features = paper.paper_features(square)
        grey = thumbnail.convert("L")
        levels = np.asarray(grey)
        left, top, right, bottom = box = content_box(levels)
        sketch = draw_sketch(grey, box)
        return Description(
            id=image,
            format=decoded.format,
            width=decoded.size[0],
            height=decoded.size[1],
            bytes=file_size,
            colour=main_colour(colours),
            taken=decoded.taken,
            license=decoded.said.license,
            author=decoded.said.author,
            **quality_flags(levels)._asdict(),
            paper=features,
            look=np.rint(self._look(thumbnail, features) * LOOK_SCALE).astype(np.int8).tobytes(),
            sketch=sketch.tobytes(),
            fingerprint=fingerprint(sketch),
            border=1 - (right - left) * (bottom - top) / levels.size,
            monochrome=is_monochrome(colours),
        )

    def _look(self, thumbnail: Image.Image, features: NDArray[np.float32]) -> NDArray[np.float32]:
        if self._encoder is None:
            return paper.standardised(features)
        return self._encoder.embed([thumbnail])[0]


def _jpeg(thumbnail: Image.Image) -> bytes:
    content = io.BytesIO()
    thumbnail.save(content, "JPEG", quality=THUMBNAIL_QUALITY, comment=b"")
    return content.getvalue()
