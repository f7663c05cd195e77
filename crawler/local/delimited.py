"""CSV and its kin: the separator and the header are those that give the required columns."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from picsense.crawler.local.columns import (
    MAX_TITLE_LINES,
    Cells,
    MalformedError,
    Required,
    check_columns,
    column_names,
    likeliest_header,
    under,
)

SEPARATORS = ",\t;|"

csv.field_size_limit(1_000_000)


def find_header(file: TextIO, required: Required) -> tuple[int, str, list[str]]:
    """The header's line, from 1, with its separator and its names. Failing that, the likeliest line's."""
    file.seek(0)
    readings = [
        (
            number,
            separator,
            [
                name.strip()
                for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True), ())
            ],
        )
        for number, line in enumerate(islice(file, MAX_TITLE_LINES), 1)
        for separator in SEPARATORS
    ] or [(0, ",", [])]
    readings.sort(key=lambda reading: (reading[0], -len(reading[2])))
    return readings[likeliest_header([names for _, _, names in readings], required)]


def delimited_rows(file: TextIO, required: Required) -> Iterator[Cells | MalformedError]:
    start, separator, header = find_header(file, required)
    check_columns(names := column_names(tuple(header)), required)
    quoted = separator != "\t" or _is_quoted(file, start)
    for line, cells in _records(file, start, separator, quoted):
        if any(cell.strip() for cell in cells[len(names) :]):
            yield MalformedError(
                f"line {line} has {len(cells)} cells for {len(names)} columns;"
                f" put quotes around cells that hold {separator!r}"
            )
        elif (
            cells[0].strip().lower() != header[0].lower() or column_names(tuple(cells)) != names
        ):  # joined tables
            yield under(header, [cell.strip() for cell in cells], "")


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
