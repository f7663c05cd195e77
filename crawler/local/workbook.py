"""A spreadsheet's rows: those of every sheet that has the required columns."""

from collections.abc import Iterator
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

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
            sheets = (
                workbook.get_sheet_by_name(name, load_merged_cells=True) for name in workbook.sheet_names
            )
            tables = [_table(sheet, required) for sheet in sheets]
    except PasswordError as error:
        raise MalformedError("it has a password; save it without one") from error
    except CalamineError as error:
        raise MalformedError("it is not a whole workbook; save it again, or as CSV in UTF-8") from error
    fitting = [table for table in tables if not missing_columns(column_names(tuple(table[0])), required)]
    for header, rows in fitting or tables:
        check_columns(column_names(tuple(header)), required)
        yield from (under(header, cells, None) for cells in rows)


def _table(sheet: CalamineSheet, required: Required) -> tuple[list[str], list[list[Any]]]:
    """The header, and the rows below it. A cell that is merged down several rows belongs to each."""
    rows = [list(map(_as_shown, cells)) for cells in sheet.to_python(skip_empty_area=False)] or [[]]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for cells in rows[top + 1 : bottom + 1]:
            cells[left : left + 1] = rows[top][left : left + 1]
    lines = [["" if cell is None else str(cell) for cell in cells] for cells in rows[:MAX_TITLE_LINES]]
    header = likeliest_header(lines, required)
    return lines[header], [cells for cells in rows[header + 1 :] if cells != rows[header]]


def _as_shown(cell: Any) -> Any:
    """A spreadsheet has one kind of number, and shows a whole one with no point."""
    if isinstance(cell, str):
        return cell.strip() or None
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
