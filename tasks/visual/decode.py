"""One reduced-size decode of a picture file, from which everything else is derived."""

import threading
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from picsense.crawler.embedded import Said, embedded_fields
from picsense.crawler.formats import DAMAGE, TooManyPixelsError, open_picture
from picsense.crawler.local.files import UnreadableError, read_file
from picsense.storage.errors import PicsenseError
from picsense.tasks.visual.repair import repaired
from picsense.tasks.visual.srgb import eight_bit, to_srgb
from picsense.tasks.visual.svg import draw_svg, parse_svg, svg_size

THUMBNAIL_SIDE = 320
HUGE_PIXELS = 50_000_000
ONE_HUGE_AT_A_TIME = threading.Lock()  # each may take a gigabyte, and there is a thread for every core
FORMAT_NAMES = {"MPO": "jpeg", "HEIF": "heic"}
TURNS: dict[object, Image.Transpose] = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height


class UndecodableError(PicsenseError):
    """A file that is not a picture, is damaged or is past a limit."""


@dataclass(frozen=True)
class Decoded:
    thumbnail: Image.Image  # upright, opaque sRGB
    format: str
    size: tuple[int, int]  # of the upright original
    taken: datetime | None = None
    said: Said = field(default_factory=Said)


def read_picture(path: Path) -> bytes:
    try:
        return read_file(path)
    except UnreadableError as error:
        raise UndecodableError(str(error).removeprefix("too large: ")) from error


def decode(content: bytes, side: int = THUMBNAIL_SIDE) -> Decoded:
    """The first frame, as a browser shows it, at most `side` pixels long. The bytes alone decide the format."""
    try:
        return _decode(content, side)
    except TooManyPixelsError as error:
        raise UndecodableError(str(error)) from None
    except DAMAGE as error:
        with suppress(*DAMAGE, TooManyPixelsError):
            if mended := repaired(content):
                return _decode(mended, side)
        is_picture = not isinstance(error, UnidentifiedImageError)
        raise UndecodableError(f"damaged picture: {error}" if is_picture else "not a picture") from error


def _decode(content: bytes, side: int) -> Decoded:
    try:
        source = open_picture(content)
    except UnidentifiedImageError:
        if (root := parse_svg(content)) is None:
            raise
        size = svg_size(root)
        return Decoded(to_srgb(draw_svg(root, _fitted(size, side)), {}), "svg", size)
    source.decodermaxblock = len(content)  # libjpeg takes a slower path near the end of each block
    with ONE_HUGE_AT_A_TIME if source.width * source.height > HUGE_PIXELS else nullcontext():
        return _decode_raster(source, side)


def _fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    scale = side / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _decode_raster(source: ImageFile.ImageFile, side: int) -> Decoded:
    size = source.size
    source.draft(None, _fitted(size, side))
    picture = eight_bit(source)
    if max(picture.size) > side:
        picture = picture.resize(_fitted(picture.size, side), Image.Resampling.BICUBIC, reducing_gap=2)
    picture = to_srgb(picture, source.info)
    orientation = _orientation(source)
    name = str(source.format)
    upright_size = size[::-1] if orientation in QUARTER_TURNS else size
    said = Said.of(*embedded_fields(source))
    return Decoded(
        _upright(picture, orientation), FORMAT_NAMES.get(name, name.lower()), upright_size, said.taken, said
    )


def _orientation(source: Image.Image) -> object:
    """Faulty metadata does not spoil a picture."""
    with suppress(*DAMAGE):
        return source.getexif().get(ExifTags.Base.Orientation)
    return None


def _upright(picture: Image.Image, orientation: object) -> Image.Image:
    return picture.transpose(TURNS[orientation]) if orientation in TURNS else picture
