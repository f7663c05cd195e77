"""What a collection already holds, as its readers need it: to resume, and to ask only for what changed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from picsense.storage.batches import read_batch, waiting_batches
from picsense.storage.inbox import stored_pictures
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Document, Download, Record, Skip, Unchanged


class KnownDocument(NamedTuple):
    version: str | None
    fresh: bool
    """Checked by the reading that this one resumes, so there is no need to ask again."""
    links: list[str]
    pictures: list[str]
    """The addresses of those of its appearances that need a download."""
    page: str | None


class KnownDownload(NamedTuple):
    version: str | None
    fresh: bool


@dataclass
class Known:
    """One source's documents by key, and its downloads by URL."""

    documents: dict[str, KnownDocument] = field(default_factory=dict)
    downloads: dict[str, KnownDownload] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read what `storage.sources.write_known` wrote."""
        return cls(
            {key: KnownDocument(*rest) for key, *rest in _rows(folder / "documents.parquet")},
            {url: KnownDownload(*rest) for url, *rest in _rows(folder / "downloads.parquet")},
        )

    def resume(self, inbox: Path, files: PictureFiles) -> None:
        """Add what an unfinished reading left in an inbox, but for pictures that have since been deleted."""
        for path in waiting_batches(inbox, abandoned=True):
            with suppress(FileNotFoundError):  # another shard's crawler has just sealed it
                for record in read_batch(path).records:
                    if all(files.has(image) for _, image in stored_pictures(record)):
                        self._add(record)

    def _add(self, record: Record) -> None:
        match record:
            case Document():
                wanted = [one.url for one in record.appearances if not one.image]
                self.documents[record.key] = KnownDocument(
                    record.version, True, record.links, wanted, record.page
                )
            case Download():
                self.downloads[record.url] = KnownDownload(record.version, True)
            case Unchanged(key):
                if key in self.documents:
                    self.documents[key] = self.documents[key]._replace(fresh=True)
                if key in self.downloads:
                    self.downloads[key] = self.downloads[key]._replace(fresh=True)
            case Skip(key, gone=True):
                self.documents.pop(key, None)
                self.downloads.pop(key, None)


def _rows(path: Path) -> Iterator[tuple[Any, ...]]:
    import pyarrow.parquet as pq  # a new source does without

    return zip(*pq.ParquetFile(path).read().to_pydict().values(), strict=True)
