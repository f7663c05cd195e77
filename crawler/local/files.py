"""Reading the user's files: within a root and a size limit, and knowing whether they have changed."""

import hashlib
import io
import os
import re
import zlib
from collections.abc import Callable
from compression.zstd import ZstdError
from dataclasses import dataclass
from functools import partial
from lzma import LZMAError
from pathlib import Path
from stat import S_ISREG
from tarfile import TarError
from typing import IO, Self, TextIO
from urllib.parse import quote, unquote_to_bytes, urlsplit
from zipfile import BadZipFile

from w3lib.encoding import read_bom

READER_VERSION = 2  # a higher one has unchanged files read again
MAX_PICTURE_BYTES = 200_000_000
GZIP_MAGIC = b"\x1f\x8b"
PICTURE_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|II[*+]\0|MM\0[*+]|....ftyp(?:avi[fs]|hei[cx]|mif1)|\xff\x0a|....JXL ",
    re.DOTALL,
)
# zipfile raises RuntimeError for a password, or a method that it lacks.
READ_FAULTS = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    BadZipFile,
    TarError,
    zlib.error,
    LZMAError,
    ZstdError,
)


class UnreadableError(Exception):
    """The message is the reason to record."""

    @classmethod
    def of(cls, fault: Exception) -> Self:
        return cls(f"unreadable: {getattr(fault, 'strerror', None) or str(fault).partition('\n')[0]}")


@dataclass(frozen=True, slots=True)
class File:
    """A file on the disk, or inside a zip or tar file."""

    url: str
    path: str
    """Within its source, with forward slashes."""
    size: int
    stamp: object
    """Changes when its content does."""
    open: Callable[[], IO[bytes]]

    @classmethod
    def on_disk(cls, location: str, path: str) -> Self:
        stamp = _stamp(location)
        url = f"file://{quote(os.fsencode(location))}"
        return cls(url, path, stamp[0] if stamp else 0, stamp, partial(_open_regular, location))

    def member(self, name: str, size: int, stamp: object, opener: Callable[[], IO[bytes]]) -> File:
        return File(f"{self.url}/{quote(os.fsencode(name))}", f"{self.path}/{name}", size, stamp, opener)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        """With its slash, unless it is the source itself."""
        return self.path[: self.path.rfind("/") + 1]

    @property
    def suffix(self) -> str:
        """In lower case, with its dot."""
        _, dot, ending = self.name.rpartition(".")
        return dot and dot + ending.lower()

    def read(self, limit: int = MAX_PICTURE_BYTES) -> bytes:
        if self.size > limit:
            raise UnreadableError(f"too large: over {limit // 10**6} MB")
        try:
            with self.open() as stream:
                return stream.read()
        except READ_FAULTS as fault:
            raise UnreadableError.of(fault) from fault


def _open_regular(location: str) -> IO[bytes]:
    if not S_ISREG(os.stat(location).st_mode):  # a pipe would never end
        raise OSError("not a file")
    return open(location, "rb")


def read_file(path: Path) -> bytes:
    return File.on_disk(str(path), path.name).read()


def as_text(stream: IO[bytes]) -> TextIO:
    """UTF-8, or what the byte order mark says."""
    marked, _ = read_bom(stream.read(4))
    stream.seek(0)
    encoding = "utf-8-sig" if marked in (None, "utf-8") else str(marked)[:6]  # "utf-16" drops the mark
    return io.TextIOWrapper(stream, encoding, newline="")


def printable(name: str) -> str:
    """Text that can be stored, from a name that is not UTF-8 or JSON that has half a character."""
    return name.encode(errors="replace").decode()


def path_of(url: str) -> Path:
    """The inverse of `Path.as_uri`, also for names that are not UTF-8."""
    return Path(os.fsdecode(unquote_to_bytes(urlsplit(url).path)))


def lies_under(path: Path | str, root: Path) -> bool:
    """Links are followed, so that none leads out of the root. `root` must be resolved already."""
    return "\0" not in str(path) and f"{os.path.realpath(path)}/".startswith(f"{str(root).rstrip('/')}/")


def version_of(*parts: object) -> str:
    """Changes when a part does. A path counts by its file's size and time."""
    stamps = [_stamp(part) if isinstance(part, Path) else part for part in (READER_VERSION, *parts)]
    return hashlib.blake2b(ascii(stamps).encode(), digest_size=8).hexdigest()


def _stamp(path: Path | str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError, ValueError:
        return None
    return status.st_size, status.st_mtime_ns
