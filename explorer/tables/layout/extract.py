"""Extracts the table from the rows of a file or a sheet, skipping those that are not data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.arrays import Bools, Ints, in_sorted
from explorer.schema import ExplorerError, Notice
from explorer.tables.cells.distinct import PADDING, as_text, tidy
from explorer.tables.layout.footer import TAIL_ROWS, count_footer, may_be_footer
from explorer.tables.layout.header import Layout
from explorer.tables.layout.header_rows import FullHeader
from explorer.tables.layout.neighbours import first_key_column, second_table_start, titles_above
from explorer.tables.layout.rows import Row, count_filled, fit_to_width, stripped
from explorer.tables.layout.skipping import KeptLines, Skip
from explorer.tables.layout.subtotals import count_sum_rows, subtotal_rows
from explorer.tables.raw import RawTable, with_unique_names
from explorer.tables.table import Reading
from explorer.text import counted, quoted

_SECOND_TABLE = "To use that table, save it on its own."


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
    check_misfits: Callable[[int], None] = lambda rows: None
    """Raises if too many of the table's rows do not fit, given how many rows it has."""

    @classmethod
    def of_sheet(cls, cells: list[pa.ChunkedArray], layout: Layout) -> "Body":
        lines = np.arange(len(cells[0]) if cells else 0) + layout.first + 1
        return cls(cells, lines, range(1, layout.first + 1))


def extract_table(
    name: str, head: Sequence[Row], layout: Layout, body: Body, reading: Reading, keep_lines: str
) -> RawTable:
    """The named columns of `body`, less the lines that are not data and not in `keep_lines`."""
    width, keep = len(body.cells), KeptLines.of(keep_lines)
    header = [] if layout.header is None else list(head[layout.header])
    header = (header + [""] * width)[:width]
    full = layout.full or FullHeader(header, 0, "units")
    preamble = {
        body.head_lines[i]: row
        for i, row in enumerate(stripped(head[: layout.first]))
        if i != layout.header and count_filled(row)
    }
    preamble_lines = np.array(list(preamble), dtype=np.int64)
    units = preamble_lines > (reading.header_row or np.inf)
    skips = [
        Skip("line", place, preamble_lines[which], lambda line: " ".join(preamble[line]))
        for place, which in (
            (" above the table", ~units),
            (f" of {full.holding} below the names", units),
        )
    ]
    skips += _find_skips(body, header, keep.blank) if len(body.lines) else []
    totals = [replace(s, lines=s.lines[keep.includes(s.lines)]) for s in skips if s.totals]
    skips = [replace(skip, lines=skip.lines[~keep.includes(skip.lines)]) for skip in skips]
    skips = [skip for skip in skips if len(skip.lines)]
    kept = ~_marked(body.lines, skips)
    if not kept.any():
        raise ExplorerError(f"{name} has column names but no rows of data below them.")

    cells, lines = _filtered(body.cells, kept), body.lines[kept] if skips else body.lines
    if restored := preamble_lines[keep.includes(preamble_lines)].tolist():
        rows = [fit_to_width(preamble[line], width, reading.separator or " ") for line in restored]
        cells = [
            pa.chunked_array([pa.array(top), *as_text(rest).chunks])
            for top, rest in zip(zip(*rows, strict=True), cells, strict=True)
        ]
        lines = np.r_[restored, lines]
    notices = [skip.notice() for skip in skips]
    notices += [skip.kept_notice(keep) for skip in totals if len(skip.lines)]
    header = [*map(tidy, full.names), *[""] * width][:width]
    used = [j for j, c in enumerate(cells) if header[j] or not _all_blank(c)]
    key_start = first_key_column(header, lambda j: ~_equal(cells[j], ""))
    if key := [j for j in used if j >= key_start]:
        used = used[: -len(key)]
        words = header[key[0]] or next(filter(None, as_text(cells[key[0]]).to_pylist()))
        text = f"Skipped {counted(len(key), 'column')} of notes beside the table: {quoted(words)}."
        notices.append(Notice(text))
    if layout.header is None:
        # Numbered by place, so that an empty column in a later file shifts no other.
        used = list(range(used[0], used[-1] + 1))
        header = [f"column {j + 1}" for j in range(len(cells))]
        text = "No line of column names was found, so the columns are numbered."
        notices.append(Notice(text, topic="header"))
    dropped = tuple((s.noun + s.place, len(s.lines)) for s in skips)
    reading = replace(reading, dropped=dropped, places=tuple(used))
    cells = [
        as_text(c).dictionary_encode() if j in full.categories else c for j, c in enumerate(cells)
    ]
    raw = with_unique_names(
        name, [header[j] for j in used], [cells[j] for j in used], reading, notices
    )
    name_at = dict(zip(used, raw.names, strict=True))
    targets = [name_at[j] for j in full.targets if j in name_at]
    # A second target is no feature either.
    ignored = (*targets[1:], *(name_at[j] for j in full.ignored if j in name_at))
    reading = replace(reading, target=next(iter(targets), None), ignored=ignored)
    return replace(raw, reading=reading, lines=lines)


def _find_skips(body: Body, header: Row, keep_blank: bool) -> list[Skip]:
    """The rows of the body that are not data, grouped by the reason."""
    cells, lines = body.cells, body.lines
    blank = _rows_like(cells, [""] * len(cells))
    repeated_header, second, footer, sums, subtotals = np.zeros((5, len(lines)), dtype=bool)
    if len(cells) > 1:
        repeated_header = _rows_like(cells, stripped([header])[0]) & ~blank
    rows_at = partial(_rows, cells)
    end = second_table_start(header, blank, rows_at)
    body.check_misfits(end)
    second[end:] = True
    blank, repeated_header = blank & ~second, repeated_header & ~second
    titles = titles_above(repeated_header, rows_at)
    misfits = [replace(s, lines=s.lines[in_sorted(s.lines, lines[:end])]) for s in body.misfits]
    misfit = _marked(lines, misfits) | second | titles
    if (written := ~(blank | misfit)).any():
        first, tail = _ends(~misfit[: len(lines) - written[::-1].argmax()])
        if may_be_footer(rows_at(tail[-1:])[0]):
            notes = count_footer(rows_at(tail), rows_at(first))
            footer[tail[len(tail) - notes :]] = True
            footer &= ~(blank | repeated_header)
    if (is_data := ~(blank | misfit | repeated_header | footer)).any():
        data = _filtered(cells, is_data)
        if len(found := subtotal_rows(data, thorough=bool(footer.any()))):
            subtotals[np.flatnonzero(is_data)[found]] = True
            data = _filtered(cells, is_data & ~subtotals)
        if count := count_sum_rows(data):
            sums[np.flatnonzero(is_data & ~subtotals)[-count:]] = True
    if keep_blank and blank.any():
        # The gap between a table and its notes is no row, and nor is a line with nothing on it.
        ended = (footer | sums | second).any()
        last = np.flatnonzero(is_data & ~sums).max(initial=-1)
        below = np.arange(len(lines)) > last
        empty = np.isin(lines, body.empty_lines())
        blank &= (below & ended) | (empty if len(cells) > 1 else empty & below)

    def text_at(line: int) -> str:
        return " ".join(_rows(cells, np.searchsorted(lines, [line]))[0])

    return [
        *misfits,
        Skip("line", " of a second table", lines[second], text_at, warning=_SECOND_TABLE),
        Skip("title", " between parts of the table", lines[titles], text_at),
        Skip("blank line", "", lines[blank]),
        Skip("repeat", " of the column names", lines[repeated_header]),
        Skip("line", " of subtotals", lines[subtotals], text_at, totals=True),
        Skip(
            "line", " with the sum or average of the rows above", lines[sums], text_at, totals=True
        ),
        Skip("line", " of notes or totals below the table", lines[footer], text_at, totals=True),
    ]


def _ends(chosen: Bools) -> tuple[Ints, Ints]:
    """The first and the last `TAIL_ROWS` chosen rows, without listing those between."""
    reach = min(len(chosen), TAIL_ROWS + len(chosen) - int(np.count_nonzero(chosen)))
    last = np.flatnonzero(chosen[-reach:]) + len(chosen) - reach
    return np.flatnonzero(chosen[:reach])[:TAIL_ROWS], last[-TAIL_ROWS:]


def _marked(lines: Ints, skips: Sequence[Skip]) -> Bools:
    """Which of these rising lines are skipped."""
    marked = np.zeros(len(lines), dtype=bool)
    for skip in skips:
        marked[np.searchsorted(lines, skip.lines[in_sorted(skip.lines, lines)])] = True
    return marked


def _filtered(cells: list[pa.ChunkedArray], keep: Bools) -> list[pa.ChunkedArray]:
    """The rows to `keep`. Nothing is copied if only rows at the end go."""
    if keep[: (count := int(np.count_nonzero(keep)))].all():
        return [column.slice(0, count) for column in cells]
    mask = pa.array(keep)
    return [column.filter(mask) for column in cells]


def _rows(cells: list[pa.ChunkedArray], places: Ints) -> list[Row]:
    """The rows at `places`, which are rising and close together, as text."""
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
