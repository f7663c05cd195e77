"""Opening a picture's bytes with Pillow, under our limits and not its own."""

import io
import struct
import warnings
import zlib

from PIL import Image, ImageFile, PngImagePlugin
from pillow_heif import register_heif_opener

from picsense.crawler import jpeg_xl

# Pillow knows many more, some of which start other programs.
RASTER_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF", "TIFF", "BMP", "ICO", "JXL")
MAX_PIXELS = 120_000_000
MAX_PHOTO_PIXELS = 250_000_000  # in the formats of phones, which have 200 million
PHOTO_FORMATS = ("JPEG", "MPO", "HEIF")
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
jpeg_xl.register()
Image.MAX_IMAGE_PIXELS = MAX_PHOTO_PIXELS // 2  # Pillow refuses twice this
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # editors write megabytes of history as XMP
# Our own limit replaces Pillow's warning, and faulty metadata is no reason to write to the terminal.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


class TooManyPixelsError(Exception):
    def __init__(self, limit: int = MAX_PIXELS) -> None:
        super().__init__(f"over {limit // 10**6} megapixels")


def open_picture(content: bytes) -> ImageFile.ImageFile:
    """Reads its header, and no pixel."""
    try:
        picture = Image.open(io.BytesIO(content), formats=RASTER_FORMATS)
    except Image.DecompressionBombError:
        raise TooManyPixelsError(MAX_PHOTO_PIXELS) from None
    check_size(picture.size, MAX_PHOTO_PIXELS if picture.format in PHOTO_FORMATS else MAX_PIXELS)
    return picture


def check_size(size: tuple[int, int], limit: int = MAX_PIXELS) -> None:
    if size[0] * size[1] > limit:
        raise TooManyPixelsError(limit)


def encoded(picture: Image.Image) -> bytes:
    """A file, with no loss, for pixels that had none of their own."""
    content = io.BytesIO()
    if picture.mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16"):
        picture.save(content, "PNG", compress_level=1)
    else:
        picture.copy().save(content, "TIFF", compression="tiff_adobe_deflate")
    return content.getvalue()
