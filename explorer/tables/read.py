"""Reads a file of any format as a `Table`, by its own cells or by an earlier file's schema."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from explorer.arrays import Bools, Floats
from explorer.columns import level_name
from explorer.schema import Column, ExplorerError, Notice
from explorer.settings import Settings
from explorer.tables.cells.categories import in_order
from explorer.tables.cells.distinct import as_text
from explorer.tables.cells.draft import Draft, LocaleHints
from explorer.tables.cells.kinds import convert_numeric_dates, draft, draft_by_schema
from explorer.tables.formats.frames import read_frame
from explorer.tables.formats.registry import opened, read_raw
from explorer.tables.formats.workbook import stored_columns
from explorer.tables.formulas.compiling import raw_columns
from explorer.tables.formulas.evaluating import evaluate
from explorer.tables.formulas.steps import conditions, passing
from explorer.tables.layout.skipping import BLANK, with_lines
from explorer.tables.raw import RawTable, Source, StoredCell
from explorer.tables.table import Table, find_name, match_names
from explorer.text import counted, listed

DEFAULTS = Settings()
Item = TypeVar("Item")
Done = TypeVar("Done")

_THREADED_ROWS = 50_000
_BULKY_CELLS = 20_000_000
"""Past this, memory that Arrow would keep for reuse is worth the time to give back."""
_NOTICES_A_TOPIC = 5


@dataclass(frozen=True, eq=False)
class NewRows:
    """A file read by the schema of an earlier one."""

    columns: tuple[Column, ...]
    """The schema."""
    text: pd.DataFrame
    """Every column of the file as it was written, in the file's order."""
    table: Table
    """The schema's columns, typed."""
    notices: tuple[Notice, ...] = ()
    stored: Callable[[], Mapping[str, Sequence[StoredCell]]] = dict
    """Fetches the columns of `text` whose cells have types of their own in the file."""
    kept: Bools | None = None
    """Which rows pass the training rows' filters, if there are any and the file can tell."""

    @property
    def X(self) -> Floats:
        """Shape (rows, schema columns), column-major, in engine values. Each use makes a copy."""
        return self.table.matrix(self.columns)

    def part(self, start: int, stop: int) -> "NewRows":
        """A run of the rows, with no copy. `notices` and `stored` remain those of the whole."""
        rows, table = slice(start, stop), self.table
        table = replace(table, frame=table.frame.iloc[rows], lines=table.lines[rows])
        kept = None if self.kept is None else self.kept[rows]
        return replace(self, text=self.text.iloc[rows], table=table, kept=kept)


def read_table(data: bytes, name: str, settings: Settings = DEFAULTS) -> Table:
    """Read a file, whatever its format, as its owner means it."""
    raw = read_raw(Source(data, name, len(data), settings, as_written=_needs_text(settings)))
    return replace(_infer_columns(raw, name, settings), source=(data, settings))


def table_from_frame(frame: pd.DataFrame, name: str, settings: Settings = DEFAULTS) -> Table:
    """A table from data in memory. Text columns are read as a file's would be."""
    return _infer_columns(read_frame(frame, name), name, settings)


def read_by_schema(
    data: bytes,
    name: str,
    columns: tuple[Column, ...],
    settings: Settings = DEFAULTS,
    filters: tuple[Column, ...] = (),
) -> NewRows:
    """Read new rows as the columns of an earlier file, which they may hold in any order.

    A column with a formula is worked out. `filters` drop no row: a notice counts those outside.
    """
    # A row of empty cells is a row too: without it, answers would not line up with the file.
    settings = replace(settings, keep_lines=with_lines(settings.keep_lines, BLANK))
    source = Source(data, name, len(data), settings, raw_columns(columns), as_written=True)
    raw = read_raw(source)
    stored = _stored_cells(source, raw)
    del data, source  # Frees the file, unless the caller keeps it.
    text = {
        key: pd.arrays.ArrowExtensionArray(as_text(cells))
        for key, cells in zip(raw.names, raw.cells, strict=True)
    }
    table = _match_columns(raw, name, columns, settings)
    kept, outside = _filtered(raw, name, filters, settings)
    notices = (*table.notices, *outside)
    return NewRows(columns, pd.DataFrame(text, copy=False), table, notices, stored, kept)


def _filtered(
    raw: RawTable, name: str, filters: tuple[Column, ...], settings: Settings
) -> tuple[Bools | None, list[Notice]]:
    """Which new rows pass the filters, and a notice unless all do."""
    if not filters:
        return None, []
    kept, learnt = None, f"The tree learnt only from rows with {conditions(filters)}."
    with suppress(ExplorerError):  # A filter may ask about what new rows lack, such as the target.
        answers = _match_columns(raw, name, filters, settings).frame
        kept, _ = passing(filters, [answers[column.name].array for column in filters])
    if kept is None:
        return None, [Notice(f"{learnt} Every row of {name} is scored.", topic="filter")]
    outside = f"{counted(int((~kept).sum()), 'row')} of {name} that would not pass"
    notice = Notice(f"{learnt} It also scores {outside}.", warning=True, topic="filter")
    return kept, [] if kept.all() else [notice]


def _stored_cells(source: Source, raw: RawTable) -> Callable[[], dict[str, list[StoredCell]]]:
    """A workbook's cells, or another file's dates. They are fetched only if they are wanted."""
    names, reading, lines = raw.names, raw.reading, raw.lines
    if reading.format == "workbook":
        return lambda: dict(
            zip(names, stored_columns(opened(source)[1], reading, lines), strict=True)
        )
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
    needed = raw_columns(columns)
    raw = read_raw(Source(data, table.name, len(data), settings, needed, as_written=True))
    return _match_columns(raw, table.name, columns, settings)


def _needs_text(settings: Settings) -> bool:
    return settings.decimal == "comma" or any(kind != "number" for _, kind in settings.kinds)


def _infer_columns(raw: RawTable, name: str, settings: Settings) -> Table:
    """Give each column the kind that the user chose, or that its cells suggest."""
    orders = {find_name(name, key, raw.names): order for key, order in settings.orders}
    kinds = {find_name(name, key, raw.names): kind for key, kind in settings.kinds}
    waiting = dict(zip(raw.names, raw.cells, strict=True))
    for key, cells in waiting.items():
        if key not in orders and pa.types.is_dictionary(cells.type) and cells.type.ordered:
            levels = cells.unify_dictionaries().chunk(0).dictionary.to_pylist()
            orders[key] = tuple(map(level_name, levels))
    raw.cells.clear()  # So that each column's memory is freed once it is read.

    def read(key: str) -> Draft:
        kind = kinds.get(key, "category" if key in orders else None)
        found = draft(key, waiting.pop(key), kind, settings.percent)
        found.take_unit(raw.units.get(key, ""), settings.percent)
        return found

    drafts = _each(read, raw.names, raw)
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
    wanted, columns = columns, raw_columns(columns)
    cells = dict(zip(raw.names, raw.cells, strict=True))
    keys = match_names([column.name for column in columns], cells)
    if absent := [column.name for column, key in zip(columns, keys, strict=True) if key is None]:
        raise ExplorerError(
            f"{name} lacks {counted(len(absent), 'column')} that the tree needs: "
            f"{listed(absent, 20)}. It has {listed(raw.names, 20)}."
        )
    key_of = dict(zip((column.name for column in columns), keys, strict=True))

    def as_earlier(column: Column) -> Draft:
        found = cells[key_of[column.name] or ""]
        return draft_by_schema(column, found, settings.percent, settings.decimal or "")

    drafts = _each(as_earlier, columns, raw)
    _finish(drafts, raw, settings)
    table = _table(drafts, raw, name)
    if not (computed := [column for column in wanted if column.formula]):
        return table
    of = dict(zip(columns, drafts, strict=True))
    made = iter(evaluate(computed, lambda column: pd.Series(of[column].values, copy=False)))
    values = {c.name: next(made) if c.formula else of[c].values for c in wanted}
    described = tuple(c if c.formula else of[c].column for c in wanted)
    return replace(table, frame=pd.DataFrame(values, copy=False), columns=described)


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
    _each(
        lambda found: found.finish(decimal, date_order, raw.reading.format, raw.lines), drafts, raw
    )


def _each(work: Callable[[Item], Done], items: Sequence[Item], raw: RawTable) -> list[Done]:
    """Do `work` for each column, on several threads if the table is long."""
    if raw.rows <= _THREADED_ROWS:
        return list(map(work, items))

    def thriftily(item: Item) -> Done:
        done = work(item)
        if raw.rows * len(raw.names) >= _BULKY_CELLS:
            pa.default_memory_pool().release_unused()
        return done

    with ThreadPoolExecutor(min(4, pa.cpu_count())) as threads:
        return list(threads.map(thriftily, items))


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
