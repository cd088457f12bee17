"""A table as an Excel workbook, in which text stays just as it was written."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from functools import cache, partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer.exports.spreadsheet import is_text
from explorer.schema import ExplorerError
from explorer.tables.raw import StoredCell
from explorer.text import quoted

MIME = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MAX_ROWS = 1_048_575
"""Below the row of names."""
MAX_CHARACTERS = 32_767
MAX_CELLS_IN_MEMORY = 2_000_000

_BATCH_CELLS = 100_000
# Excel would drop a leading zero, and show a longer whole number as 4.47912E+11.
_PLAIN_NUMBER = r"^(|0|-?[1-9][0-9]{0,10}|-?(0|[1-9][0-9]{0,10})\.[0-9]{1,20})$"
_MAYBE_THOUSANDS = r"^([^.]*|-?[1-9][0-9]{0,2}\.[0-9]{3})$"


def why_not_excel(frame: pd.DataFrame, in_memory: bool = False) -> str:
    """The limit that the table is past, as a sentence; empty if it fits."""
    if len(frame) > MAX_ROWS:
        return f"An Excel sheet holds {MAX_ROWS:,} rows, and there are {len(frame):,}."
    if in_memory and frame.size > MAX_CELLS_IN_MEMORY:
        return (
            f"The page makes Excel files of up to {MAX_CELLS_IN_MEMORY:,} cells, and there are "
            f"{frame.size:,}."
        )
    for name, column in frame.items():
        cells = pa.array(column.cat.categories if column.dtype == "category" else column)
        longest = pc.max(pc.utf8_length(cells)).as_py() if is_text(cells) else 0
        if max(longest or 0, len(str(name))) > MAX_CHARACTERS:
            return (
                f"An Excel cell holds {MAX_CHARACTERS:,} characters, and column "
                f"{quoted(str(name))} has a longer one."
            )
    return ""


def to_excel(
    frame: pd.DataFrame,
    in_memory: bool = False,
    stored: Mapping[str, Sequence[StoredCell]] | None = None,
) -> bytes:
    """A workbook of one sheet. Rows wait in a temporary file, unless they must stay `in_memory`.

    `stored` has the original cells of some columns of text, whose types and formats are kept.
    """
    import xlsxwriter

    if reason := why_not_excel(frame, in_memory):
        raise ExplorerError(f"{reason} Save the rows as CSV instead.")
    file = io.BytesIO()
    options = {"in_memory" if in_memory else "constant_memory": True, "use_zip64": True}
    with xlsxwriter.Workbook(file, options) as book:
        sheet, bold = _Sheet(book), book.add_format({"bold": True})
        writers: list[Callable[[int, int, Any], None]] = []
        for place, (name, column) in enumerate(frame.items()):
            sheet.text(0, place, str(name), bold)
            sheet.cells.set_column(place, place, _width(str(name), column))
            if stored and name in stored:
                writers.append(partial(sheet.as_stored, stored[str(name)]))
            else:
                writers.append(sheet.digits if _is_numeric_text(column) else sheet.value)
        step = max(1, _BATCH_CELLS // frame.shape[1])
        for start in range(0, len(frame), step):
            columns = [_values(c) for _, c in frame.iloc[start : start + step].items()]
            for row, cells in enumerate(zip(*columns, strict=True), start + 1):
                for place, cell in enumerate(cells):
                    if cell is not None and cell != "":
                        writers[place](row, place, cell)
    return file.getvalue()


class _Sheet:
    """Writes each cell as the type that it is, where XlsxWriter's `write` would guess."""

    def __init__(self, book: Any) -> None:
        self.cells = book.add_worksheet("Rows")
        self.cells.freeze_panes(1, 0)
        self._format = cache(lambda code: book.add_format({"num_format": code}))

    def text(self, row: int, place: int, text: str, *look: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup, unless it comes in pieces.
            self.cells.write_rich_string(row, place, text[:1], text[1:2], text[2:], *look)
        else:
            self.cells.write_string(row, place, text, *look)

    def digits(self, row: int, place: int, text: str) -> None:
        fraction = text.partition(".")[2]
        look = self._format("0." + "0" * len(fraction)) if fraction.endswith("0") else None
        self.cells.write_number(row, place, float(text), look)

    def as_stored(self, column: Sequence[StoredCell], row: int, place: int, text: str) -> None:
        """Write a cell as its file held it, or as `text` if Excel has no such type."""
        value, code = column[row - 1]
        code = None if code == "General" else code
        if isinstance(value, bool):
            self.cells.write_boolean(row, place, value)
        elif isinstance(value, int | float) and math.isfinite(value):
            self.cells.write_number(row, place, value, code and self._format(code))
        elif usual := _date_format(value):
            self.cells.write_datetime(row, place, value, self._format(code or usual))
        else:
            self.text(row, place, text)

    def value(self, row: int, place: int, value: Any) -> None:
        if isinstance(value, int | float) and math.isfinite(value):
            self.cells.write_number(row, place, value)
        elif code := _date_format(value):
            self.cells.write_datetime(row, place, value, self._format(code))
        else:
            self.text(row, place, str(value))


def _date_format(value: object) -> str:
    """The format for a date, a time or a duration that Excel can hold; otherwise empty."""
    if isinstance(value, date) and value.year > 1900:
        has_time = isinstance(value, datetime) and value.time() != time()
        return "yyyy-mm-dd hh:mm:ss" if has_time else "yyyy-mm-dd"
    if isinstance(value, time):
        return "hh:mm:ss"
    return "[h]:mm:ss" if isinstance(value, timedelta) else ""


def _values(column: pd.Series) -> list[Any]:
    values: list[Any] = column.astype(object).where(column.notna(), None).tolist()
    return values


def _is_numeric_text(column: pd.Series) -> bool:
    """Whether every cell is text that Excel can hold as a number, and show as it was written."""
    cells = pa.array(column.cat.categories if column.dtype == "category" else column)

    def every(pattern: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(cells, pattern)).as_py())

    if not is_text(cells) or not every(_PLAIN_NUMBER):
        return False
    return every("^[^.]*$") or not every(_MAYBE_THOUSANDS)


def _width(name: str, column: pd.Series) -> int:
    return min(50, 2 + max([8, len(name), *map(len, map(str, column.iloc[:100]))]))
