"""A spreadsheet's rows: those of every sheet that has the required columns."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from picsense.crawler.local.columns import (
    MAX_TITLE_LINES,
    Cells,
    MalformedError,
    Required,
    check_columns,
    column_names,
    likeliest_header,
    missing_columns,
    under,
)


def workbook_rows(stream: IO[bytes], required: Required) -> Iterator[Cells]:
    try:
        with CalamineWorkbook.from_filelike(stream) as workbook:
            sheets = map(workbook.get_sheet_by_name, workbook.sheet_names)
            tables = [_table(sheet.iter_rows(), required) for sheet in sheets if sheet.height] or [
                ([], iter([]))
            ]
            fitting = [one for one in tables if not missing_columns(column_names(tuple(one[0])), required)]
            for header, rows in fitting or tables:
                check_columns(column_names(tuple(header)), required)
                yield from (under(header, list(map(_as_shown, cells)), None) for cells in rows)
    except PasswordError as error:
        raise MalformedError("it has a password; save it without one") from error
    except CalamineError as error:
        raise MalformedError("it is not a whole workbook; save it again, or as CSV in UTF-8") from error


def _table(rows: Iterator[list[Any]], required: Required) -> tuple[list[str], Iterator[list[Any]]]:
    first = list(islice(rows, MAX_TITLE_LINES))
    texts = [["" if cell == "" else str(_as_shown(cell)) for cell in cells] for cells in first]
    header = likeliest_header(texts, required)
    return texts[header], chain(first[header + 1 :], rows)


def _as_shown(cell: Any) -> Any:
    """A spreadsheet has one kind of number, and shows a whole one with no point."""
    if isinstance(cell, str):
        return cell.strip() or None
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
