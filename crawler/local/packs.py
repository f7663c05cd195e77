"""The files in a zip or tar file. Nothing is unpacked under its own name, so no name can lead anywhere."""

import bz2
import gzip
import lzma
import posixpath
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from compression import zstd
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from picsense.crawler.local.files import GZIP_MAGIC, READ_FAULTS, File, UnreadableError

ZIP_SUFFIXES = (".zip", ".cbz")
TAR_SUFFIXES = (".tar", ".tgz", ".tbz2", ".txz", ".cbt", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")
DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    GZIP_MAGIC: gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
MAX_NESTING = 3
MAX_EXPANSION = 100
FREE_BYTES = 100_000_000  # that any pack may hold, however small it is
BLOCK_BYTES = 512  # what a member costs at least, so that a million empty ones are a bomb too
CHUNK_BYTES = 1 << 20
ENCRYPTED = 1  # of a zip member's flags


@dataclass
class Allowance:
    """What a pack on the disk may still unpack, together with the packs inside it."""

    left: int

    @classmethod
    def of(cls, pack: File) -> Allowance:
        return cls(FREE_BYTES + MAX_EXPANSION * pack.size)

    def check(self, size: int) -> None:
        if size > self.left:
            raise UnreadableError(f"too large: it unpacks to over {MAX_EXPANSION} times its size")

    def spend(self, size: int) -> None:
        self.check(size)
        self.left -= size


class Pack(ExitStack):
    """Its `files` can be read until it is closed. `fault` tells why there may be more than those."""

    def __init__(self, pack: File, allowance: Allowance, scratch: Path) -> None:
        super().__init__()
        self._pack, self._allowance, self._scratch = pack, allowance, scratch
        self.files: list[File] = []
        self.fault: UnreadableError | None = None

    def __enter__(self) -> Pack:
        try:
            stream = self.enter_context(self._pack.open())
            if isinstance(stream, zipfile.ZipExtFile):  # it would start again for each step back
                stream = self._spooled(stream)
            (self._list_zip if self._pack.suffix in ZIP_SUFFIXES else self._list_tar)(stream)
        except UnreadableError as error:
            self.files, self.fault = [], error
        except READ_FAULTS as fault:
            self.fault = UnreadableError.of(fault)
        return self

    def _list_zip(self, stream: IO[bytes]) -> None:
        try:
            pack = zipfile.ZipFile(
                stream, metadata_encoding="utf-8"
            )  # a Mac writes that, and does not say so
        except UnicodeError:
            pack = zipfile.ZipFile(stream)
        for member in self.enter_context(pack).infolist():
            if not member.filename.endswith(("/", "\\")):
                opener = (
                    partial(_refuse, "it has a password")
                    if member.flag_bits & ENCRYPTED
                    else partial(pack.open, member)
                )
                self._add(
                    member.filename.replace("\\", "/"),
                    member.file_size,
                    (member.file_size, member.CRC),
                    opener,
                )

    def _list_tar(self, stream: IO[bytes]) -> None:
        start = stream.read(6)
        stream.seek(0)
        if unpack := next((one for magic, one in DECOMPRESSORS.items() if start.startswith(magic)), None):
            stream = self._spooled(self.enter_context(unpack(stream)))
        pack = self.enter_context(tarfile.open(fileobj=stream, mode="r:"))  # noqa: SIM115
        for member in pack:
            if not member.isdir():
                opener = (
                    partial(pack.extractfile, member)
                    if member.isfile()
                    else partial(_refuse, "a link or device")
                )
                self._add(member.name, member.size, (self._pack.stamp, member.offset), opener)
        stream.seek(pack.offset)
        if (
            any(end := stream.read(BLOCK_BYTES)) or 0 < len(end) < BLOCK_BYTES
        ):  # tarfile stops there in silence
            raise tarfile.ReadError("it is damaged or cut short")

    def _add(self, name: str, size: int, stamp: object, opener: Callable[[], Any]) -> None:
        self._allowance.spend(max(size, BLOCK_BYTES))
        self.files.append(self._pack.member(posixpath.normpath(f"/{name}").lstrip("/"), size, stamp, opener))

    def _spooled(self, stream: IO[bytes]) -> IO[bytes]:
        """A copy that can be read in any order. What comes before a fault is kept."""
        self._scratch.mkdir(parents=True, exist_ok=True)
        copy = self.enter_context(tempfile.TemporaryFile(dir=self._scratch))  # noqa: SIM115
        try:
            while chunk := stream.read1(CHUNK_BYTES):  # type: ignore[attr-defined]
                self._allowance.check(copy.tell() + len(chunk))
                copy.write(chunk)
        except READ_FAULTS as fault:
            self.fault = UnreadableError.of(fault)
        copy.seek(0)
        return copy


def _refuse(cause: str) -> IO[bytes]:
    raise OSError(cause)
