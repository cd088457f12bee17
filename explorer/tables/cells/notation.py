"""Records how a file wrote each column, so that exported code can read the same file.

The reader weighs a whole column, while an export sees one cell. Each recipe here is therefore
tried on the file's own cells, and kept only where it gives what the reader gave.
"""

import re

import numpy as np
import pyarrow.compute as pc

from explorer.arrays import Bools, Floats
from explorer.clock import in_minutes
from explorer.columns import SECONDS_A_DAY
from explorer.currencies import is_currency
from explorer.schema import Column, Counts, Writing
from explorer.tables.cells.date_layouts import infer_layouts
from explorer.tables.cells.dates import SPREADSHEET_EPOCH
from explorer.tables.cells.distinct import NO_VALUE, DistinctCells, as_floats, matching
from explorer.tables.cells.numbers import shorthand_exponents
from explorer.tables.cells.zones import with_offsets

MAX_ODD_CELLS = 200
"""Distinct cells of a number or date that no recipe covers. An export refuses any beyond these."""
DECIMAL_COMMA = ((",", "."),)
COUNTS: dict[Counts, tuple[float, int]] = {
    "spreadsheet days": (SECONDS_A_DAY, -SPREADSHEET_EPOCH * SECONDS_A_DAY),
    "unix seconds": (1, 0),
    "unix milliseconds": (0.001, 0),
}
"""Dates written as numbers: the seconds in one step, and the moment of 0."""

_PLAIN = r"^[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$"
_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?$"
_ZONE = r":\d\d(\.\d+)?(?i: ?[ap]m)? ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)$"
_MINUTES = r"^-?\d+:\d\d(:\d\d)?(\.\d+)?$"
_HOURS = r"(?i)^(\d+ days?,? |-)?\d+:\d\d(:\d\d(\.\d+)?)?$|^\d+:\d\d(:\d\d)? ?[ap]m$"
"""The times that the SQL works out for itself."""
_SIGNS = {"(": "-", "−": "-", "–": "-"}


def of_levels(levels: tuple[str, ...], cells: DistinctCells, codes: list[int]) -> Writing:
    """The writing of a category. `codes` has the level of each distinct cell, or -1."""
    meanings = (levels[code] if code >= 0 else None for code in codes)
    pairs = zip(cells.written.to_pylist(), meanings, strict=True)
    return Writing(tuple((text, level) for text, level in pairs if text != (level or "")))


def of_values(column: Column, cells: DistinctCells, values: np.ndarray) -> Writing:
    """The writing of text whose distinct cells were read as the numbers or dates in `values`."""
    if column.clock:
        return _of_clock(column, cells, values)
    if column.kind == "number":
        return _of_numbers(column, cells, values)
    return _of_dates(column, cells, values)


def of_typed(column: Column, values: np.ndarray, format: str) -> Writing:
    """The writing of cells that were numbers or dates already, and so have no text."""
    if column.kind == "date":
        return Writing(zoned=column.has_time and format == "parquet")
    if column.clock:
        return Writing()
    odd: list[tuple[str, str | None]] = []
    if not np.isfinite(values).all():
        if np.isnan(values).any():
            odd += [
                (mark, None) for mark in (sorted(NO_VALUE) if format == "text" else ["", "NaN"])
            ]
        odd += [(end, end) for end in ("inf", "-inf") if float(end) in values]
    return Writing(tuple(odd), DECIMAL_COMMA if column.decimal == "comma" else ())


def are_sheet_fractions(values: Floats, format: str) -> bool:
    """Whether numbers with no sign may be percents all the same: a workbook stores 25% as 0.25."""
    if format != "workbook":
        return False
    sizes = np.abs(values[np.isfinite(values)])
    return bool((sizes <= 1).all() and (sizes % 1).any())


def of_counted_dates(numbers: Floats, moments: np.ndarray, before: Writing) -> Writing:
    """The writing of numbers, such as 20240131 or a spreadsheet's 45322, read as dates."""
    row = int((~np.isnat(moments)).argmax())
    seconds = moments[row].astype("datetime64[us]").astype(np.int64) / 1e6
    for name, (step, start) in COUNTS.items():
        if abs(numbers[row] * step + start - seconds) <= 0.5:
            return Writing(before.cells, before.replacements, counts=name)
    layout = "YYYY" if numbers[row] < 10_000 else "YYYYMMDD"
    return Writing(before.cells, layouts=(layout, f"{layout}.0"))


def _of_numbers(column: Column, cells: DistinctCells, values: Floats) -> Writing:
    known = np.isfinite(values)
    formatted = known & ~matching(cells.distinct, _PLAIN)
    comma = column.decimal == "comma"
    shapes = pc.replace_substring_regex(cells.distinct.filter(formatted), "[0-9]+", "0").unique()
    pieces = {
        piece
        for shape in shapes.to_pylist()
        for piece in re.findall(r"[^\W\d]+\.(?!0)|[^-+0.,() −–]+|[,() −–]", shape)
        if piece.lower() != "e"
    }
    percent = "e-2" if column.percent == "fraction" else ""
    meanings = _SIGNS | {"%": percent, "％": percent, ",": "." if comma else ""}
    exponents = shorthand_exponents(shapes.to_pylist(), column.unit)
    meanings |= exponents
    pieces = {_without_shorthand(piece, exponents) for piece in pieces} | set(exponents)
    ordered = sorted(pieces | {","} if comma else pieces, key=lambda piece: (-len(piece), piece))
    replacements = [(piece, meanings.get(piece, "")) for piece in ordered[:20]]
    if comma and matching(cells.distinct.filter(known), r"[0-9]\.[0-9]{3}([^0-9]|$)").any():
        replacements.insert(replacements.index((",", ".")), (".", ""))

    right = known
    if replacements or formatted.any():
        text = cells.distinct
        for old, new in replacements:
            text = pc.replace_substring(text, old, new)
        plain = pc.if_else(pc.match_substring_regex(text, _PLAIN), text, None)
        right = np.isclose(as_floats(plain), values, rtol=1e-15, atol=0) & known
        if comma and (".", "") not in replacements:
            right &= ~matching(cells.distinct, r"\.")
    odd = ~right
    # Databases load 062 as text. With one odd cell, the SQL converts the whole column.
    odd[np.flatnonzero(matching(cells.distinct, "^0[0-9]"))[:1]] = True
    return Writing(_odd_numbers(cells, values, odd), tuple(replacements))


def _without_shorthand(piece: str, exponents: dict[str, str]) -> str:
    """The currency of a piece such as "M€"."""
    starts = [short for short in exponents if is_currency(piece.removeprefix(short))]
    return piece if is_currency(piece) or not starts else piece.removeprefix(starts[0])


def _of_clock(column: Column, cells: DistinctCells, seconds: Floats) -> Writing:
    usual = matching(cells.distinct, _MINUTES if in_minutes(column.clock) else _HOURS)
    if in_minutes(column.clock):
        usual &= ~matching(cells.distinct, r"^\d\d:\d\d:00$")
    return Writing(_odd_numbers(cells, seconds, ~usual | np.isnan(seconds)))


def _odd_numbers(
    cells: DistinctCells, values: Floats, chosen: Bools
) -> tuple[tuple[str, str | None], ...]:
    odd = _commonest(cells, chosen)
    meant = (None if np.isnan(value) else repr(value) for value in values[odd].tolist())
    return tuple(zip(cells.written.filter(odd).to_pylist(), meant, strict=True))


def _of_dates(column: Column, cells: DistinctCells, moments: np.ndarray) -> Writing:
    odd = _commonest(cells, np.isnat(moments))
    blanks = tuple((text, None) for text in cells.written.filter(odd).to_pylist())
    local = ~np.isnat(moments) & ~matching(cells.distinct, _ISO)
    texts, moments = cells.distinct.filter(local), moments[local]
    if not len(texts):
        return Writing(blanks)
    if matching(texts, _PLAIN).all() and not matching(texts, r"^\d\d?\.\d{4}$").all():
        return of_counted_dates(as_floats(texts), moments, Writing(blanks))
    texts, zones = with_offsets(texts)
    zoned = bool(matching(texts, _ZONE).any())
    layouts = infer_layouts(texts, moments, column.date_order)
    return Writing(blanks, layouts=layouts, zoned=zoned, zones=zones)


def _commonest(cells: DistinctCells, chosen: Bools) -> Bools:
    """The commonest of the chosen cells."""
    places = np.flatnonzero(chosen)
    if len(places) <= MAX_ODD_CELLS:
        return chosen
    kept = np.zeros_like(chosen)
    kept[places[np.argsort(-cells.counts[places], kind="stable")[:MAX_ODD_CELLS]]] = True
    return kept
