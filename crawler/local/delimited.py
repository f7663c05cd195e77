"""CSV and its kin: the separator and the header are those that give the required columns."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from picsense.crawler.local.columns import (
    MalformedError,
    Required,
    check_columns,
    column_names,
    missing_columns,
)

SEPARATORS = ",\t;|"
MAX_TITLE_LINES = 30

csv.field_size_limit(1_000_000)


def find_header(file: TextIO, required: Required) -> tuple[int, str, list[str]]:
    """The header's line, from 1, with its separator and its names. Failing that, the likeliest line's."""
    file.seek(0)
    readings = [
        (number, separator, column_names(tuple(next(csv.reader([line], delimiter=separator), ()))))
        for number, line in enumerate(islice(file, MAX_TITLE_LINES), 1)
        for separator in SEPARATORS
    ]
    return min(
        readings,
        key=lambda one: (len(missing_columns(one[2], required)), not any(one[2]), one[0], -len(one[2])),
        default=(0, ",", []),
    )


def delimited_rows(file: TextIO, required: Required) -> Iterator[dict[str, str] | MalformedError]:
    header, separator, names = find_header(file, required)
    check_columns(names, required)
    quoted = separator != "\t" or _is_quoted(file, header)
    for line, cells in _records(file, header, separator, quoted):
        if any(cell.strip() for cell in cells[len(names) :]):
            yield MalformedError(
                f"line {line} has {len(cells)} cells for {len(names)} columns;"
                f" put quotes around cells that hold {separator!r}"
            )
        elif cells[0].strip().lower() not in names or column_names(tuple(cells)) != names:  # joined tables
            yield dict.fromkeys(names, "") | dict(zip(names, map(str.strip, cells), strict=False))


def _is_quoted(file: TextIO, header: int) -> bool:
    """Spreadsheets quote tab-separated cells, and other programs leave a `"` as it is."""
    try:
        return not any(
            "\t" in cell and "\n" in cell for _, cells in _records(file, header, "\t", True) for cell in cells
        )
    except MalformedError:
        return False


def _records(file: TextIO, header: int, separator: str, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    file.seek(0)
    reader = csv.reader(
        islice(file, header, None),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = header + 1
    try:
        for cells in reader:
            if cells:
                yield line, cells
            line = header + reader.line_num + 1
    except csv.Error as error:
        raise MalformedError(
            f'a quote on line {line} is not closed, or not doubled as "" ({error})'
        ) from error
