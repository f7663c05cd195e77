"""A picture's file without its private metadata. The coded pixels are copied, never decoded.

What stays is what showing or crediting it needs: the colour profile, the orientation, the author and the like.
A file with nothing else keeps all its bytes.
"""

import re
import struct
import zlib
from collections.abc import Callable, Iterator

from PIL import ExifTags, Image

from picsense.crawler.formats import DAMAGE

TAG = ExifTags.Base
PUBLIC_TAGS = {TAG.Orientation, TAG.Artist, TAG.Copyright, TAG.ImageDescription}
EXIF_START = b"Exif\0\0"
PRIVATE_TEXT = re.compile(
    rb"[/\\].*[/\\]|gps|latitude|location|raw profile|\d\.\d{4}", re.IGNORECASE | re.DOTALL
)

# A marker: 0xFF and a byte that is no stuffing, fill or restart. Coded pixels hold none.
JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
JPEG_END, JPEG_COMMENT, JPEG_APPLICATIONS = 0xD9, 0xFE, range(0xE0, 0xF0)
JPEG_PUBLIC = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")
PNG_PUBLIC = b"tRNS gAMA cHRM sRGB iCCP cICP mDCV cLLI sBIT bKGD hIST pHYs sPLT tIME acTL fcTL fdAT".split()
WEBP_PUBLIC = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF", b"ICCP")
WEBP_FLAGS_AT, WEBP_EXIF_FLAG, WEBP_XMP_FLAG = 8, 8, 4
GIF_EXTENSION, GIF_FRAME, GIF_COMMENT, GIF_APPLICATION = 0x21, 0x2C, 0xFE, 0xFF
GIF_PUBLIC = (b"NETSCAPE", b"ANIMEXTS", b"ICCRGBG1")


def without_private_metadata(content: bytes, suffix: str) -> bytes:
    return b"".join(CLEANERS[suffix](content))


def _public_exif(block: bytes) -> bytes:
    """With no `EXIF_START`; empty if nothing is left."""
    exif, public = Image.Exif(), Image.Exif()
    try:
        exif.load(block)
        public.update({tag: exif[tag] for tag in PUBLIC_TAGS if tag in exif})
        written = public.tobytes() if public else b""
    except DAMAGE:
        return b""
    return written.removeprefix(EXIF_START)


def _jpeg(content: bytes) -> Iterator[bytes]:
    """What follows the end is dropped too: phones append further pictures and films, with metadata of their own."""
    place = 0
    while (marker := JPEG_MARKER.search(content, place)) and marker[0][1] != JPEG_END:
        yield content[place : marker.start()]
        kind, start = marker[0][1], marker.end()
        place = start + int.from_bytes(content[start : start + 2])
        body = content[start + 2 : place]
        if kind in JPEG_APPLICATIONS and body.startswith(EXIF_START):
            if exif := _public_exif(body):
                yield marker[0] + (len(exif) + 8).to_bytes(2) + EXIF_START + exif
        elif kind in JPEG_APPLICATIONS:
            yield content[marker.start() : place] if body.startswith(JPEG_PUBLIC) else b""
        elif not (kind == JPEG_COMMENT and PRIVATE_TEXT.search(body)):
            yield content[marker.start() : place]
    yield content[place : marker.end()] if marker else content[place:] + bytes([0xFF, JPEG_END])


def _png(content: bytes) -> Iterator[bytes]:
    place, kind = 8, b""
    yield content[:place]
    while kind != b"IEND" and place + 8 <= len(content):
        size, kind = struct.unpack_from(">I4s", content, place)
        chunk = content[place : place + size + 12]
        place += len(chunk)
        if kind == b"eXIf" and (exif := _public_exif(chunk[8:-4])):
            yield len(exif).to_bytes(4) + kind + exif + zlib.crc32(kind + exif).to_bytes(4)
        elif (
            kind[:1].isupper()
            or kind in PNG_PUBLIC
            or (kind == b"tEXt" and not PRIVATE_TEXT.search(chunk[8:-4]))
        ):
            yield chunk


def _webp(content: bytes) -> Iterator[bytes]:
    place, chunks = 12, []
    while place + 8 <= len(content):
        kind, size = struct.unpack_from("<4sI", content, place)
        chunk = content[place : place + 8 + size + size % 2]
        place += len(chunk)
        if kind in WEBP_PUBLIC:
            chunks.append(chunk)
        elif kind == b"EXIF" and (exif := _public_exif(chunk[8 : 8 + size])):
            chunks.append(struct.pack("<4sI", kind, len(exif)) + exif + bytes(len(exif) % 2))
    body = bytearray().join(chunks)
    if body.startswith(b"VP8X"):
        has_exif = any(chunk.startswith(b"EXIF") for chunk in chunks)
        body[WEBP_FLAGS_AT] &= ~WEBP_XMP_FLAG if has_exif else ~(WEBP_XMP_FLAG | WEBP_EXIF_FLAG)
    yield struct.pack("<4sI4s", b"RIFF", len(body) + 4, b"WEBP") + body


def _gif(content: bytes) -> Iterator[bytes]:
    def palette(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    place = 13 + palette(content[10])
    yield content[:place]
    while place + 1 < len(content) and content[place] in (GIF_EXTENSION, GIF_FRAME):
        start, is_extension = place, content[place] == GIF_EXTENSION
        place += 2 if is_extension else 11 + palette(int.from_bytes(content[place + 9 : place + 10]))
        while place < len(content) and content[place]:  # each part starts with its length
            place += content[place] + 1
        place += 1
        block = content[start:place]
        if is_extension and block[1] == GIF_APPLICATION:
            yield block if block.startswith(GIF_PUBLIC, 3) else b""
        elif not (is_extension and block[1] == GIF_COMMENT and PRIVATE_TEXT.search(block)):
            yield block
    yield b";"


CLEANERS: dict[str, Callable[[bytes], Iterator[bytes]]] = {
    "jpg": _jpeg,
    "png": _png,
    "webp": _webp,
    "gif": _gif,
}
