"""Deciding each column's kind, and reading its cells as that kind."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer.arrays import Bools
from explorer.schema import Column, ExplorerError, Kind, Percent
from explorer.tables.cells import categories, clocks, codes, notation
from explorer.tables.cells.dates import Dates, dates_from_numbers, is_date_or_period, read_dates
from explorer.tables.cells.distinct import (
    SHARED_TEXT,
    DistinctCells,
    as_floats,
    as_seconds,
    matching,
    plain_floats,
)
from explorer.tables.cells.draft import Draft
from explorer.tables.cells.numbers import Numbers, are_shorthand, is_number, read_numbers
from explorer.tables.cells.periods import may_be_days
from explorer.text import quoted

_DATE_NAME = re.compile(
    r"(?i:(?<![a-z])(date|datum|fecha|dob)(?![a-z])|^(day|when|born|\w+ed[ _](at|on|up))$)"
    r"|[a-z]Date\b"
)
_SAMPLED_ROWS = 5_000


def draft(
    name: str, cells: pa.ChunkedArray, kind: Kind | None = None, percent: Percent = "fraction"
) -> Draft:
    """Read a column as `kind`, or as the kind that its cells suggest."""
    if typed := _from_typed(Column(name, kind or "number"), cells, guess=kind is None):
        return typed
    if kind is None and _plainly_text(cells):
        return Draft(Column(name, "text"), categories.read_text(cells))
    distinct = DistinctCells.of(cells)
    if kind in ("number", "date"):
        timed = kind == "number" and _often_passes(clocks.is_clock, distinct)
        column = Column(name, kind, clock=clocks.clock_of(name, distinct) if timed else "")
        column = replace(
            column, shorthand=kind == "number" and are_shorthand(distinct, certain=True)
        )
        return replace(_as_values(column, distinct, percent), chosen=True)
    declared = pa.types.is_dictionary(cells.type) and cells.type != SHARED_TEXT
    if kind is None and not (declared and len(distinct.distinct) <= categories.MAX_LEVELS):
        return _infer_kind(name, distinct, percent)
    return _as_category_or_text(name, distinct, kind or "category")


def draft_by_schema(
    column: Column, cells: pa.ChunkedArray, percent: Percent = "fraction", decimal: str = ""
) -> Draft:
    """Read a column as an earlier file's column was read. `decimal` is the user's choice."""
    if column.kind in ("number", "date"):
        percent = "points" if column.percent == "points" else percent
        result = _from_typed(column, cells, guess=False)
        if not result and decimal != "comma":
            result = _from_plain_decimals(column, cells)
        result = result or _as_values(column, DistinctCells.of(cells), percent)
        result.earlier, result.percent = column, percent
        return result
    if column.kind == "text" and not column.levels:
        return Draft(column, categories.read_text(cells))
    values, notices = categories.match_categories(column, DistinctCells.of(cells))
    return Draft(column, values, notices=notices)


def convert_numeric_dates(found: Draft) -> None:
    """Turn the numbers of a column called "date" into dates, if that is what they look like."""
    if found.column.kind == "number" and _DATE_NAME.search(found.column.name):
        seconds = dates_from_numbers(found.values, certain=False)
        if seconds is not None:
            row = int(np.isfinite(seconds).argmax())
            number = found.values[row]
            numbers, before = found.values, found.column.writing
            found.make_dates(seconds)
            found.record(notation.of_counted_dates(numbers, found.values, before))
            day = pd.Timestamp(found.values[row]).date()
            found.notify(f"is read as dates: {number:.10g} is {day}.", "kind", warning=False)


def _from_typed(column: Column, cells: pa.ChunkedArray, guess: bool) -> Draft | None:
    result = Draft(column)
    if pa.types.is_floating(cells.type) and column.kind == "number":
        result.values = as_floats(cells)
    elif pa.types.is_duration(cells.type) and column.kind == "number":
        result.column = replace(column, clock=column.clock or "h:mm:ss")
        result.values = as_seconds(cells)
    elif pa.types.is_timestamp(cells.type) and (guess or column.kind == "date"):
        result.make_dates(as_floats(cells.cast(pa.int64())) / 1e6)
    else:
        return None
    return result


def _from_plain_decimals(column: Column, cells: pa.ChunkedArray) -> Draft | None:
    """A long column of numbers such as 12.5, which spares finding the distinct cells."""
    is_plain = column.kind == "number" and not (column.unit or column.clock)
    if not (is_plain and _is_long_text(cells)):
        return None
    sample = read_numbers(_sample(cells))
    if sample.mark != "point" or (floats := plain_floats(cells)) is None:
        return None
    if pc.any(pc.is_nan(floats)).as_py():  # Such as "-nan", which is reported as a stray.
        return None
    return Draft(replace(column, decimal="point"), as_floats(floats), numbers=sample)


def _of_numbers(column: Column, cells: DistinctCells, numbers: Numbers, percent: Percent) -> Draft:
    if numbers.unit == "%":
        column = replace(column, percent=percent)
    return Draft(column, cells=cells, numbers=numbers)


def _as_values(column: Column, cells: DistinctCells, percent: Percent) -> Draft:
    if column.clock:
        return Draft(column, cells=cells, numbers=clocks.read_clock(cells, column.clock))
    if column.kind == "number":
        numbers = read_numbers(cells, column.unit, percent, column.shorthand)
        return _of_numbers(column, cells, numbers, percent)
    dates = read_dates(cells)
    if not dates.readable.any():
        seconds = dates_from_numbers(read_numbers(cells).values("point"), certain=True)
        if seconds is not None:
            dates = Dates(seconds, seconds)
    return Draft(column, cells=cells, dates=dates)


def _as_category_or_text(name: str, cells: DistinctCells, kind: Kind) -> Draft:
    if kind == "text":
        markers = categories.missing_markers(name, cells)
        return Draft(Column(name, "text"), categories.read_text(cells.whole, markers))
    if len(cells.distinct) > categories.MAX_LEVELS + len(cells.filled) - cells.filled.sum():
        raise ExplorerError(
            f"Column {quoted(name)} has {cells.filled.sum():,} different values, and a category "
            f"can have at most {categories.MAX_LEVELS:,}. Choose another kind for it."
        )
    column, values, notices = categories.read_categories(name, cells)
    return Draft(column, values, notices=notices)


def _often_passes(test: Callable[[str], bool], cells: DistinctCells) -> bool:
    """Whether it is worth trying to read the whole column as what `test` looks for."""
    tried = cells.sample[:: len(cells.sample) // 40 + 1]
    return 3 * sum(map(test, tried)) >= len(tried) > 0


def _is_long_text(cells: pa.ChunkedArray) -> bool:
    return len(cells) >= 20 * _SAMPLED_ROWS and pa.types.is_string(cells.type)


def _sample(cells: pa.ChunkedArray) -> DistinctCells:
    """Runs of cells from all over a long column."""
    runs = [
        cells.slice(start, _SAMPLED_ROWS // 10) for start in range(0, len(cells), len(cells) // 10)
    ]
    return DistinctCells.of(pa.chunked_array([chunk for run in runs for chunk in run.chunks]))


def _plainly_text(cells: pa.ChunkedArray) -> bool:
    """Whether a sample shows IDs or sentences, which spares finding the distinct cells."""
    if not _is_long_text(cells):
        return False
    sample = _sample(cells)
    unique = len(sample.distinct) > 0.99 * len(sample.positions)
    tests = is_date_or_period, is_number, clocks.is_clock
    return unique and not any(_often_passes(test, sample) for test in tests)


def _infer_kind(name: str, cells: DistinctCells, percent: Percent) -> Draft:
    if _often_passes(is_date_or_period, cells) and not may_be_days(cells):
        dates = read_dates(cells)
        if _mostly_readable(dates.readable, cells):
            return Draft(Column(name, "date"), cells=cells, dates=dates)
    if _often_passes(clocks.is_clock, cells) and not clocks.names_a_ratio(name):
        timed = _as_values(Column(name, clock=clocks.clock_of(name, cells)), cells, percent)
        if timed.numbers and _mostly_readable(timed.numbers.readable, cells):
            return timed
    if len(cells.distinct) <= categories.MAX_LEVELS and codes.are_multi_select(cells):
        result = _as_category_or_text(name, cells, "category")
        example = quoted(next(text for text in cells.sample if "," in text))
        result.notify(
            f"has cells such as {example}, which are read as lists of answers, each a category. "
            "If the comma is a decimal mark, change its kind to number.",
            "kind",
            warning=False,
        )
        return result
    mixed = None
    shorthand = are_shorthand(cells)
    if shorthand or _often_passes(is_number, cells):
        if band := codes.open_band(cells):
            result = _as_category_or_text(name, cells, "category")
            result.notify(
                f"has cells such as {quoted(band)}, which are read as bands, each a category. "
                "If the dash is a minus sign, change its kind to number.",
                "kind",
                warning=False,
            )
            return result
        padded = codes.look_like_codes(cells)
        if padded and not codes.are_padded_measurements(name, cells):
            few = cells.filled.sum() <= categories.MAX_LEVELS
            return _as_category_or_text(name, cells, "category" if few else "text")
        numbers = read_numbers(cells, percent=percent, shorthand=shorthand)
        if _mostly_readable(numbers.readable, cells):
            result = _of_numbers(Column(name, shorthand=shorthand), cells, numbers, percent)
            if padded:
                example = quoted(cells.example(matching(cells.distinct, "^0[0-9]"))[0])
                result.notify(
                    f"has leading zeros, as in {example}, and is read as numbers. If they are "
                    "codes, change its kind to category.",
                    "kind",
                    warning=False,
                )
            return result
        if numbers.readable.sum() > 10 or numbers.unit:
            mixed, _ = cells.example(cells.filled & ~numbers.readable)
    result = _as_category_or_text(
        name, cells, "text" if categories.is_free_text(cells) else "category"
    )
    if mixed is not None:
        result.notify(
            f"mixes numbers with many other values, such as {quoted(mixed)}, so it is not read as "
            "numbers. To treat those values as missing, change its kind to number.",
            "kind",
            warning=False,
        )
    return result


def _mostly_readable(readable: Bools, cells: DistinctCells) -> bool:
    """Whether the unreadable cells are strays among values, rather than levels of a category."""
    strays = cells.filled & ~readable
    if not strays.any():
        return True
    count, rows = cells.counts[strays].sum(), cells.counts[cells.filled].sum()
    if readable.sum() > 10:
        return bool(count <= max(2, 0.1 * rows) or (strays.sum() <= 5 and count <= rows / 2))
    # In 0, 1, 2, 3+ the last is a level like the others.
    if (strays & (cells.counts > 1) & matching(cells.distinct, "[0-9]")).any():
        return False
    return bool(readable.sum() >= 2 and count <= max(rows >= 4, 2 * (rows >= 10), 0.05 * rows))
