"""The records of WARC and WACZ files, streamed. A file's bytes, and not its name, say how it is packed."""

import re
import zipfile
import zlib
from collections import deque
from collections.abc import Buffer, Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from io import RawIOBase
from os.path import relpath
from pathlib import Path
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParser

from picsense.crawler.addresses import without_credentials
from picsense.crawler.http.codings import MAX_BYTES, TOO_LARGE, decoded
from picsense.crawler.http.refusal import Refusal
from picsense.crawler.local.files import GZIP_MAGIC, PICTURE_START, UnreadableError
from picsense.crawler.sniffing import is_text
from picsense.storage.records import Capture

ZIP_MAGIC = b"PK"
MEMBER_SUFFIXES = (".warc", ".warc.gz", ".wacz")
MAX_NESTING = 3  # of zip files; a multi-WACZ has two
READ_BYTES = 1 << 16
DAMAGE = (ArchiveLoadFailed, EOFError, OSError, ValueError, AttributeError, zipfile.BadZipFile, zlib.error)
FULL_RANGE = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")


class WarcRecord:
    """Its content can be read only until the next record is asked for."""

    def __init__(self, record: Any, archive: str, offset: int) -> None:
        self._record, self._archive, self._offset = record, archive, offset
        self._http = record.http_headers
        while self._http and self._http.get_statuscode().startswith("1") and record.rec_type == "response":
            self._http = _final_headers(record)
        field = record.rec_headers.get_header
        self.kind: str = record.rec_type
        self.url = without_credentials(field("WARC-Target-URI") or "")
        self.date = _to_the_second(field("WARC-Date") or "")
        self.digest: str = field("WARC-Payload-Digest") or ""
        self.original: str = field("WARC-Refers-To-Target-URI") or self.url
        self.status: str = self._http.get_statuscode() if self._http else "200"
        self.content_type: str = self.header("Content-Type") if self._http else record.content_type or ""

    def header(self, name: str) -> str:
        return self._http.get_header(name, "") if self._http else ""

    def _listed(self, name: str) -> str:
        """A header whose list may run over several lines."""
        lines = self._http.headers if self._http else ()
        return ", ".join(value for each, value in lines if each.lower() == name)

    @property
    def is_whole(self) -> bool:
        """Whether it holds all of what its address gave."""
        if span := self.status == "206" and FULL_RANGE.fullmatch(self.header("Content-Range")):
            return int(span[1]) + 1 == int(span[2])
        return self.kind in ("response", "resource") and self.status in ("200", "203")

    @cached_property
    def content(self) -> bytes:
        """Raises UnreadableError."""
        try:
            return self._decoded(self._body())
        except Refusal as refusal:
            raise UnreadableError(str(refusal)) from refusal

    def capture(self) -> Capture:
        record_id = self._record.rec_headers.get_header("WARC-Record-ID", "").strip("<>")
        return Capture(self.date, self.url, self._archive, self._offset, record_id)

    def _body(self) -> bytes:
        stream = self._record.raw_stream
        with suppress(*DAMAGE):
            body: bytes = stream.read(MAX_BYTES + 1)
            if len(body) > MAX_BYTES:
                raise Refusal(TOO_LARGE)
            if not stream.limit:
                return body
        raise Refusal("damaged archive: a record is cut short")

    def _decoded(self, body: bytes) -> bytes:
        """Archivers that drive a browser get bodies decoded, and some keep the headers as they were sent."""
        body = decoded(body, self._listed("transfer-encoding"))
        try:
            return decoded(body, self._listed("content-encoding"))
        except Refusal:
            if PICTURE_START.match(body) or is_text(body):
                return body
            raise


def _final_headers(record: Any) -> Any:
    """What follows an interim response, such as 100 Continue or 103 Early Hints."""
    with suppress(EOFError):
        return StatusAndHeadersParser([], verify=False).parse(record.raw_stream)
    return None


def _to_the_second(date: str) -> str:
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(date)
        return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%dT%H:%M:%SZ}"
    return date


def warc_records(path: Path, root: Path, fail: Callable[[str], object]) -> Iterator[WarcRecord]:
    """`fail` is told why a file, or one of those in it, could not be read to its end."""
    name = relpath(path, root).encode(errors="replace").decode()
    try:
        with path.open("rb") as file:
            yield from _records(file, name, fail)
    except OSError as error:
        fail(f"unreadable: {error.strerror}")


def _records(file: Any, name: str, fail: Callable[[str], object], depth: int = 0) -> Iterator[WarcRecord]:
    try:
        start = file.peek(2)
        if start.startswith(ZIP_MAGIC) and depth < MAX_NESTING:
            with zipfile.ZipFile(file) as package:
                members = sorted(one for one in package.namelist() if one.lower().endswith(MEMBER_SUFFIXES))
                if not members:
                    fail(f"damaged archive: {name} holds no WARC file")
                for member in members:
                    with package.open(member) as inner:
                        yield from _records(inner, f"{name}/{member}", fail, depth + 1)
            return
        unzipped = _Gunzipped(file) if start.startswith(GZIP_MAGIC) else None
        records = ArchiveIterator(unzipped or file, arc2warc=True)
        for record in records:
            place = records.offset
            offset = unzipped.packed_offset(place) if unzipped else place
            yield WarcRecord(record, name, offset)
            records.read_to_end()
            if record.raw_stream.limit:
                raise EOFError
    except (*DAMAGE, NotImplementedError, RuntimeError):  # the last two are a zip's methods and passwords
        fail(f"damaged archive: {name} is cut short, or is no WARC or WACZ")


class _Gunzipped(RawIOBase):
    """Gzip members as one stream. warcio itself refuses a file that was not gzipped record by record."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._member = zlib.decompressobj(zlib.MAX_WBITS | 16)
        self._waiting = b""
        self._read = self._given = 0
        self._starts = deque([(0, 0)])
        """Where each member starts, unpacked and packed."""

    def packed_offset(self, place: int) -> int:
        """Where the member that starts at this place lies in the file; if none does, the place itself."""
        while self._starts and self._starts[0][0] < place:
            self._starts.popleft()
        return self._starts[0][1] if self._starts and self._starts[0][0] == place else place

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._given

    def readinto(self, buffer: Buffer) -> int:
        room, content = memoryview(buffer), b""
        while not content:
            if not self._waiting:
                self._waiting = self._file.read(READ_BYTES)
                self._read += len(self._waiting)
            if self._member.eof:
                if not self._waiting:
                    return 0
                self._member = zlib.decompressobj(zlib.MAX_WBITS | 16)
                self._starts.append((self._given, self._read - len(self._waiting)))
            content = self._member.decompress(self._waiting, len(room))
            if not (content or self._waiting or self._member.eof):
                raise zlib.error("cut short")  # warcio would take an EOFError for the end
            self._waiting = self._member.unused_data if self._member.eof else self._member.unconsumed_tail
        room[: len(content)] = content
        self._given += len(content)
        return len(content)
