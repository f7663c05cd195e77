"""A table's rows, each as one picture: a file, an address, or bytes in the row itself."""

import io
import os
import posixpath
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unicodedata import normalize

from picsense.crawler.addresses import is_web, without_credentials
from picsense.crawler.local.columns import Cells, MalformedError, Required, column_names
from picsense.crawler.local.files import PICTURE_START, File, lies_under, path_of
from picsense.crawler.local.labels import Place
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.samples import Sample, read_address, read_picture
from picsense.crawler.local.table import cell_text, scan_rows
from picsense.storage.records import MALFORMED, NOT_READ, Record, Skip

FILE_COLUMNS = ("file", "image", "image_path", "img", "path")  # the first that a table has
PICTURE_COLUMNS = ("url", *FILE_COLUMNS)


def required_columns(reading: Reading, pictures: tuple[str, ...] = PICTURE_COLUMNS) -> Required:
    return [pictures, *column_names((label,))] if (label := reading.scope.label_column) else [pictures]


def numbered_rows(table: File, required: Required, reading: Reading) -> Iterator[tuple[int, Cells] | Skip]:
    for number, cells in enumerate(scan_rows(table, required), 1):
        yield (
            malformed(table, number, cells, reading) if isinstance(cells, MalformedError) else (number, cells)
        )


def malformed(table: File, number: int, fault: object, reading: Reading) -> Skip:
    reading.spare("")  # there is no telling which picture it was
    return Skip(f"{table.url}#row-{number}", f"{MALFORMED}: {fault}")


def read_table(table: File, place: Place, reading: Reading) -> Iterator[Record]:
    """Raises MalformedError if the table cannot be read for certain."""
    left_out: set[str] = set()
    folders = [path_of(table.url).parent, *filter(None, [reading.scope.root])]
    for row in numbered_rows(table, required_columns(reading), reading):
        if isinstance(row, Skip):
            yield row
            continue
        number, cells = row
        binary = [name for name, cell in cells.items() if _has_bytes(cell)]
        own = next((name for name in binary if _pictures_in(cells[name])), None)
        for name in sorted(set(binary) - {own} - left_out):
            left_out.add(name)
            yield Skip(
                f"{table.url}#{name}", f"{NOT_READ}: a column of bytes, other than the first of pictures"
            )
        rest = {name: cell for name, cell in cells.items() if name not in binary}
        if own:
            yield from _read_inside(table, number, _pictures_in(cells[own]), rest, place, reading)
        elif not cells.keys().isdisjoint(("jpg", "png", "webp")) and (failure := download_failure(cells)):
            yield failure
        else:
            yield from _read_named(table, number, rest, place, folders, reading)


def download_failure(cells: Cells) -> Skip | None:
    """img2dataset keeps a row for each address that gave it no picture."""
    if cells.get("status") in ("failed_to_download", "failed_to_resize") and cells.get("url"):
        return Skip(str(cells["url"]), f"{NOT_READ}: img2dataset failed on it ({cells.get('error_message')})")
    return None


def _has_bytes(cell: Any) -> bool:
    if isinstance(cell, dict | list):
        return any(map(_has_bytes, cell.values() if isinstance(cell, dict) else cell))
    return isinstance(cell, bytes)


def _pictures_in(cell: Any) -> list[tuple[bytes, str]]:
    """Each one's bytes and name. Hugging Face writes a picture as `{bytes, path}`."""
    if isinstance(cell, list):
        return [picture for item in cell for picture in _pictures_in(item)]
    if isinstance(cell, dict):
        return [(cell["bytes"], cell_text(cell.get("path")))] if isinstance(cell.get("bytes"), bytes) else []
    return [(cell, "")] if isinstance(cell, bytes) and PICTURE_START.match(cell) else []


def _read_inside(
    table: File, number: int, pictures: list[tuple[bytes, str]], row: Cells, place: Place, reading: Reading
) -> Iterator[Record]:
    for content, path in pictures:
        name = posixpath.basename(path.replace("\\", "/")) or cell_text(row.get("key")) or str(number)
        file = table.member(name, len(content), (table.stamp, number), partial(io.BytesIO, content))
        yield from read_picture(file, Sample(file.url, file.path, place, row, True), (), reading)


def take_name(cells: Cells, columns: tuple[str, ...]) -> tuple[str, Cells]:
    """What the first of these columns that the row fills says, and the rest of the row."""
    own_names = dict(zip(column_names(tuple(cells)), cells, strict=True))
    for own in filter(None, map(own_names.get, columns)):
        cell = cells[own]
        if named := cell_text(cell.get("path") if isinstance(cell, dict) else cell):
            return named, {name: cell for name, cell in cells.items() if name != own}
    return "", cells


def _read_named(
    table: File, number: int, row: Cells, place: Place, folders: list[Path], reading: Reading
) -> Iterator[Record]:
    """A row that has a file and a web address falls back on the address."""
    named, cells = take_name(row, (*FILE_COLUMNS, "url"))
    is_file = named and ("://" not in named or named.startswith("file://"))
    location, exists = _located(named, folders) if is_file else ("", False)
    if not exists and not is_web(named) and is_web((fallback := take_name(row, ("url",)))[0]):
        named, cells = fallback
    if not named:
        yield malformed(table, number, "it names no picture", reading)
    elif is_web(named):
        url = without_credentials(named)
        yield read_address(Sample(url, url, place, cells, in_table=True), reading)
    elif not location:
        yield Skip(named, "not http(s)")
    elif not lies_under(location, folders[-1]):
        reading.meet(reading.key_for(url := Path(location).as_uri()))
        yield Skip(url, "outside the table's folder: --root names another folder for its files")
    else:
        path = location.removeprefix(f"{folders[0]}/")
        file = File.on_disk(
            location, os.path.relpath(os.path.realpath(path), folders[-1]) if path == location else path
        )
        yield from read_picture(file, Sample(file.url, file.path, place, cells, in_table=True), (), reading)


def _located(named: str, folders: list[Path]) -> tuple[str, bool]:
    """Where a file is meant, and whether it is there. A Mac takes an accent apart in a file's name."""
    name = str(path_of(named)) if named.startswith("file://") else named.replace("\\", "/")
    spellings = dict.fromkeys((name, normalize("NFC", name), normalize("NFD", name)))
    locations = [posixpath.normpath(posixpath.join(folder, one)) for folder in folders for one in spellings]
    found = next(filter(os.path.exists, locations), None)
    return found or locations[0], bool(found)
