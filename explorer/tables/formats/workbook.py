"""Reads Excel and OpenDocument workbooks."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice, repeat
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from explorer.arrays import Ints
from explorer.schema import ExplorerError, Notice
from explorer.tables.formats.grid import read_grid
from explorer.tables.formats.sheet_notices import sheet_notices
from explorer.tables.formats.sheet_sizes import DamageError, check_workbook
from explorer.tables.formats.sheet_units import sheet_units
from explorer.tables.raw import RawTable, Source, StoredCell
from explorer.tables.table import Reading
from explorer.text import listed, quoted

_NOTES = re.compile(r"(?i)notes?|read ?me|about|info|cover|contents|legend|instructions|metadata")


def is_workbook(data: bytes) -> bool:
    """Whether the file is a zip archive, as .xlsx and .ods are, or an OLE file, as .xls is."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def list_sheets(source: Source) -> tuple[str, ...]:
    with _opened(source) as book:
        return tuple(_worksheets(book))


def read_workbook(source: Source) -> RawTable:
    """Read the chosen sheet, or else the likeliest one."""
    name, settings = source.name, source.settings
    with _opened(source) as book:
        is_visible = _worksheets(book)
        sheets = tuple(is_visible)
        if settings.sheet is None:
            sheet = _likeliest_sheet(
                book, [s for s in sheets if is_visible[s]] or list(sheets), name
            )
        elif found := [s for s in sheets if s.casefold() == settings.sheet.casefold()]:
            sheet = _load(book, found[0])
        else:
            raise ExplorerError(
                f"{name} has no sheet {quoted(settings.sheet)}. It has {listed(sheets, 20)}."
            )

    where = f"Sheet {quoted(sheet.name)} of {name}"
    if sheet.start is None:
        raise ExplorerError(f"{where} is empty. Choose another sheet.")
    # The rows start at the top of the sheet, so their numbers are those that the user sees.
    rows: Iterator[list[str]] = (list(map(_cell_text, row)) for row in sheet.iter_rows())
    reading = Reading("workbook", sheet=sheet.name, sheets=sheets)
    raw = read_grid(source, where, rows, reading, sheet.start[0], partial(_unmerged, sheet=sheet))
    raw.decimal = "point"
    raw.notices += sheet_notices(source.data, raw, sheet.start[1])
    raw.units = sheet_units(source.data, raw, sheet.start[1])
    if len(sheets) > 1 and settings.sheet is None:
        others = listed([other for other in sheets if other != sheet.name])
        text = f"Read the sheet {quoted(sheet.name)}. The workbook also has {others}."
        raw.notices.insert(0, Notice(text, topic="sheet"))
    return raw


def stored_columns(source: Source, reading: Reading, lines: Ints) -> list[list[StoredCell]]:
    """The cells of a table that was read from this workbook, with their types and formats."""
    with _opened(source) as book:
        sheet = _load(book, reading.sheet or "")
    wanted = set(lines.tolist())
    rows = islice(_unmerged(sheet.iter_rows(), sheet), max(wanted))
    formats = chain(_number_formats(source.data, sheet, max(wanted)), repeat(()))
    columns: list[list[StoredCell]] = [[] for _ in reading.places]
    for line, (row, codes) in enumerate(zip(rows, formats, strict=False), 1):
        if line in wanted:
            for column, place in zip(columns, reading.places, strict=True):
                column.append((row[place], codes[place] if codes else None))
    return columns


def _number_formats(data: bytes, sheet: Any, last_line: int) -> list[list[str | None]]:
    """Each cell's format code, which calamine does not give. Only an .xlsx file yields any."""
    import openpyxl

    first = sheet.start[1] + 1
    # Whatever openpyxl cannot open was still read whole by calamine: only its looks are lost.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(
            io.BytesIO(data), read_only=True, data_only=True, keep_links=False
        )
        rows = book[sheet.name].iter_rows(1, last_line, first, first + sheet.width - 1)
        return [[cell.number_format for cell in row] for row in rows]
    return []


@contextmanager
def _opened(source: Source) -> Iterator[CalamineWorkbook]:
    try:
        check_workbook(source.data, source.name, source.size)
        yield CalamineWorkbook.from_filelike(io.BytesIO(source.data))
    except (CalamineError, DamageError, RuntimeError) as error:
        raise ExplorerError(
            f"{source.name} cannot be opened as a workbook ({error}). If it has a password, "
            "remove it; otherwise save it again as .xlsx or CSV."
        ) from None


def _worksheets(book: CalamineWorkbook) -> dict[str, bool]:
    """Each sheet of cells, and whether it is visible."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}


def _load(book: CalamineWorkbook, title: str) -> Any:
    try:
        return book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(title, load_merged_cells=False)


def _unmerged(rows: Iterable[list[Any]], sheet: Any) -> Iterator[list[Any]]:
    """Copy a cell that is merged down a column to each of its rows: only the first stores it."""
    starts = defaultdict(list)
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if left == right and 0 <= left - sheet.start[1] < sheet.width:
                starts[top].append((left - sheet.start[1], bottom))
    if not starts:
        yield from rows
    running: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows):
        for place, (bottom, text) in running.items():
            if number <= bottom and any(row):
                row[place] = text
        running.update((place, (bottom, row[place])) for place, bottom in starts.get(number, ()))
        yield row


def _likeliest_sheet(book: CalamineWorkbook, names: list[str], name: str) -> Any:
    """The first sheet that is not a page of notes, or tiny beside another."""
    if not names:
        raise ExplorerError(f"{name} has no sheet with cells.")
    best, best_size = None, -1.0
    for title in names:
        sheet = _load(book, title)
        size = float(sheet.height * sheet.width)
        if sheet.width < 2 or _NOTES.fullmatch(title.strip()):
            size /= 1000
        if size > 5 * best_size:
            best, best_size = sheet, size
        if best_size > 5_000:
            break
    return best


def _cell_text(cell: Any) -> str:
    """A cell as a CSV export would hold it."""
    if type(cell) is float:
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else repr(cell)
    return str(cell)
