"""A table's rows as strings, whatever its format. A table that could be misread is refused."""

import csv
import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from picsense.crawler.local.columns import (
    MalformedError,
    Required,
    check_columns,
    column_names,
    missing_columns,
)
from picsense.crawler.local.delimited import delimited_rows, find_header
from picsense.crawler.local.files import open_text
from picsense.storage.errors import PicsenseError

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".txt")
PARQUET_BATCH_ROWS = 256  # a row may hold a picture

Row = dict[str, str]


def read_rows(path: Path, required: Required = ()) -> Iterator[Row]:
    """Headers are in lower case, and values are as written. One malformed line refuses the table."""
    for row in scan_rows(path, required):
        if isinstance(row, MalformedError):
            raise PicsenseError(f"Cannot read {path}: {row}.")
        yield row


def scan_rows(path: Path, required: Required) -> Iterator[Row | MalformedError]:
    """As `read_rows`, but a malformed line is given as its fault if the lines after it can be read."""
    try:
        yield from (row for row in _rows(path, required) if not isinstance(row, dict) or any(row.values()))
    except (MalformedError, csv.Error) as error:
        raise PicsenseError(f"Cannot read {path}: {error}.") from error
    except UnicodeError as error:
        raise PicsenseError(f"Cannot read {path}: it is not UTF-8 text; save it as CSV in UTF-8.") from error
    except OSError as error:
        raise PicsenseError(f"Cannot read {path}: {error.strerror or error}.") from error


def _rows(path: Path, required: Required) -> Iterator[Row | MalformedError]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        yield from _parquet_rows(path, required)
        return
    with open_text(path) as file:
        if suffix in (".jsonl", ".ndjson"):
            yield from _json_rows(file, required)
        elif _is_address_list(file, required):
            file.seek(0)
            yield from ({"url": line} for line in map(str.strip, file) if not line.startswith("#"))
        else:
            yield from delimited_rows(file, required)


def _is_address_list(file: TextIO, required: Required) -> bool:
    """Whether there is no header, and addresses alone will do."""
    if missing_columns(["url"], required) or not missing_columns(find_header(file, required)[2], required):
        return False
    return file.name.lower().endswith(".txt")


def _json_rows(file: TextIO, required: Required) -> Iterator[Row | MalformedError]:
    seen: dict[str, None] = {}
    for number, line in enumerate(file, 1):
        try:
            fields = json.loads(line, parse_float=str, parse_int=str, strict=False) if line.strip() else {}
        except ValueError, RecursionError:
            fields = None
        if isinstance(fields, dict):
            row = dict(zip(column_names(tuple(fields)), map(cell_text, fields.values()), strict=True))
            seen.update(dict.fromkeys(row))
            yield row
        else:
            yield MalformedError(f"line {number} is not a JSON object; write one whole object on each line")
    if not seen:
        raise MalformedError("none of its lines is a JSON object; write one whole object on each line")
    check_columns(list(seen), required)


def _parquet_rows(path: Path, required: Required) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(path)
        columns = [field.name for field in table.schema_arrow if "binary" not in str(field.type)]
        names = column_names(tuple(columns))
        check_columns(names, required)
        batches = table.iter_batches(PARQUET_BATCH_ROWS, columns=columns)
        for row in chain.from_iterable(batch.to_pylist() for batch in batches):
            yield dict(zip(names, map(cell_text, row.values()), strict=True))
    except pa.ArrowException as error:
        raise MalformedError("it is not a whole Parquet file; write or download it again") from error


def cell_text(value: Any) -> str:
    """A list, such as several captions or tags, is joined."""
    if isinstance(value, list):
        return "; ".join(cell_text(item) for item in value if isinstance(item, str))
    if value is None or value != value or isinstance(value, dict):  # NaN is pandas' blank
        return ""
    return str(value).encode(errors="replace").decode().strip()
