"""Sources that list their pictures one by one: a table, a folder, a search service."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from picsense.crawler.addresses import is_web
from picsense.storage.known import Known
from picsense.storage.records import Appearance, Document, Record, Unchanged

MAX_TEXT_LETTERS = 20_000
CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f]")  # with a terminal's colour codes


def listed_document(
    key: str, appearance: Appearance, labels: list[str], context: str = "", page: str | None = None
) -> Document:
    """One picture with its own texts, and the `context` that it shares: its folders, or its query."""
    texts = list(filter(None, dict.fromkeys(map(plain_text, labels))))
    appearance.caption = plain_text(appearance.caption)
    appearance.blocks = {"label": list(range(len(texts)))}
    title = [len(texts)] if context else []
    return Document(key, page, False, [*texts, *filter(None, [context])], title, appearances=[appearance])


def plain_text(text: str) -> str:
    return " ".join(CONTROLS.sub(" ", normalize("NFC", text[:MAX_TEXT_LETTERS])).split())


def wanted_downloads(record: Record, known: Known) -> Iterator[tuple[str, str | None]]:
    """The web addresses of a record's pictures whose bytes are not at hand, each with its page."""
    if isinstance(record, Document):
        urls, page = [each.url for each in record.appearances if not each.image], record.page
    elif isinstance(record, Unchanged) and (stored := known.documents.get(record.key)):
        urls, page = stored.pictures, stored.page
    else:
        return
    yield from ((url, page) for url in urls if is_web(url))
