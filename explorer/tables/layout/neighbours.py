"""Finds what shares a sheet with the table: a key beside it, or another table below it."""

from collections.abc import Callable, Sequence
from itertools import dropwhile

import numpy as np

from explorer.arrays import Bools, Ints
from explorer.tables.layout.rows import PLACEHOLDER, Row, count_filled, is_value, stripped
from explorer.tables.layout.typical_row import SAMPLED_ROWS, TypicalRow
from explorer.tables.table import name_key

_MAX_KEY_ROWS = 30
_MAX_TITLE_ROWS = 2
_MAX_GAPS = 50
"""Past this many, blank lines part groups of records rather than tables."""

RowsAt = Callable[[Ints], list[Row]]
"""The body's rows at rising places that are close together."""


def first_key_column(header: Row, filled: Callable[[int], Bools]) -> int:
    """Where a key such as "Won = signed" starts; past the last column if there is none.

    A key is set apart by an empty column, and ends near the top while the table runs on.
    """
    start = len(header)
    if all(header[1:-1]):
        return start
    for j in reversed(range(1, len(header))):
        cells = filled(j)
        if cells[min(_MAX_KEY_ROWS, len(cells) // 2) :].any():
            break
        if not header[j] and not cells.any() and any(header[:j]):
            start = j
    return start


def titles_above(repeated_header: Bools, rows_at: RowsAt) -> Bools:
    """The rows that title a further part of the table, as "South" does above repeated names."""
    titles = np.zeros(len(repeated_header), dtype=bool)
    for place in np.flatnonzero(repeated_header)[:_MAX_GAPS].tolist():
        if place:
            (row,) = stripped(rows_at(np.array([place - 1])))
            titles[place - 1] = len(row) > 2 and _is_title(row)
    return titles


def second_table_start(header: Row, blank: Bools, rows_at: RowsAt) -> int:
    """The row on which a table with other columns starts; past the last row if none does."""
    starts = np.flatnonzero(blank[:-1] & ~blank[1:]) + 1
    if not any(header) or len(starts) > _MAX_GAPS:
        return len(blank)
    for start in starts.tolist():
        above = np.flatnonzero(~blank[:start])[:SAMPLED_ROWS]
        below = np.arange(start, min(len(blank), start + _MAX_TITLE_ROWS + 4))
        if len(above) > 1:
            typical = TypicalRow.of(stripped(rows_at(above)))
            if _starts_table(stripped(rows_at(below)), header, typical):
                return start
    return len(blank)


def _starts_table(rows: Sequence[Row], header: Row, typical: TypicalRow) -> bool:
    """Whether, below any title, new names stand where the table has values: "Region,Total"."""
    rest = list(dropwhile(lambda row: not any(row) or _is_title(row), rows))
    if len(rest) < 2 or count_filled(rest[1]) < 2:
        return False
    names = [cell for cell in rest[0] if cell]
    if list(map(name_key, names)) == [name_key(cell) for cell in header if cell]:
        return False
    if len(set(names)) < len(names) or any(is_value(n) or PLACEHOLDER.fullmatch(n) for n in names):
        return False
    words, _ = typical.words_and_values(rest[0])
    # With no title, one word among numbers may be a record's, as in "Ann,absent".
    return words >= (1 if len(rest) < len(rows) else 2) and any(map(is_value, rest[1]))


def _is_title(row: Row) -> bool:
    return count_filled(row) == 1 and not any(map(is_value, row))
