"""Reads a file of any format as a `Table`, by its own cells or by an earlier file's schema."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from explorer.arrays import Floats
from explorer.columns import level_name
from explorer.schema import Column, ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.cells.categories import in_order
from explorer.tables.cells.distinct import as_text
from explorer.tables.cells.draft import Draft, LocaleHints
from explorer.tables.cells.kinds import convert_numeric_dates, draft, draft_by_schema
from explorer.tables.formats.delimited import read_delimited
from explorer.tables.formats.frames import read_frame
from explorer.tables.formats.parquet import is_parquet, read_parquet
from explorer.tables.formats.raw import RawTable, Source, StoredCell
from explorer.tables.formats.skipping import BLANK, with_lines
from explorer.tables.formats.workbook import is_workbook, read_workbook, stored_columns
from explorer.tables.limits import check_size
from explorer.tables.table import Table, find_name, match_names
from explorer.text import counted, listed

DEFAULTS = Settings()

_THREADED_ROWS = 50_000
_BULKY_CELLS = 20_000_000
"""Past this, memory that Arrow would keep for reuse is worth the time to give back."""
_NOTICES_A_TOPIC = 5
_NOT_TABLES = (
    (rb"%PDF-", "a PDF document"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|BM....\x00{4}", "a picture"),
    (rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd", "a compressed archive"),
    (rb"SQLite format 3", "a database"),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|svg|table)", "a web page or XML"),
    (rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"]*"\s*:', "JSON"),
    (rb"\{\\rtf", "a word-processor document"),
    (rb"version https://git-lfs", "a Git LFS pointer to a file that was not downloaded"),
    (rb"(?!\xff\xfe|\xfe\xff)(?:[^\x01-\x08\x0e-\x19]*+[\x01-\x08\x0e-\x19]){20}", "a binary file"),
)


@dataclass(frozen=True)
class Format:
    """A kind of file that holds a table."""

    read: Callable[[Source], RawTable]
    suffixes: tuple[str, ...]
    """For listing a folder. A file is read by its content, whatever its name."""
    matches: Callable[[bytes], bool] | None = None
    """Recognises the content. Text has no such test: it is whatever no other format matches."""


FORMATS = {
    "text": Format(read_delimited, (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".test")),
    "workbook": Format(read_workbook, (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), is_workbook),
    "parquet": Format(read_parquet, (".parquet",), is_parquet),
}
"""Every format that is read, by its name in `Reading.format`."""


@dataclass(frozen=True, eq=False)
class NewRows:
    """A file read by the schema of an earlier one."""

    X: Floats
    """Shape (rows, schema columns), column-major, in engine values."""
    text: pd.DataFrame
    """Every column of the file as it was written, in the file's order."""
    table: Table
    """The schema's columns, typed."""
    notices: tuple[Notice, ...] = ()
    stored: Callable[[], Mapping[str, Sequence[StoredCell]]] = dict
    """Fetches the columns of `text` whose cells have types of their own in the file."""


def read_table(data: bytes, name: str, settings: Settings = DEFAULTS) -> Table:
    """Read a file, whatever its format, as its owner means it."""
    raw = _read_raw(data, name, settings, as_written=_needs_text(settings))
    return replace(_infer_columns(raw, name, settings), source=(data, settings))


def table_from_frame(frame: pd.DataFrame, name: str, settings: Settings = DEFAULTS) -> Table:
    """A table from data in memory. Text columns are read as a file's would be."""
    return _infer_columns(read_frame(frame, name), name, settings)


def read_by_schema(
    data: bytes, name: str, columns: tuple[Column, ...], settings: Settings = DEFAULTS
) -> NewRows:
    """Read new rows as the columns of an earlier file, which they may hold in any order."""
    # A row of empty cells is a row too: without it, answers would not line up with the file.
    settings = replace(settings, keep_lines=with_lines(settings.keep_lines, BLANK))
    raw = _read_raw(data, name, settings, [c.name for c in columns], as_written=True)
    text = {
        key: pd.Series(as_text(cells), dtype="str")
        for key, cells in zip(raw.names, raw.cells, strict=True)
    }
    table = _match_columns(raw, name, columns, settings)
    stored = _stored_cells(data, name, raw)
    return NewRows(table.matrix(columns), pd.DataFrame(text), table, table.notices, stored)


def _stored_cells(
    data: bytes, name: str, raw: RawTable
) -> Callable[[], dict[str, list[StoredCell]]]:
    """A workbook's cells, or another file's dates. They are fetched only if they are wanted."""
    names, reading, lines = raw.names, raw.reading, raw.lines
    if reading.format == "workbook":
        return lambda: dict(zip(names, stored_columns(data, name, reading, lines), strict=True))
    dates = {
        key: cells
        for key, cells in zip(names, raw.cells, strict=True)
        if pa.types.is_timestamp(cells.type) and not cells.type.tz
    }
    return lambda: {
        key: [(cell, None) for cell in cells.to_pandas()] for key, cells in dates.items()
    }


def read_again(table: Table, columns: Sequence[Column]) -> Table:
    """A table that was read on its own, read instead as the columns of another."""
    if table.source is None:
        return _match_columns(read_frame(table.frame, table.name), table.name, columns, DEFAULTS)
    data, settings = table.source
    raw = _read_raw(data, table.name, settings, [c.name for c in columns], as_written=True)
    return _match_columns(raw, table.name, columns, settings)


def format_of(data: bytes) -> str:
    """The file's key in `FORMATS`."""
    return next((key for key, f in FORMATS.items() if f.matches and f.matches(data)), "text")


def _needs_text(settings: Settings) -> bool:
    return settings.decimal == "comma" or any(kind != "number" for _, kind in settings.kinds)


def _read_raw(
    data: bytes, name: str, settings: Settings, known: Collection[str] = (), *, as_written: bool
) -> RawTable:
    check_size(name, len(data))
    format = format_of(data)
    if format == "text" and not settings.encoding:
        _check_is_text(data, name)
    return FORMATS[format].read(Source(data, name, settings, known, as_written))


def _check_is_text(data: bytes, name: str) -> None:
    for signature, what in _NOT_TABLES:
        if re.match(signature, data[:1000], re.DOTALL):
            raise ExplorerError(
                f"{name} is {what}, not a table. Choose a CSV, TSV, Excel or Parquet file."
            )


def _infer_columns(raw: RawTable, name: str, settings: Settings) -> Table:
    """Give each column the kind that the user chose, or that its cells suggest."""
    orders = {find_name(name, key, raw.names): order for key, order in settings.orders}
    kinds = {find_name(name, key, raw.names): kind for key, kind in settings.kinds}
    waiting = dict(zip(raw.names, raw.cells, strict=True))
    for key, cells in waiting.items():
        if key not in orders and pa.types.is_dictionary(cells.type) and cells.type.ordered:
            levels = cells.unify_dictionaries().chunk(0).dictionary.to_pylist()
            orders[key] = tuple(map(level_name, levels))
    long = raw.rows > _THREADED_ROWS
    raw.cells.clear()  # So that each column's memory is freed once it is read.

    def read(key: str) -> Draft:
        kind = kinds.get(key, "category" if key in orders else None)
        found = draft(key, waiting.pop(key), kind, settings.percent)
        if long and raw.rows * len(raw.names) > _BULKY_CELLS:
            pa.default_memory_pool().release_unused()
        return found

    with ThreadPoolExecutor(min(4, pa.cpu_count())) as threads:
        drafts = list(threads.map(read, raw.names) if long else map(read, raw.names))
    _finish(drafts, raw, settings)
    for found in drafts:
        key = found.column.name
        if key in orders and found.column.kind == "category":
            found.column, found.values = in_order(found.column, found.values, orders[key])
        elif key not in kinds:
            convert_numeric_dates(found)
    return _table(drafts, raw, name)


def _match_columns(
    raw: RawTable, name: str, columns: Sequence[Column], settings: Settings
) -> Table:
    """Read the columns named in an earlier file's schema as that file's were read."""
    cells = dict(zip(raw.names, raw.cells, strict=True))
    keys = match_names([column.name for column in columns], cells)
    if absent := [column.name for column, key in zip(columns, keys, strict=True) if key is None]:
        raise ExplorerError(
            f"{name} lacks {counted(len(absent), 'column')} that the tree needs: "
            f"{listed(absent, 20)}. It has {listed(raw.names, 20)}."
        )
    drafts = [
        draft_by_schema(c, cells[key or ""], settings.percent)
        for c, key in zip(columns, keys, strict=True)
    ]
    _finish(drafts, raw, settings)
    return _table(drafts, raw, name)


def _finish(drafts: list[Draft], raw: RawTable, settings: Settings) -> None:
    """Settle the doubtful numbers and dates of each column by what the others show."""
    marks = {d.numbers.mark for d in drafts if d.numbers} - {""}
    orders = {d.dates.order for d in drafts if d.dates} - {""}
    mark = raw.decimal or (marks.pop() if len(marks) == 1 else "")
    continental = raw.reading.separator == ";" or mark == "comma"
    decimal = LocaleHints(settings.decimal or "", mark, "comma" if continental else "point")
    date_order = LocaleHints(
        settings.date_order or "",
        orders.pop() if len(orders) == 1 else "",
        "day-first" if continental else "month-first",
    )
    for found in drafts:
        found.finish(decimal, date_order, raw.reading.format, raw.lines)


def _table(drafts: list[Draft], raw: RawTable, name: str) -> Table:
    """Assemble the table, merging the notices that many columns have in common."""
    notices, topics = list(raw.notices), Counter[str]()
    overflow = []
    for found in drafts:
        for notice in found.notices:
            topics[notice.topic] += 1
            if topics[notice.topic] <= _NOTICES_A_TOPIC:
                notices.append(notice)
            else:
                overflow.append((found.column.name, notice))
    for topic in dict.fromkeys(notice.topic for _, notice in overflow):
        rest = [(key, notice) for key, notice in overflow if notice.topic == topic]
        first = rest[0][1]
        others = f" Likewise {listed([key for key, _ in rest[1:]])}." if rest[1:] else ""
        notices.append(
            replace(first, text=first.text + others, columns=tuple(key for key, _ in rest))
        )
    frame = pd.DataFrame(
        {d.column.name: d.values for d in drafts}, index=pd.RangeIndex(raw.rows), copy=False
    )
    return Table(
        name, frame, tuple(d.column for d in drafts), tuple(notices), raw.reading, lines=raw.lines
    )
