"""Helpers for a row of raw text cells, as it stands in a file or a sheet."""

import re
from collections.abc import Sequence

from explorer.tables.cells.dates import is_date
from explorer.tables.cells.distinct import PADDING
from explorer.tables.cells.numbers import is_number

Row = Sequence[str]

COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$|[0-9A-Fa-f]+$)|//|%|```|\*+ ")
"""The start of a comment. Excel's #DIV/0! and the colour #FF0000 are cells."""
PLACEHOLDER = re.compile(r"(?i)unknown|missing|tb[acd]|pending|not .*")
"""A word that a record has in place of a number, such as "not tested"."""


def is_value(text: str) -> bool:
    """Whether a cell is a number or a date, as opposed to a word."""
    return is_number(text) or is_date(text)


def count_filled(row: Row) -> int:
    return len(row) - row.count("")


def stripped(rows: Sequence[Row]) -> list[Row]:
    return [[cell.strip(PADDING) for cell in row] for row in rows]


def without_doubled_tabs(row: Row, width: int) -> Row:
    """A long row without its empty cells, if it then fits: a second tab only lined it up."""
    is_long = any(row[width:])
    return list(filter(None, row)) if is_long and count_filled(row) == width else row


def fit_to_width(row: Row, width: int, separator: str) -> list[str]:
    """A row of just `width` cells. The last takes any that are left over, so no text is lost."""
    cells = [*row, *[""] * (width - len(row))]
    while len(cells) > width and not cells[-1].strip():
        cells.pop()
    return [*cells[: width - 1], separator.join(cells[width - 1 :])]
