"""A source's inbox: all that has been read of it and not yet published.

It outlasts any draft. So a source that was stopped half-way is in no snapshot, and goes on where it was.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from picsense.storage.batches import read_batch, waiting_batches
from picsense.storage.layout import Layout
from picsense.storage.pictures import write_whole
from picsense.storage.records import Document, Download, Record

NOTE = "source.json"


@dataclass(frozen=True)
class Inbox:
    folder: Path
    source: str
    scope: Mapping[str, Any]
    error: str | None = None

    @classmethod
    def open(cls, layout: Layout, source: str, scope: Mapping[str, Any]) -> Self:
        name = hashlib.blake2b(source.encode(errors="surrogateescape"), digest_size=8).hexdigest()
        inbox = cls(layout.inbox / name, source, scope)
        inbox.note(None)
        return inbox

    def note(self, error: str | None) -> None:
        content = {"source": self.source, "scope": self.scope, "error": error}
        write_whole(self.folder / NOTE, json.dumps(content).encode())

    def records(self) -> Iterator[Record]:
        for path in waiting_batches(self.folder, abandoned=True):
            yield from read_batch(path).records

    def images(self) -> set[str]:
        return {image for record in self.records() for _, image in stored_pictures(record)}

    def empty(self) -> None:
        for path in waiting_batches(self.folder, abandoned=True):
            path.unlink()

    def close(self) -> None:
        (self.folder / NOTE).unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)


def unfinished(layout: Layout) -> dict[str, Inbox]:
    """By source."""
    found = [Inbox(note.parent, **json.loads(note.read_bytes())) for note in layout.inbox.glob(f"*/{NOTE}")]
    return {inbox.source: inbox for inbox in sorted(found, key=lambda inbox: inbox.source)}


def stored_pictures(record: Record) -> list[tuple[str, str]]:
    """The address and id of each picture whose bytes came with a record."""
    match record:
        case Download():
            return [(record.url, record.image)]
        case Document():
            return [(one.url, one.image) for one in record.appearances if one.image]
    return []
