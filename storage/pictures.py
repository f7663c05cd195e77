"""Picture files, named by the hash of their bytes.

Paths are strings within this module: for a photo's few files, pathlib costs a twentieth of all the work on it.
"""

import hashlib
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from io import FileIO
from pathlib import Path

ID_LENGTH = 16  # hexadecimal digits: 64 bits, so an id is also a nearest-neighbour index's key


def image_id(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:ID_LENGTH]


def write_whole(path: Path | str, content: bytes) -> None:
    """Write a file so that it is either absent or complete, whenever the process dies."""
    partial = os.path.join(os.path.dirname(path), f".{os.urandom(16).hex()}.partial")
    try:
        _write(partial, content)
        os.replace(partial, path)
    except OSError:
        with suppress(OSError):
            os.remove(partial)
        raise


def _write(path: str, content: bytes) -> None:
    if not os.access(folder := os.path.dirname(path) or ".", os.F_OK):
        os.makedirs(folder, exist_ok=True)
    with open(path, "wb") as file:
        file.write(content)


def _uncache(file: FileIO) -> None:
    """Linux starts to write the file out, or if that is done, frees its memory for the next one.

    An original is read once. Cached, a run's gigabytes of them would push out what other programs need.
    """
    if sys.platform == "linux":
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@dataclass(frozen=True)
class PictureFiles:
    """The originals and thumbnails in a collection's folder."""

    folder: Path

    def original(self, image: str) -> Path:
        return Path(self._original(image))

    def thumbnail(self, image: str) -> Path:
        return Path(self._thumbnail(image))

    def store(self, content: bytes) -> str:
        """Keep an original's bytes unchanged, and return its id."""
        image = image_id(content)
        if not os.access(path := self._original(image), os.F_OK):
            write_whole(path, content)
            with open(path, "rb", buffering=0) as file:
                _uncache(file)
        return image

    def has(self, image: str) -> bool:
        return os.access(self._original(image), os.F_OK)

    def read(self, image: str) -> bytes:
        with open(self._original(image), "rb", buffering=0) as file:
            content = file.read()
            _uncache(file)
        return content

    def store_thumbnail(self, image: str, content: bytes) -> None:
        """Nothing reads it until its picture is committed, so one that was cut short is simply made again."""
        _write(self._thumbnail(image), content)

    def delete(self, image: str) -> None:
        self.original(image).unlink(missing_ok=True)
        self.thumbnail(image).unlink(missing_ok=True)

    def _original(self, image: str) -> str:
        return f"{self.folder}/originals/{image[:2]}/{image}"

    def _thumbnail(self, image: str) -> str:
        return f"{self.folder}/thumbnails/{image[:2]}/{image}.jpg"
