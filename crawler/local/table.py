"""A table's rows, whatever its format. A table that could be misread is refused."""

import csv
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Self, TextIO

from picsense.crawler.local.columns import (
    Cells,
    MalformedError,
    Required,
    check_columns,
    column_names,
    missing_columns,
)
from picsense.crawler.local.delimited import delimited_rows, find_header
from picsense.crawler.local.files import READ_FAULTS, File, as_text, printable
from picsense.storage.errors import PicsenseError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls")
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", *WORKBOOK_SUFFIXES, ".txt")

Row = dict[str, str]
"""A row as text, under the names that `column_names` gives."""


class Number(float):
    """Remembers how JSON spelt it: as a label or an id, 1.10 is not 1.1."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number

    def __str__(self) -> str:
        return self.spelling


def read_rows(path: Path, required: Required = ()) -> Iterator[Row]:
    """Headers are in lower case, and values are as written. One malformed line refuses the table."""
    try:
        for cells in scan_rows(File.on_disk(str(path), path.name), required):
            if isinstance(cells, MalformedError):
                raise cells
            yield as_row(cells)
    except MalformedError as error:
        raise PicsenseError(f"Cannot read {path}: {error}.") from error


def scan_rows(table: File, required: Required) -> Iterator[Cells | MalformedError]:
    """A malformed line is given as its fault if the lines after it can be read, and is raised otherwise."""
    try:
        with table.open() as stream:
            for row in _rows(stream, table.suffix, required):
                if isinstance(row, MalformedError) or any(cell not in ("", None) for cell in row.values()):
                    yield row
    except UnicodeError as error:
        raise MalformedError("it is not UTF-8 text; save it as CSV in UTF-8") from error
    except (csv.Error, *READ_FAULTS) as error:
        raise MalformedError(getattr(error, "strerror", None) or error) from error


def _rows(stream: IO[bytes], suffix: str, required: Required) -> Iterator[Cells | MalformedError]:
    if suffix == ".parquet":
        from picsense.crawler.local.parquet import parquet_rows  # loads Arrow

        yield from parquet_rows(stream, required)
    elif suffix in WORKBOOK_SUFFIXES:
        from picsense.crawler.local.workbook import workbook_rows

        yield from workbook_rows(stream, required)
    else:
        with as_text(stream) as file:
            if suffix in (".jsonl", ".ndjson"):
                yield from _json_rows(file, required)
            elif suffix == ".txt" and _is_address_list(file, required):
                file.seek(0)
                yield from ({"url": line} for line in map(str.strip, file) if not line.startswith("#"))
            else:
                yield from delimited_rows(file, required)


def _is_address_list(file: TextIO, required: Required) -> bool:
    """Whether there is no header, and addresses alone will do."""
    names = column_names(tuple(find_header(file, required)[2]))
    return bool(missing_columns(names, required)) and not missing_columns(["url"], required)


def _json_rows(file: TextIO, required: Required) -> Iterator[Cells | MalformedError]:
    seen: dict[str, None] = {}
    for number, line in enumerate(file, 1):
        if (cells := json_object(line) if line.strip() else {}) is None:
            yield MalformedError(f"line {number} is not a JSON object; write one whole object on each line")
        else:
            seen.update(dict.fromkeys(column_names(tuple(cells))))
            yield cells
    if not seen:
        raise MalformedError("none of its lines is a JSON object; write one whole object on each line")
    check_columns(list(seen), required)


def json_object(text: str) -> Cells | None:
    try:
        found = json.loads(text, parse_float=Number, strict=False)
    except ValueError, RecursionError:
        return None
    return found if isinstance(found, dict) else None


def as_row(cells: Cells) -> Row:
    return dict(zip(column_names(tuple(cells)), map(cell_text, cells.values()), strict=True))


def cell_text(value: Any) -> str:
    """A list, such as several captions or tags, is joined."""
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers, as a DataFrame holds them
        value = value.tolist()
    if isinstance(value, list | tuple):
        return "; ".join(cell_text(item) for item in value if isinstance(item, str))
    if value is None or (value == value) is not True or isinstance(value, dict | bytes):  # pandas' blanks
        return ""
    return json.dumps(value) if isinstance(value, bool) else printable(str(value)).strip()


def json_text(cells: Cells) -> str:
    """JSON has no dates and no exact decimals, so those become text."""
    return printable(json.dumps(_for_json(cells), ensure_ascii=False, default=str))


def _for_json(value: Any) -> Any:
    match value:
        case dict():
            return {name: _for_json(item) for name, item in value.items()}
        case list() | tuple():
            return list(map(_for_json, value))
        case float() if not math.isfinite(value):
            return None
    return value
