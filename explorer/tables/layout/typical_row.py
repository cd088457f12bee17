"""What a table's rows of data look like, so that a title, a header or a note stands out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from explorer.tables.cells.distinct import NO_VALUE
from explorer.tables.layout.rows import Row, count_filled, is_value

SAMPLED_COLUMNS = 60
SAMPLED_ROWS = 40
"""More cells would cost time on a wide table, and seldom change the answer."""
_MAX_PREAMBLE_ROWS = 100
"""Titles and names come first, so the first rows are passed over: up to this many."""
_MIN_SPLIT_ROWS = 3
"""With this many rows of several cells, a row of one cell, such as "Sales 2024", is no data."""
_VALUE_SHARE = 0.6
"""A column holds values if more than this share of its cells do: 3, 5, "unknown" is one."""


@dataclass(frozen=True)
class TypicalRow:
    """The usual row of data: how wide, how full, and where it has numbers or dates."""

    width: int
    filled_cells: float
    value_columns: tuple[int, ...]

    @classmethod
    def of(cls, rows: Sequence[Row], sample: Sequence[Row] = ()) -> "TypicalRow":
        """Measure `rows`. Their cells are judged by `sample`, by default their later half."""
        split = [row for row in rows if count_filled(row) > 1]
        rows = split if len(split) >= _MIN_SPLIT_ROWS else rows
        widths = Counter(map(len, rows[min(len(rows) // 4, _MAX_PREAMBLE_ROWS) :]))
        width = max(widths, key=lambda width: (widths[width], width))
        sample = sample or rows[min(len(rows) // 2, _MAX_PREAMBLE_ROWS) :]
        sample = [row for row in sample if len(row) == width] or sample
        columns = range(min(width, SAMPLED_COLUMNS))
        value_columns = tuple(j for j in columns if _holds_values(sample[:SAMPLED_ROWS], j))
        return cls(width, median(map(count_filled, sample)), value_columns)

    def value_cells(self, row: Row) -> list[str]:
        """The row's cells in the columns of numbers and dates."""
        return [row[j] for j in self.value_columns if j < len(row)]

    def words_and_values(self, row: Row) -> tuple[int, int]:
        """How many of `value_cells` are words, and how many are numbers or dates."""
        cells = [cell for cell in self.value_cells(row) if cell not in NO_VALUE]
        values = sum(map(is_value, cells))
        return len(cells) - values, values


def _holds_values(rows: Sequence[Row], j: int) -> bool:
    cells = [row[j] for row in rows if j < len(row) and row[j] not in NO_VALUE]
    return sum(map(is_value, cells)) > _VALUE_SHARE * len(cells)
