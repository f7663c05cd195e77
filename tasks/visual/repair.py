"""Files with all their pixels, which viewers show and Pillow refuses."""

import io
import re
import zlib

from PIL import Image

JPEG_START, JPEG_END = b"\xff\xd8", b"\xff\xd9"
MARKER = re.compile(rb"\xff+([^\0\xd0-\xd7\xff])")  # but for restarts, which lie within a scan
SCAN, PROGRESSIVE = b"\xda", b"\xc2"
BETWEEN_SCANS = (SCAN, b"\xc4", b"\xdb", b"\xdd")
NOISE = bytes(range(1, 255)) * 4
PNG_START, PNG_END = b"\x89PNG\r\n\x1a\n", b"\0\0\0\0IEND\xaeB`\x82"
PNG_DRAWN_FROM = (b"IHDR", b"PLTE", b"IDAT", b"tRNS", b"gAMA", b"sRGB", b"eXIf")


def repaired(content: bytes) -> bytes | None:
    """None for a file that this cannot help."""
    if content.startswith(JPEG_START):
        return _ended_jpeg(content)
    return _bare_png(content) if content.startswith(PNG_START) else None


def _ended_jpeg(content: bytes) -> bytes | None:
    """Phones leave out a panorama's end marker. If no pixel is missing, more data before the end changes none."""
    scans = content[: _end_of_scans(content)]
    return scans + JPEG_END if _glance(scans + JPEG_END) == _glance(scans + NOISE + JPEG_END) else None


def _end_of_scans(content: bytes) -> int:
    place, kinds = len(JPEG_START), set[bytes]()
    while marker := MARKER.search(content, place):
        if SCAN in kinds and not (PROGRESSIVE in kinds and marker[1] in BETWEEN_SCANS):
            return marker.start()
        kinds.add(marker[1])
        place = marker.end() + int.from_bytes(content[marker.end() : marker.end() + 2])
    return len(content)


def _glance(jpeg: bytes) -> bytes:
    picture = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
    picture.draft(None, (picture.width // 4 or 1, picture.height // 4 or 1))
    return picture.tobytes()


def _bare_png(content: bytes) -> bytes:
    """Browsers pass over a chunk that the pixels do not need if it is damaged or huge."""
    chunks, place = [PNG_START], len(PNG_START)
    while place + 12 <= len(content):
        chunk = content[place : place + 12 + int.from_bytes(content[place : place + 4])]
        is_sound = zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:])
        if chunk[4:8] in PNG_DRAWN_FROM and (is_sound or chunk[4:5].isupper()):
            chunks.append(chunk)
        place += len(chunk)
    return b"".join([*chunks, PNG_END])
