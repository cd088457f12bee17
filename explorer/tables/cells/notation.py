"""Records how a file wrote each column, so that exported code can read the same file.

The reader weighs a whole column, while an export sees one cell. Each recipe here is therefore
tried on the file's own cells, and kept only where it gives what the reader gave.
"""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer.arrays import Bools, Floats
from explorer.columns import SECONDS_A_DAY
from explorer.schema import Column, Counts, Writing
from explorer.tables.cells.date_layouts import is_layout, iso_text
from explorer.tables.cells.dates import MONTHS
from explorer.tables.cells.distinct import NO_VALUE, DistinctCells, as_floats, as_text, matching

MAX_ODD_CELLS = 200
"""DistinctCells of a number or date that no recipe covers. An export refuses any beyond these."""
MAX_LAYOUTS = 64
DECIMAL_COMMA = ((",", "."),)
COUNTS: dict[Counts, tuple[float, int]] = {
    "spreadsheet days": (SECONDS_A_DAY, -2_209_161_600),
    "unix seconds": (1, 0),
    "unix milliseconds": (0.001, 0),
}
"""Dates written as numbers: the seconds in one step, and the moment of 0."""

_PLAIN = r"^[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$"
_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?$"
_ZONE = r":\d\d(\.\d+)?(?i: ?[ap]m)? ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)$"
_CLOCK = re.compile(r"(9?9):99(:99)?( ?aa(?!a))?")
_SIGNS = {"(": "-", "−": "-", "–": "-"}
_EXAMPLES = 20


def of_levels(levels: tuple[str, ...], cells: DistinctCells, codes: list[int]) -> Writing:
    """`codes` has the level of each distinct spelling, or -1 where it is missing."""
    meanings = (levels[code] if code >= 0 else None for code in codes)
    pairs = zip(_as_written(cells, np.ones(len(codes), bool)), meanings, strict=True)
    return Writing(tuple((text, level) for text, level in pairs if text != (level or "")))


def of_values(column: Column, cells: DistinctCells, values: np.ndarray) -> Writing:
    """For text that was read as the numbers or dates in `values`, which has one a row."""
    found = values[_rows(cells)]
    if column.kind == "number":
        return _of_numbers(column, cells, found)
    return _of_dates(column, cells, found)


def of_typed(column: Column, values: np.ndarray, format: str) -> Writing:
    """For cells that reached the reader as numbers or dates already, so that their text is lost."""
    if column.kind == "date":
        return Writing(zoned=column.has_time and format == "parquet")
    odd: list[tuple[str, str | None]] = []
    if not np.isfinite(values).all():
        marks = sorted(NO_VALUE) if format == "text" else ["", "NaN"]
        odd += [(mark, None) for mark in marks if np.isnan(values).any()]
        odd += [(end, end) for end in ("inf", "-inf") if float(end) in values]
    return Writing(tuple(odd), DECIMAL_COMMA if column.decimal == "comma" else ())


def of_counted_dates(numbers: Floats, moments: np.ndarray, before: Writing) -> Writing:
    """For numbers, such as 20240131 or a spreadsheet's 45322, that were read as dates."""
    row = int((~np.isnat(moments)).argmax())
    seconds = moments[row].astype("datetime64[us]").astype(np.int64) / 1e6
    for name, (step, start) in COUNTS.items():
        if abs(numbers[row] * step + start - seconds) <= 0.5:
            return Writing(before.cells, before.replacements, counts=name)
    layout = "YYYY" if numbers[row] < 10_000 else "YYYYMMDD"
    return Writing(before.cells, layouts=(layout, f"{layout}.0"))


def _of_numbers(column: Column, cells: DistinctCells, values: Floats) -> Writing:
    known = np.isfinite(values)
    dressed = known & ~matching(cells.distinct, _PLAIN)
    comma = column.decimal == "comma"
    shapes = pc.replace_substring_regex(cells.distinct.filter(dressed), "[0-9]+", "0").unique()
    pieces = {
        piece
        for shape in shapes.to_pylist()
        for piece in re.findall(r"[^\W\d]+\.(?!0)|[^-+0.,() −–]+|[,() −–]", shape)
        if piece.lower() != "e"
    }
    percent = "e-2" if column.percent == "fraction" else ""
    meanings = _SIGNS | {"%": percent, "％": percent, ",": "." if comma else ""}
    ordered = sorted(pieces | {","} if comma else pieces, key=lambda piece: (-len(piece), piece))
    replacements = [(piece, meanings.get(piece, "")) for piece in ordered[:20]]
    if comma and matching(cells.distinct.filter(known), r"[0-9]\.[0-9]{3}([^0-9]|$)").any():
        replacements.insert(replacements.index((",", ".")), (".", ""))

    right = known
    if replacements or dressed.any():
        text = cells.distinct
        for old, new in replacements:
            text = pc.replace_substring(text, old, new)
        plain = pc.if_else(pc.match_substring_regex(text, _PLAIN), text, None)
        right = np.isclose(as_floats(plain), values, rtol=1e-15, atol=0) & known
        if comma and (".", "") not in replacements:
            right &= ~matching(cells.distinct, r"\.")
    odd = _odd(cells, ~right)
    meant = (None if np.isnan(value) else repr(value) for value in values[odd].tolist())
    return Writing(tuple(zip(_as_written(cells, odd), meant, strict=True)), tuple(replacements))


def _of_dates(column: Column, cells: DistinctCells, moments: np.ndarray) -> Writing:
    odd = _odd(cells, np.isnat(moments))
    blanks = tuple((text, None) for text in _as_written(cells, odd))
    local = ~np.isnat(moments) & ~matching(cells.distinct, _ISO)
    texts, moments = cells.distinct.filter(local), moments[local]
    if not len(texts):
        return Writing(blanks)
    if matching(texts, _PLAIN).all() and not matching(texts, r"^\d\d?\.\d{4}$").all():
        return of_counted_dates(as_floats(texts), moments, Writing(blanks))
    zoned = bool(matching(texts, _ZONE).any())
    shaped = pc.replace_substring_regex(texts, "[0-9]", "9")
    shapes = pc.replace_substring_regex(shaped, "[A-Za-zäéû]", "a").dictionary_encode()
    shape_of = shapes.indices.to_numpy()
    layouts: dict[str, None] = {}
    for code in np.argsort(-np.bincount(shape_of), kind="stable")[:MAX_LAYOUTS].tolist():
        places = np.flatnonzero(shape_of == code)
        places = places[:: len(places) // _EXAMPLES + 1]
        examples = list(zip(texts.take(places).to_pylist(), moments[places], strict=True))
        shape = shapes.dictionary[code].as_py()
        if re.match(r"9999-99-99[a ]99:99(?!.*9 ?aa$)", shape):
            continue  # ISO, with a zone.
        scores = {
            layout: sum(_reads_as(text, layout, moment) for text, moment in examples)
            for layout in _candidates(shape, column.date_order)
        }
        scores = {layout: score for layout, score in scores.items() if score and is_layout(layout)}
        if scores:
            layouts[max(scores, key=scores.__getitem__)] = None
    layouts |= dict.fromkeys(other for layout in layouts for other in _other_widths(layout))
    return Writing(blanks, layouts=tuple(layouts)[:MAX_LAYOUTS], zoned=zoned)


def _candidates(shape: str, order: str) -> Iterator[str]:
    """The layouts that a shape such as "99/9/9999 9:99 aa" may have."""
    time = ""
    if clock := _CLOCK.search(shape):
        hour, second, half = clock.groups("")
        time = "h" * len(hour) + ":mm" + second.replace("9", "s") + half.replace("a", "p")
        if clock.end() < len(shape):
            time += "%"
        shape = shape[: clock.start()]
    runs = list(re.finditer(r"9+|a{3,}", shape))[-3:]
    orders = {
        2: ("MY", "YM"),
        3: ("DMY", "YMD", "MDY") if order == "day-first" else ("MDY", "YMD", "DMY"),
    }
    for fields in orders.get(len(runs), ()):
        numeric = all(run[0][0] == "9" for run in runs)
        if numeric and order and {fields, order[0].upper()} in ({"MDY", "D"}, {"DMY", "M"}):
            continue  # A cell in the other order must not decide how doubtful ones are read.
        if any(run[0][0] == "a" and f != "M" for f, run in zip(fields, runs, strict=True)):
            continue
        layout = list(shape.replace("a", "_"))
        for field, run in zip(fields, runs, strict=True):
            letter = "N" if field == "M" and run[0][0] == "a" else field
            layout[run.start() : run.end()] = letter * len(run[0])
        yield "".join(layout) + time


def _other_widths(layout: str) -> Iterator[str]:
    """A file that writes 3/4/2024 will write 12/25/2024 too, and one with May will have June."""
    parts = re.split("(M+|D+|h+|N+)", layout)
    short = {"M", "D"} & set(parts)
    widths = {"h": ["h", "hh"]} | {p: [p[0], p[0] * 2] for p in ("M", "MM", "D", "DD") if short}
    widths |= {"N" * n: ["N" * width for width in range(3, 10)] for n in range(4, 11)}
    return map("".join, product(*(widths.get(part, [part]) for part in parts)))


def _reads_as(text: str, layout: str, moment: np.datetime64) -> bool:
    try:
        found = pd.Timestamp(iso_text(text, (layout,), MONTHS))
    except (ValueError, KeyError):
        return False
    return bool(abs(found.to_datetime64() - moment) <= np.timedelta64(1, "us"))


def _odd(cells: DistinctCells, chosen: Bools) -> Bools:
    """The commonest of the chosen spellings."""
    places = np.flatnonzero(chosen)
    kept = np.zeros_like(chosen)
    kept[places[np.argsort(-cells.counts[places], kind="stable")[:MAX_ODD_CELLS]]] = True
    return kept


def _rows(cells: DistinctCells) -> np.ndarray:
    """A row for each distinct spelling."""
    rows = np.zeros(len(cells.distinct), dtype=np.intp)
    rows[cells.positions] = np.arange(len(cells.positions))
    return rows


def _as_written(cells: DistinctCells, chosen: Bools) -> list[str]:
    if not chosen.any():
        return []
    return as_text(cells.written.take(pa.array(_rows(cells)[chosen]))).to_pylist()
