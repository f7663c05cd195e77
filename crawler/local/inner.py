"""The pictures inside a picture file: a RAW file's preview, and a TIFF's later pages."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from PIL import ExifTags, Image, ImageOps

from picsense.crawler.embedded import Fields
from picsense.crawler.formats import DAMAGE, TooManyPixelsError, check_size, encoded, open_picture
from picsense.crawler.local.files import File, UnreadableError

RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos"),
    *(".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f"),
)
LEAST_PREVIEW_SIDE = 640  # a smaller one is only the camera's own thumbnail
DEVELOPED_QUALITY = 92
ORIENTATIONS = {3: 3, 5: 8, 6: 6}  # EXIF's, by LibRaw's `flip`
MAX_PAGES = 2000
MAX_ALL_PIXELS = 10**10  # of a file's pages: a thousand of A4 at 300 dpi
REDUCED_OR_MASK = 0b101  # of a TIFF page's NewSubfileType


def raw_preview(file: File) -> tuple[bytes, Fields]:
    """The JPEG that the camera put in it, or else the picture developed at half size; and its date and author."""
    import rawpy

    try:
        with rawpy.imread(io.BytesIO(file.read())) as raw:
            check_size((raw.sizes.width, raw.sizes.height))
            date = raw.other.timestamp
            fields = {"author": raw.other.artist, "date": date.isoformat() if date.timestamp() > 0 else ""}
            with suppress(rawpy.LibRawError, *DAMAGE):
                preview = raw.extract_thumb()
                if (
                    isinstance(preview.data, bytes)
                    and max(open_picture(preview.data).size) >= LEAST_PREVIEW_SIDE
                ):
                    return _turned(preview.data, ORIENTATIONS.get(raw.sizes.flip)), fields
            developed = Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True).squeeze())
            developed.save(content := io.BytesIO(), "JPEG", quality=DEVELOPED_QUALITY)
            return content.getvalue(), fields
    except TooManyPixelsError as error:
        raise UnreadableError(str(error)) from error
    except (rawpy.LibRawError, *DAMAGE) as error:
        raise UnreadableError("unreadable: a RAW file that is damaged, or of an unknown camera") from error


def _turned(jpeg: bytes, orientation: int | None) -> bytes:
    """A preview lies as the sensor did, and need not say so. Readers take the first EXIF that they find."""
    exif = open_picture(jpeg).getexif()
    if not orientation or ExifTags.Base.Orientation in exif:
        return jpeg
    (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
    segment = exif.tobytes()
    return jpeg[:2] + b"\xff\xe1" + (len(segment) + 2).to_bytes(2) + segment + jpeg[2:]


def later_pages(content: bytes) -> Iterator[tuple[str, bytes | UnreadableError]]:
    """For each page after the first, the fragment of its address, and its file or why there is none."""
    if not content.startswith((b"II", b"MM")):
        return
    try:
        tiff = open_picture(content)
    except (*DAMAGE, TooManyPixelsError):  # decoding the first page will say so
        return
    pixels = 0
    for number in count(1):
        fragment = f"#page={number + 1}"
        try:
            tiff.seek(number)
        except DAMAGE as error:
            if not isinstance(error, EOFError):
                yield fragment, UnreadableError("unreadable: the TIFF is damaged from this page on")
            return
        if number >= MAX_PAGES or (pixels := pixels + tiff.width * tiff.height) > MAX_ALL_PIXELS:
            yield (
                fragment,
                UnreadableError(
                    f"too large: over {MAX_PAGES:,} pages or {MAX_ALL_PIXELS // 10**9} gigapixels"
                ),
            )
            return
        if not tiff.getexif().get(ExifTags.Base.NewSubfileType, 0) & REDUCED_OR_MASK:
            yield fragment, _page(tiff)


def _page(tiff: Image.Image) -> bytes | UnreadableError:
    try:
        check_size(tiff.size)
        return encoded(ImageOps.exif_transpose(tiff))
    except (*DAMAGE, TooManyPixelsError) as error:
        return UnreadableError.of(error)
