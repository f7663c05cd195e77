"""A table's rows, each as one picture with its text."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from picsense.crawler.addresses import is_web, without_credentials
from picsense.crawler.licenses import license_name
from picsense.crawler.listed import listed_document
from picsense.crawler.local.columns import MalformedError
from picsense.crawler.local.files import UnreadableError, lies_under, path_of, read_file, version_of
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.table import Row, scan_rows
from picsense.crawler.pages.addresses import url_words
from picsense.storage.records import MALFORMED, Appearance, Record, Skip

TEXT_COLUMNS = ("caption", "text", "title", "alt", "description")


def read_table(table: Path, reading: Reading) -> Iterator[Record]:
    uses: Counter[int] = Counter()  # hashes take a fraction of the addresses' room
    for number, row in enumerate(scan_rows(table, [("url", "file")]), 1):
        if isinstance(row, MalformedError) or not (row.get("file") or row.get("url")):
            fault = row if isinstance(row, MalformedError) else "it names no picture"
            reading.spare("")  # there is no telling which picture it was
            yield Skip(f"{table.as_uri()}#row-{number}", f"{MALFORMED}: {fault}")
            continue
        url, path = _location(row, table.parent)
        uses[hash(url)] += 1
        key = url if uses[hash(url)] == 1 else f"{url} {uses[hash(url)]}"  # a row for each caption is common
        version = version_of(sorted(row.items()), path)
        yield reading.settled(key, url, version) or _read_row(row, key, url, path, version, table, reading)


def _location(row: Row, folder: Path) -> tuple[str, Path | None]:
    """A row that has a file and a web address falls back on the address."""
    named, address = row.get("file") or row["url"], row.get("url", "")
    if is_web(named) or ("://" in named and not named.startswith("file://")):
        return without_credentials(named), None
    path = path_of(named) if named.startswith("file://") else folder / named.replace("\\", "/")
    if is_web(address) and not os.path.exists(path):  # noqa: PTH110  # Path.exists raises on a long name
        return without_credentials(address), None
    return Path(os.path.normpath(folder / path)).as_uri(), folder / path


def _read_row(
    row: Row, key: str, url: str, path: Path | None, version: str, table: Path, reading: Reading
) -> Record:
    texts = [row[name] for name in TEXT_COLUMNS if row.get(name)]
    picture = Appearance(url, license=license_name(row.get("license", "")), author=row.get("author") or None)
    picture.caption = texts[0] if texts else ""
    if path:
        if not lies_under(path, reading.scope.root or table.parent):
            return Skip(url, "outside the table's folder: --root names another folder for its files")
        try:
            content = read_file(path)
        except UnreadableError as error:
            return Skip(url, str(error))
        picture.image = reading.files.store(content)
    elif not is_web(url):
        return Skip(url, "not http(s)")
    document = listed_document(key, picture, texts or [url_words(url)], page=row.get("page") or None)
    document.version = version
    return document
