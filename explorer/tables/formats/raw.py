"""A table's cells under their names, before any column has a kind."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.arrays import Bools, Ints
from explorer.schema import ExplorerError, Notice
from explorer.tables.cells.distinct import PADDING, as_text, tidy
from explorer.tables.formats.header import TAIL_ROWS, Layout, Row, count_footer, filled, stripped
from explorer.tables.formats.skipping import Keep, Skip, fitted
from explorer.tables.formats.subtotals import count_sum_rows, subtotal_rows
from explorer.tables.limits import check_shape
from explorer.tables.table import Reading, no_lines
from explorer.text import listed

_ENDS = slice(TAIL_ROWS), slice(-TAIL_ROWS, None)


@dataclass(eq=False)
class Grid:
    names: list[str]
    cells: list[pa.ChunkedArray]
    """Text as written, or float64, timestamps and dictionaries where the type is beyond doubt."""
    rows: int
    reading: Reading
    notices: list[Notice] = field(default_factory=list)
    decimal: str = ""
    """The decimal mark of the cells that are numbers already."""
    lines: Ints = field(default_factory=no_lines)
    """As in `Table`."""


@dataclass(frozen=True, eq=False)
class Body:
    """The cells from a table's first row to the end of the file, and where each row was."""

    cells: list[pa.ChunkedArray]
    lines: Ints
    """The line on which each row starts, counting from 1."""
    head_lines: Sequence[int]
    """Likewise for the rows at the top of the file."""
    misfits: Sequence[Skip] = ()
    """The rows that the parser found not to be data."""
    empty_lines: Callable[[], Sequence[int]] = tuple
    """The lines that hold nothing at all, not even separators."""

    @classmethod
    def of_sheet(cls, cells: list[pa.ChunkedArray], layout: Layout) -> "Body":
        lines = np.arange(len(cells[0]) if cells else 0) + layout.first + 1
        return cls(cells, lines, range(1, layout.first + 1))


def cut_out(
    name: str, head: Sequence[Row], layout: Layout, body: Body, reading: Reading, keep_lines: str
) -> Grid:
    """The table itself: the body without the lines that are not data, unless they are asked for."""
    width, keep = len(body.cells), Keep.of(keep_lines)
    header = [] if layout.header is None else list(head[layout.header])
    header = (header + [""] * width)[:width]
    tops = {
        body.head_lines[i]: row
        for i, row in enumerate(stripped(head[: layout.first]))
        if i != layout.header and filled(row)
    }
    top_lines = np.array(list(tops), dtype=np.int64)
    units = top_lines > (reading.header_row or np.inf)
    skips = [
        Skip("line", place, top_lines[which], lambda line: " ".join(tops[line]))
        for place, which in ((" above the table", ~units), (" of units below the names", units))
    ]
    skips += _not_data(body, header, keep.blank) if len(body.lines) else []
    skips = [replace(skip, lines=skip.lines[~keep.among(skip.lines)]) for skip in skips]
    skips = [skip for skip in skips if len(skip.lines)]
    kept = ~_marked(body.lines, skips)
    if not kept.any():
        raise ExplorerError(f"{name} has column names but no rows of data below them.")

    cells, lines = _filtered(body.cells, kept), body.lines[kept]
    if back := top_lines[keep.among(top_lines)].tolist():
        rows = [fitted(tops[line], width, reading.separator or " ") for line in back]
        cells = [
            pa.chunked_array([pa.array(top), *as_text(rest).chunks])
            for top, rest in zip(zip(*rows, strict=True), cells, strict=True)
        ]
        lines = np.r_[back, lines]
    notices = [skip.notice() for skip in skips]
    used = [j for j, c in enumerate(cells) if tidy(header[j]) or not _all_blank(c)]
    if layout.header is None:
        # Numbered by place, so that an empty column in a later file shifts no other.
        used = list(range(used[0], used[-1] + 1))
        header = [f"column {j + 1}" for j in range(len(cells))]
        text = "No line of column names was found, so the columns are numbered."
        notices.append(Notice(text, topic="header"))
    reading = replace(reading, dropped=tuple((s.noun + s.place, len(s.lines)) for s in skips))
    grid = named(name, [header[j] for j in used], [cells[j] for j in used], reading, notices)
    return replace(grid, lines=lines)


def _not_data(body: Body, header: Row, keep_blank: bool) -> list[Skip]:
    cells, lines = body.cells, body.lines
    blank = _rows_like(cells, [""] * len(cells))
    again, footer, sums, subtotals = np.zeros((4, len(lines)), dtype=bool)
    if len(cells) > 1:
        again = _rows_like(cells, stripped([header])[0]) & ~blank
    misfit = _marked(lines, body.misfits)
    if len(written := np.flatnonzero(~(blank | misfit))):
        first, tail = (np.flatnonzero(~misfit[: written[-1] + 1])[part] for part in _ENDS)
        notes = count_footer(_rows(cells, tail), _rows(cells, first))
        footer[tail[len(tail) - notes :]] = True
        footer &= ~(blank | again)
    if len(rest := np.flatnonzero(is_data := ~(blank | misfit | again | footer))):
        data = _filtered(cells, is_data)
        subtotals[rest[subtotal_rows(data, thorough=bool(footer.any()))]] = True
        if subtotals.any():
            data, rest = _filtered(data, ~subtotals[rest]), rest[~subtotals[rest]]
        sums[rest[len(rest) - count_sum_rows(data) :]] = True
    if keep_blank and blank.any():
        # The gap between a table and its notes is no row, and nor is a line with nothing on it.
        ended = (footer | sums).any()
        last = np.flatnonzero(is_data & ~sums).max(initial=-1)
        below = np.arange(len(lines)) > last
        empty = np.isin(lines, body.empty_lines())
        blank &= (below & ended) | (empty if len(cells) > 1 else empty & below)

    def text_at(line: int) -> str:
        return " ".join(_rows(cells, np.searchsorted(lines, [line]))[0])

    return [
        *body.misfits,
        Skip("blank line", "", lines[blank]),
        Skip("repeat", " of the column names", lines[again]),
        Skip("line", " of subtotals", lines[subtotals], text_at),
        Skip("line", " with the sum or average of the rows above", lines[sums], text_at),
        Skip("line", " of notes or totals below the table", lines[footer], text_at),
    ]


def _marked(lines: Ints, skips: Sequence[Skip]) -> Bools:
    marked = np.zeros(len(lines), dtype=bool)
    for skip in skips:
        marked |= np.isin(lines, skip.lines)
    return marked


def _filtered(cells: list[pa.ChunkedArray], keep: Bools) -> list[pa.ChunkedArray]:
    """Without a copy, where only rows at the end go."""
    if keep[: (count := int(keep.sum()))].all():
        return [column.slice(0, count) for column in cells]
    mask = pa.array(keep)
    return [column.filter(mask) for column in cells]


def named(
    name: str,
    header: Sequence[str],
    cells: list[pa.ChunkedArray],
    reading: Reading,
    notices: Sequence[Notice] = (),
) -> Grid:
    """A grid in which every column has a name of its own."""
    if not cells or not len(cells[0]):
        raise ExplorerError(f"{name} has no rows of data.")
    check_shape(name, len(cells[0]), len(cells))
    given = [tidy(text) or f"column {j + 1}" for j, text in enumerate(header)]
    taken, uses = set(given), Counter[str]()
    names = []
    for text in given:
        uses[text] += 1
        while uses[text] > 1 and f"{text} ({uses[text]})" in taken:
            uses[text] += 1
        names.append(text if uses[text] == 1 else f"{text} ({uses[text]})")
    if renamed := [new for new, old in zip(names, given, strict=True) if new != old]:
        text = f"Columns that repeat a name are numbered: {listed(renamed)}."
        notices = [*notices, Notice(text, topic="header")]
    return Grid(names, cells, len(cells[0]), reading, list(notices))


def _rows(cells: list[pa.ChunkedArray], places: Ints) -> list[Row]:
    """`places` are rising and close together."""
    start, count = int(places[0]), int(places[-1] - places[0]) + 1
    columns = [column.slice(start, count).to_pylist() for column in cells]
    return [["" if c[i] is None else str(c[i]) for c in columns] for i in (places - start).tolist()]


def _equal(cells: pa.ChunkedArray, text: str) -> Bools:
    if pa.types.is_floating(cells.type):
        if text or not cells.null_count:
            return np.zeros(len(cells), dtype=bool)
        return cells.is_null().to_numpy()
    return pc.equal(pc.utf8_trim(as_text(cells), PADDING), text).to_numpy()


def _all_blank(cells: pa.ChunkedArray) -> bool:
    return bool(_equal(cells.slice(0, 100), "").all() and _equal(cells, "").all())


def _rows_like(cells: list[pa.ChunkedArray], row: Row) -> Bools:
    """Which rows equal `row`. The first column or two rule out nearly all, at little cost."""
    alike = np.ones(len(cells[0]) if cells else 0, dtype=bool)
    numbers_first = sorted(range(len(cells)), key=lambda j: not pa.types.is_floating(cells[j].type))
    for j in numbers_first:
        if j == numbers_first[0]:
            alike = _equal(cells[j], row[j]).copy()
        else:
            alike[alike] = _equal(cells[j].filter(pa.array(alike)), row[j])
        if not alike.any():
            break
    return alike
