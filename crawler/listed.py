"""Sources that list their pictures: a table, a folder, an archive."""

from collections.abc import Iterator

from picsense.crawler.addresses import is_web
from picsense.storage.known import Known
from picsense.storage.records import Document, Record, Unchanged


def wanted_downloads(record: Record, known: Known) -> Iterator[tuple[str, str | None]]:
    """The web addresses of a record's pictures whose bytes are not at hand, each with its page."""
    if isinstance(record, Document):
        urls, page = [each.url for each in record.appearances if not each.image], record.page
    elif isinstance(record, Unchanged) and (stored := known.documents.get(record.key)):
        urls, page = stored.pictures, stored.page
    else:
        return
    yield from ((url, page) for url in urls if is_web(url))
