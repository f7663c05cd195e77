"""Batches: the files that carry records from the readers to the one writer.

A batch is a file of JSON lines. It grows as `.open`, each record flushed, and is renamed to `.batch` when
full. After a crash every whole line of an open batch still counts, so nothing stored is fetched again.
"""

import json
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self, get_args

from pydantic import TypeAdapter
from pydantic_core import to_json

from picsense.storage.records import Record

BATCH_RECORDS = 1000
BATCH_BYTES = 16_000_000
BATCH_SECONDS = 2.0  # so that progress shows on a slow site


@dataclass
class Batch:
    source: str
    records: list[Record]


class BatchWriter:
    """Writes one source's records into an inbox."""

    def __init__(self, inbox: Path, source: str) -> None:
        self.inbox, self.source = inbox, source
        self._file: BinaryIO | None = None
        self._records = 0
        self._opened = 0.0

    def write(self, record: Record) -> None:
        file = self._file or self._open()
        file.write(b"%s %s\n" % (type(record).__name__.encode(), to_json(record)))
        file.flush()
        self._records += 1
        waited = time.monotonic() - self._opened
        if self._records >= BATCH_RECORDS or file.tell() >= BATCH_BYTES or waited >= BATCH_SECONDS:
            self.seal()

    def seal(self) -> None:
        if self._file:
            self._file.close()
            path = Path(self._file.name)
            path.rename(path.with_suffix(".batch"))
            self._file = None

    def _open(self) -> BinaryIO:
        self.inbox.mkdir(parents=True, exist_ok=True)
        self._file = (self.inbox / f"{time.time_ns():020}-{uuid.uuid4().hex[:8]}.open").open("wb")
        self._file.write(to_json(self.source) + b"\n")
        self._records, self._opened = 0, time.monotonic()
        return self._file

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.seal()


_READERS = {kind.__name__.encode(): TypeAdapter(kind) for kind in get_args(Record)}


def waiting_batches(inbox: Path, *, abandoned: bool = False) -> list[Path]:
    """The sealed batches, oldest first. With `abandoned`, also those that a dead reader left open."""
    return sorted([*inbox.glob("*.batch"), *(inbox.glob("*.open") if abandoned else [])])


def read_batch(path: Path) -> Batch:
    lines = path.read_bytes().split(b"\n")[:-1]  # what follows the last newline was cut short
    return Batch(json.loads(lines[0]) if lines else "", list(_records(lines[1:])))


def _records(lines: list[bytes]) -> Iterator[Record]:
    for line in lines:
        kind, _, fields = line.partition(b" ")
        yield _READERS[kind].validate_json(fields)
