"""Reading a table of someone else's search results, whatever their engine calls its columns."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from picsense.crawler.addresses import PICTURE_SUFFIXES, file_name
from picsense.crawler.local.columns import MalformedError, column_names
from picsense.crawler.local.files import File
from picsense.crawler.local.table import Row, as_row, scan_rows
from picsense.storage.errors import PicsenseError, UsageError
from picsense.tasks.search.hierarchy import LARGEST_LIMIT

TEXT_COLUMNS = (
    "title",
    "text",
    "snippet",
    "body",
    "description",
    "content",
    "abstract",
    "summary",
    "caption",
    "alt",
)
PICTURE_COLUMNS = ("file", "picture_url", "image", "img_src", "thumbnail", "thumbnail_url")
TEXT_CHARACTERS = 700
_HIGHLIGHT = re.compile("</?(?:b|em|i|mark|strong)>")


@dataclass(frozen=True)
class Listed:
    id: str
    text: str
    picture: str
    """An address, a path, or nothing."""
    row: Row


@dataclass(frozen=True)
class Listings:
    by_query: dict[str, list[Listed]]
    notes: list[str]

    @classmethod
    def read(cls, table: Path) -> Self:
        try:
            rows = list(scan_rows(File.on_disk(str(table), table.name), ["query"]))
            if fault := next((row for row in rows if isinstance(row, MalformedError)), None):
                raise fault
        except MalformedError as error:
            raise PicsenseError(f"Cannot read {table}: {error}.") from error
        return cls.of(rows)

    @classmethod
    def of(cls, records: Iterable[Any]) -> Self:
        """Where there is no column `id`, a result's id is its place in the table, from 0."""
        rows = list(map(_row, records))
        columns = list(dict.fromkeys(name for row in rows for name in row))
        if not rows:
            raise UsageError("There are no results; give rows with a query, an id, a title and a text.")
        pictures, notes = _picture_columns(rows)
        if set(columns).isdisjoint((*TEXT_COLUMNS, *pictures)):
            found = ", ".join(columns)[:200]
            raise UsageError(
                f"The results have no text or picture (their columns: {found}); rename one to text."
            )
        by_query: dict[str, dict[str, Listed]] = defaultdict(dict)
        for place, row in enumerate(rows):
            query, name = row.get("query", ""), row.get("id", "" if "id" in columns else str(place))
            if not query or not name:
                raise UsageError(f"Result {place + 1} lacks its {'id' if query else 'query'}; give it one.")
            if name in (own := by_query[query]):
                raise UsageError(f"Two results for {query!r} have the id {name!r}; give each its own.")
            if len(own) == LARGEST_LIMIT:
                raise UsageError(
                    f"There are over {LARGEST_LIMIT:,} results for {query!r}; keep the top ones."
                )
            own[name] = Listed(name, _text(row), next(filter(None, map(row.get, pictures)), ""), row)
        return cls({query: list(own.values()) for query, own in by_query.items()}, notes)


def _row(record: Any) -> Row:
    """Other tables' `image_url` is their `url`; among search results, `url` is mostly the page."""
    if not isinstance(record, Mapping):
        raise UsageError(f"A result is a dict of columns, not {type(record).__name__}; give a list of dicts.")
    names = tuple(map(str, record))
    is_picture = (column_names((name, "url"))[0] == "image_url" for name in names)
    renamed = ("picture_url" if found else name for name, found in zip(names, is_picture, strict=True))
    return as_row(dict(zip(renamed, record.values(), strict=True)))


def _picture_columns(rows: list[Row]) -> tuple[tuple[str, ...], list[str]]:
    """A column `url` holds pictures if most of its addresses end like one."""
    urls = [row["url"] for row in rows if row.get("url")]
    if 2 * sum(file_name(url).rpartition(".")[2].lower() in PICTURE_SUFFIXES for url in urls) > len(urls):
        return (*PICTURE_COLUMNS, "url"), []
    has_others = any(row.get(name) for row in rows for name in PICTURE_COLUMNS)
    note = "The column url was taken for pages, and not fetched; if it holds pictures, name it image_url."
    return PICTURE_COLUMNS, [note] if urls and not has_others else []


def _text(row: Row) -> str:
    """Engines mark the query's words up in HTML, and some escape their text twice."""
    text = ". ".join(dict.fromkeys(filter(None, map(row.get, TEXT_COLUMNS))))
    return _HIGHLIGHT.sub("", html.unescape(html.unescape(text)))[:TEXT_CHARACTERS]
