"""What a collection already holds, as its readers need it: to resume, and to ask only for what changed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self


class KnownDocument(NamedTuple):
    version: str | None
    fresh: bool
    """Checked since the source's last finished pass, so an interrupted run need not ask again."""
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


def _rows(path: Path) -> Iterator[tuple[Any, ...]]:
    import pyarrow.parquet as pq  # a new source does without

    return zip(*pq.ParquetFile(path).read().to_pydict().values(), strict=True)
