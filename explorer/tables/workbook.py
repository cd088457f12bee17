"""Excel and OpenDocument workbooks, from bytes to a grid of cells."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import Any

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from explorer.schema import ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.grid import Body, Grid, cut_out
from explorer.tables.layout import HEAD_ROWS, find_layout
from explorer.tables.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, check_shape, check_unpacked
from explorer.tables.table import Reading
from explorer.tables.words import listed, quoted

_NOTES = re.compile(r"(?i)notes?|read ?me|about|info|cover|contents|legend|instructions|metadata")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})([0-9]{1,7})"[^>]*(?<!/)>')
_BATCH_ROWS = 5_000


def list_sheets(data: bytes, name: str) -> tuple[str, ...]:
    with _opened(data, name) as book:
        return tuple(_worksheets(book))


def read_workbook(data: bytes, name: str, settings: Settings, known: Collection[str]) -> Grid:
    with _opened(data, name) as book:
        is_visible = _worksheets(book)
        sheets = tuple(is_visible)
        if settings.sheet is None:
            sheet = _likeliest(book, [s for s in sheets if is_visible[s]] or list(sheets), name)
        elif found := [s for s in sheets if s.casefold() == settings.sheet.casefold()]:
            sheet = _load(book, found[0])
        else:
            raise ExplorerError(
                f"{name} has no sheet {quoted(settings.sheet)}. It has {listed(sheets, 20)}."
            )

    where = f"Sheet {quoted(sheet.name)} of {name}"
    if sheet.start is None:
        raise ExplorerError(f"{where} is empty. Choose another sheet.")
    check_shape(where, sheet.height, sheet.width, MAX_SHEET_CELLS)
    # The rows start at the top of the sheet, so their numbers are those that the user sees.
    rows: Iterator[list[str]] = (list(map(_spell, row)) for row in sheet.iter_rows())
    head = list(islice(rows, HEAD_ROWS + sheet.start[0] + (settings.header_row or 0)))
    chosen = None if settings.header_row is None else settings.header_row - 1
    if chosen is not None and chosen >= len(head):
        raise ExplorerError(f"The header row cannot be {chosen + 1}: {where} has {len(head)} rows.")
    layout = find_layout(where, head, chosen, known)

    # Finding the table comes first: a name merged over its unit would pass for data.
    rows = _unmerged(chain(head, rows), sheet)
    head = list(islice(rows, len(head)))
    body, batches = chain(head[layout.first :], rows), []
    while batch := list(islice(body, _BATCH_ROWS)):
        batches.append([pa.array(cells, pa.string()) for cells in zip(*batch, strict=True)])
    cells = [pa.chunked_array(pieces) for pieces in zip(*batches, strict=True)]
    header_row = 0 if layout.header is None else layout.header + 1
    reading = Reading("workbook", header_row=header_row, sheet=sheet.name, sheets=sheets)
    grid = cut_out(where, head, layout, Body.of_sheet(cells, layout), reading, settings.keep_lines)
    grid.decimal = "point"
    if len(sheets) > 1 and settings.sheet is None:
        others = listed([other for other in sheets if other != sheet.name])
        text = f"Read the sheet {quoted(sheet.name)}. The workbook also has {others}."
        grid.notices.insert(0, Notice(text, topic="sheet"))
    return grid


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[CalamineWorkbook]:
    try:
        if data.startswith(b"PK"):
            _check_archive(data, name)
        yield CalamineWorkbook.from_filelike(io.BytesIO(data))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise ExplorerError(
            f"{name} cannot be opened as a workbook ({error}). If it is a zip archive, unpack it; "
            "if it has a password, remove it; otherwise save it again as .xlsx or CSV."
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


def _unmerged(rows: Iterable[list[str]], sheet: Any) -> Iterator[list[str]]:
    """A cell merged down a column holds for each of its rows, though only the first stores it."""
    starts = defaultdict(list)
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if left == right and 0 <= left - sheet.start[1] < sheet.width:
                starts[top].append((left - sheet.start[1], bottom))
    running: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows):
        for place, (bottom, text) in running.items():
            if number <= bottom and any(row):
                row[place] = text
        running.update((place, (bottom, row[place])) for place, bottom in starts.get(number, ()))
        yield row


def _check_archive(data: bytes, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could fill the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        check_unpacked(name, sum(part.file_size for part in parts), MAX_UNPACKED_BYTES // 2)
        for part in parts:
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename):
                continue
            rows = columns = 0
            with archive.open(part) as sheet:
                while block := sheet.read(2**20):
                    if found := _FILLED_CELL.findall(block):
                        letters = {letters for letters, _ in found}
                        columns = max(columns, *map(_column_number, letters))
                        rows = max(rows, int(found[-1][1]))
                        check_shape(f"A sheet of {name}", rows, columns, MAX_SHEET_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _likeliest(book: CalamineWorkbook, names: list[str], name: str) -> Any:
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


def _spell(cell: Any) -> str:
    """A cell as a CSV export would hold it."""
    if type(cell) is float:
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else repr(cell)
    return str(cell)
