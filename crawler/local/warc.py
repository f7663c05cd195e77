"""The records of WARC and WACZ files, streamed. A file's bytes, and not its name, say how it is packed."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from picsense.crawler.local.files import GZIP_MAGIC, MAX_PICTURE_BYTES, UnreadableError

ZIP_MAGIC = b"PK"
DAMAGE = (ArchiveLoadFailed, EOFError, OSError, ValueError, AttributeError, zipfile.BadZipFile, zlib.error)


class Capture:
    """One record. Its content can be read only until the next is asked for."""

    def __init__(self, record: Any) -> None:
        self._record = record
        field = record.rec_headers.get_header
        self.kind: str = record.rec_type
        self.url: str = field("WARC-Target-URI") or ""
        self.date: str = field("WARC-Date") or ""
        self.digest: str = field("WARC-Payload-Digest") or ""
        self.original: str = field("WARC-Refers-To-Target-URI") or self.url
        self.status: str = record.http_headers.get_statuscode() if record.http_headers else "200"
        self.content_type: str = (
            self.header("Content-Type") if record.http_headers else record.content_type or ""
        )

    def header(self, name: str) -> str:
        return self._record.http_headers.get_header(name, "") if self._record.http_headers else ""

    def content(self) -> bytes:
        try:
            content = self._record.content_stream().read(MAX_PICTURE_BYTES + 1)
        except DAMAGE as error:
            raise UnreadableError("damaged archive: a record is cut short") from error
        if len(content) > MAX_PICTURE_BYTES:
            raise UnreadableError(f"too large: over {MAX_PICTURE_BYTES // 10**6} MB")
        return content


def captures(path: Path) -> Iterator[Capture]:
    """Raises UnreadableError where a damaged file stops making sense."""
    try:
        for stream in _streams(path):
            yield from map(Capture, ArchiveIterator(_unpacked(stream)))
    except DAMAGE as error:
        raise UnreadableError("damaged archive: it is cut short, or is no WARC or WACZ") from error


def _streams(path: Path) -> Iterator[BufferedReader]:
    with path.open("rb") as file:
        if not file.peek(2).startswith(ZIP_MAGIC):
            yield file
            return
        with zipfile.ZipFile(file) as package:
            for name in sorted(package.namelist()):
                if name.lower().endswith((".warc", ".warc.gz")):
                    with package.open(name) as member:
                        yield BufferedReader(member)  # type: ignore[arg-type]


def _unpacked(stream: BufferedReader) -> IO[bytes] | gzip.GzipFile:
    """warcio itself refuses a file that was gzipped whole, and not record by record."""
    return gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(GZIP_MAGIC) else stream
