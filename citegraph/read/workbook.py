"""Excel workbooks: a table for each sheet."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.file import File, unix_lines
from citegraph.read.guard import silence
from citegraph.read.interface import Skipped
from citegraph.read.office import check_container
from citegraph.read.omissions import STRUCK, as_meant, as_written, struck
from citegraph.read.table import UNCALCULATED, Table, cell_text, table_in

_LAST_ROW = 1_048_576
_OPTIONS: dict[str, Any] = {"keep_links": False, "rich_text": True}


def workbook_tables(file: File) -> Iterator[Table]:
    if _is_old(file):
        return (table_in(lines.__iter__, file.settings.tables, name) for name, lines in _old_sheets(file))
    return (
        table_in(partial(_lines, sheet, file), file.settings.tables, sheet.title)
        for sheet in _sheets(file, as_formulas=True)
    )


def workbook_rows(file: File) -> Iterator[tuple[str, int, list[str]]]:
    """The sheet, number and cells of each row that is not empty."""
    sheets = _old_sheets(file) if _is_old(file) else ((sheet.title, _grid(sheet)) for sheet in _sheets(file))
    return ((name, number, cells) for name, lines in sheets for number, cells in lines if any(cells))


def empty_rows(file: File, target: Path, rows: list[tuple[str, int]]) -> None:
    """Formulas become their values. Charts and pivot tables go, since they keep copies of the cells."""
    from openpyxl import load_workbook

    with file.open() as stream:
        book = _converted(file) if _is_old(file) else load_workbook(stream, data_only=True, **_OPTIONS)
    for name, number in rows:
        for cell in book[name][number]:
            if cell.value is not None or cell.comment:
                cell.value = cell.comment = cell.hyperlink = None
    for sheet in book.worksheets:
        vars(sheet).update(_charts=[], _pivots=[])
    book.save(target)


def _sheets(file: File, as_formulas: bool = False) -> Iterator[Any]:
    from openpyxl import load_workbook

    silence("openpyxl")
    check_container(file, limits.UNPACKED_WORKBOOK)
    with file.open() as stream:
        yield from load_workbook(stream, read_only=True, data_only=not as_formulas, **_OPTIONS).worksheets


def _is_old(file: File) -> bool:
    return file.path.suffix.lower() == ".xls" and not file.head().startswith(b"PK")


def _converted(file: File) -> Any:
    """The cells of an .xls as text in today's format, since no maintained library writes the old one."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook()
    book.remove(book.worksheets[0])
    for name, lines in _old_sheets(file):
        sheet = book.create_sheet(name)
        for number, cells in lines:
            for column, text in enumerate(cells, 1):
                # A text that starts with "=" would become a formula.
                sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", text) or None).data_type = "s"
    return book


def _old_sheets(file: File) -> Iterator[tuple[str, list[tuple[int, list[str]]]]]:
    from python_calamine import CalamineWorkbook, PasswordError

    limits.refuse_over(file.size, limits.OLD_WORKBOOK, "the file")
    with file.open() as stream:
        try:
            book = CalamineWorkbook.from_filelike(stream)
        except PasswordError:
            raise CitegraphError("encrypted; save a copy without the password") from None
    for name in book.sheet_names:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        yield name, [(number, list(map(cell_text, row))) for number, row in enumerate(rows, 1)]


def _grid(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """With what is struck."""
    return ((number, [as_written(_shown(cell)) for cell in row]) for number, row in enumerate(_rows(sheet), 1))


def _lines(formulas: Any, file: File) -> Iterator[tuple[int, list[str]] | Skipped]:
    """openpyxl gives formulas or their values, and a missing value looks like an empty cell, so this reads both."""
    values = (each for sheet in _sheets(file) if sheet.title == formulas.title for each in enumerate(_rows(sheet), 1))
    struck_cells = 0
    for number, row in enumerate(_rows(formulas), 1):
        texts = ["" if cell.data_type == "f" else _shown(cell) for cell in row]
        if any(cell.data_type == "f" for cell in row):
            saved = next(cells for at, cells in values if at == number)
            texts = [
                _result(value) if cell.data_type == "f" else text
                for cell, value, text in zip(row, saved, texts, strict=True)
            ]
        struck_cells += sum(STRUCK in text for text in texts)
        yield number, [as_meant(text).strip() if STRUCK in text else text for text in texts]
    if struck_cells:
        yield Skipped(f"left out: struck text in cells ({struck_cells})", f'sheet "{formulas.title}"')


def _rows(sheet: Any) -> Iterator[Any]:
    # Some programs declare too small a range, and the rows past it would be lost.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _LAST_ROW:
            raise CitegraphError(f"a sheet is over Excel's limit of {_LAST_ROW:,} rows")
        yield row


def _result(cell: Any) -> str:
    """A formula that gave an empty text has a type, though no value."""
    return UNCALCULATED if cell.value is None and cell.data_type == "n" else _shown(cell)


def _shown(cell: Any) -> str:
    """With the marks of what is struck."""
    if cell.value is None:
        return ""
    # A cell in several fonts is a list of runs, and a run with no font of its own has the cell's.
    if isinstance(cell.value, list):
        text = "".join(struck(str(run)) if getattr(run, "font", cell.font).strike else str(run) for run in cell.value)
        return unix_lines(text.strip().replace("_x000D_", "\r"))
    text = unix_lines(cell_text(cell.value).replace("_x000D_", "\r"))
    # A number formatted as 00000 is shown, and meant, with its leading zeros.
    if cell.data_type == "n" and text.isdigit() and re.fullmatch("00+", cell.number_format or ""):
        text = text.zfill(len(cell.number_format))
    return struck(text) if cell.has_style and cell.font.strike else text
