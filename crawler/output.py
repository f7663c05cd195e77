"""Where a job's records and pictures go."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from picsense.crawler.addresses import without_credentials
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Document, Record, Skip, Unchanged


class Output:
    def __init__(self, write: Callable[[Record], None], files: PictureFiles) -> None:
        self._write, self.files = write, files
        self.skips: Counter[str] = Counter()
        self.pictures = 0
        """Appearances that came with their bytes, and documents that were as stored."""

    def write(self, record: Record) -> None:
        """Drops, in place, any user name and password in the record's addresses."""
        if isinstance(record, Document):
            record.key = without_credentials(record.key)
            record.page = record.page and without_credentials(record.page)
            record.links = list(map(without_credentials, record.links))
            for appearance in record.appearances:
                appearance.url = without_credentials(appearance.url)
                self.pictures += bool(appearance.image)
        elif isinstance(record, Unchanged):
            self.pictures += 1
        elif isinstance(record, Skip):
            record.url, record.reason = without_credentials(record.url), without_credentials(record.reason)
            self.skips[record.reason] += 1
        self._write(record)

    @contextmanager
    def diverted(self, write: Callable[[Record], None]) -> Iterator[Callable[[Record], None]]:
        """For a while, records go there, and whoever gets them stores them with what this yields."""
        store, self._write = self._write, write
        try:
            yield store
        finally:
            self._write = store

    def commonest_skip(self) -> str | None:
        return self.skips.most_common(1)[0][0] if self.skips else None
