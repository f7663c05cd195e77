"""Reading the user's files: within a root and a size limit, and knowing whether they have changed."""

import hashlib
import os
import re
from pathlib import Path
from stat import S_ISREG
from typing import TextIO
from urllib.parse import unquote_to_bytes, urlsplit

from w3lib.encoding import read_bom

MAX_PICTURE_BYTES = 50_000_000
GZIP_MAGIC = b"\x1f\x8b"
PICTURE_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|II\*\0|MM\0\*|....ftyp(?:avi[fs]|hei[cx]|mif1)", re.DOTALL
)


class UnreadableError(Exception):
    """The message is the reason to record."""


def read_file(path: Path, limit: int = MAX_PICTURE_BYTES) -> bytes:
    try:
        status = path.stat()
        if not S_ISREG(status.st_mode):  # a pipe would never end
            raise UnreadableError("unreadable: not a file")
        if status.st_size > limit:
            raise UnreadableError(f"too large: over {limit // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"unreadable: {error.strerror}") from error


def open_text(path: Path, errors: str = "strict") -> TextIO:
    """UTF-8, or what the file's byte order mark says."""
    with path.open("rb") as file:
        marked, _ = read_bom(file.read(4))
    encoding = "utf-8-sig" if marked in (None, "utf-8") else str(marked)[:6]  # "utf-16" drops the mark
    return path.open(encoding=encoding, errors=errors, newline="")


def path_of(url: str) -> Path:
    """The inverse of `Path.as_uri`, also for names that are not UTF-8."""
    return Path(os.fsdecode(unquote_to_bytes(urlsplit(url).path)))


def lies_under(path: Path, root: Path) -> bool:
    """Links are followed, so that none leads out of the root. `root` must be resolved already."""
    return "\0" not in str(path) and Path(os.path.realpath(path)).is_relative_to(root)


def version_of(*parts: object) -> str:
    """Changes when a part does. A path counts by its file's size and time."""
    stamps = [_stamp(part) if isinstance(part, Path) else part for part in parts]
    return hashlib.blake2b(ascii(stamps).encode(), digest_size=8).hexdigest()


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return status.st_size, status.st_mtime_ns
