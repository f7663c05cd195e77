"""One reduced-size decode of a picture file, from which everything else is derived."""

import io
import struct
import warnings
import zlib
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError
from pillow_heif import register_heif_opener

from picsense.crawler.addresses import RASTER_FORMATS
from picsense.crawler.embedded import Said, embedded_fields
from picsense.storage.errors import PicsenseError
from picsense.tasks.visual.srgb import eight_bit, to_srgb
from picsense.tasks.visual.svg import draw_svg, parse_svg, svg_size

THUMBNAIL_SIDE = 320
MAX_BYTES = 50_000_000
MAX_PIXELS = 100_000_000
TOO_MANY_PIXELS = f"over {MAX_PIXELS // 10**6} megapixels"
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
# What Pillow and its codecs raise on a broken file.
DAMAGE = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    LookupError,
    struct.error,
    zlib.error,
)

register_heif_opener()
# Our own limit replaces Pillow's warning, and faulty metadata is no reason to write to the terminal.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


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
        if path.stat().st_size > MAX_BYTES:
            raise UndecodableError(f"over {MAX_BYTES // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise UndecodableError(f"unreadable: {error.strerror}") from error


def decode(content: bytes, side: int = THUMBNAIL_SIDE) -> Decoded:
    """The first frame, as a browser shows it, at most `side` pixels long. The bytes alone decide the format."""
    try:
        try:
            return _decode_raster(Image.open(io.BytesIO(content), formats=RASTER_FORMATS), side)
        except UnidentifiedImageError:
            return _decode_svg(content, side)
    except Image.DecompressionBombError:
        raise UndecodableError(TOO_MANY_PIXELS) from None
    except DAMAGE as error:
        raise UndecodableError(f"damaged picture: {error}") from error


def _fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    scale = side / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _decode_svg(content: bytes, side: int) -> Decoded:
    if (root := parse_svg(content)) is None:
        raise UndecodableError("not a picture")
    size = svg_size(root)
    return Decoded(draw_svg(root, _fitted(size, side)), "svg", size)


def _decode_raster(source: ImageFile.ImageFile, side: int) -> Decoded:
    size = source.size
    if size[0] * size[1] > MAX_PIXELS:
        raise UndecodableError(TOO_MANY_PIXELS)
    source.draft(None, _fitted(size, side))
    source.decodermaxblock = MAX_BYTES  # libjpeg takes a slower path near the end of each block
    picture = eight_bit(source)
    if max(picture.size) > side:
        picture = picture.resize(_fitted(picture.size, side), Image.Resampling.BICUBIC, reducing_gap=2)
    picture = to_srgb(picture, source.info)
    orientation, taken = _read_exif(source)
    name = str(source.format)
    upright_size = size[::-1] if orientation in QUARTER_TURNS else size
    said = Said.of(*embedded_fields(source))
    return Decoded(
        _upright(picture, orientation), FORMAT_NAMES.get(name, name.lower()), upright_size, taken, said
    )


def _read_exif(source: Image.Image) -> tuple[object, datetime | None]:
    """The orientation and the date. Faulty metadata does not spoil a picture."""
    orientation = None
    try:
        exif = source.getexif()
        orientation = exif.get(ExifTags.Base.Orientation)
        stamp = exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
        return orientation, datetime.strptime(stamp[:19], "%Y:%m:%d %H:%M:%S")
    except DAMAGE:
        return orientation, None


def _upright(picture: Image.Image, orientation: object) -> Image.Image:
    return picture.transpose(TURNS[orientation]) if orientation in TURNS else picture
