"""Picture files, named by the hash of their bytes."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

ID_LENGTH = 16  # hexadecimal digits: 64 bits, so an id is also a nearest-neighbour index's key


def image_id(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:ID_LENGTH]


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that it is either absent or complete, whenever the process dies."""
    partial = path.with_name(f".{os.urandom(16).hex()}.partial")
    try:
        try:
            partial.write_bytes(content)
        except FileNotFoundError:  # seldom, so the folder is not looked for first
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(content)
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise


@dataclass(frozen=True)
class PictureFiles:
    """The originals and thumbnails in a collection's folder."""

    folder: Path

    def original(self, image: str) -> Path:
        return self.folder.joinpath("originals", image[:2], image)

    def thumbnail(self, image: str) -> Path:
        return self.folder.joinpath("thumbnails", image[:2], f"{image}.jpg")

    def store(self, content: bytes) -> str:
        """Keep an original's bytes unchanged, and return its id."""
        image = image_id(content)
        if not (path := self.original(image)).exists():
            write_whole(path, content)
        return image

    def delete(self, image: str) -> None:
        self.original(image).unlink(missing_ok=True)
        self.thumbnail(image).unlink(missing_ok=True)
