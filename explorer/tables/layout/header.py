"""Finds the row of column names, and the first row of data, at the top of a file or a sheet.

Each rule is one function. A "value" is a number or a date, and a "word" is any other cell.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from explorer.schema import ExplorerError
from explorer.tables.layout.header_rows import FullHeader, full_header
from explorer.tables.layout.rows import (
    COMMENT,
    PLACEHOLDER,
    Row,
    count_filled,
    is_value,
    stripped,
)
from explorer.tables.layout.typical_row import SAMPLED_COLUMNS, SAMPLED_ROWS, TypicalRow
from explorer.tables.table import name_key

UNNAMED = re.compile(r"column \d+")
"""The name that a column gets when the file gives it none."""
NO_HEADER = -1
"""As the user's choice of position: the file has no row of names."""
HEAD_ROWS = 300
"""The rows that `find_layout` needs: room for a long preamble, and for data below it."""

_MAX_HEADER_DEPTH = 30
"""Names are looked for in this many rows. Further down, a row of words is a faulty record."""
_MAX_METADATA_ROWS = 15
"""This near the top, "Rows:,150" describes the table, though it has the shape of a record."""
_MAX_UNIT_ROWS = 2
"""Below the names, there may be units such as "(kg)" and then a line of dashes."""
_MIN_UNITS_BESIDE_LABEL = 3
"""The row "SI,kg,m,s" is units. With fewer words among numbers, "Ann,absent,ill" is a record."""
_MAX_NAME_LENGTH = 80
"""A longer cell is more likely a review or a message than a column's name."""
_CATEGORY_SHARE = 1 / 4
"""A column with at most this share of distinct words is a category, such as yes and no."""
_MIN_REPEATS_IN_RECORD = 2
"""One name may recur in its column by chance, as "other" does. Two make a record."""
_YEARS = range(1900, 2101)
"""Whole numbers that may name a column as a year."""
_MAX_COUNTER_DIGITS = 8
"""A longer number, such as 202400001, is an ID."""
_MIN_COUNT_FROM_ZERO, _MIN_COUNT = 3, 5
"""pandas names columns 0, 1, 2. A run such as 3, 4, 5 is often chance, so it must be longer."""
_MIN_AXIS_BESIDE_NAME, _MIN_AXIS = 3, 8
"""The row "sample,400,410,420" is names. With no word in it, a rising run must be longer."""
_MIN_ROWS_BELOW_AXIS, _AXIS_MARGIN = 3, 2
"""An axis is over twice as large as every value in at least three rows: 400 nm over 0.31."""

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_UNDERLINE = re.compile(r":?[-=_][-=+_: ]*")
"""A cell of the line below the names in Markdown or a database's output, such as ---: or ===."""
_BRACKETED_UNIT = re.compile(r"[(\[].*[)\]]|-")
"""Such as "(kg)" or "[m]", or "-" for a column that has none."""


@dataclass(frozen=True)
class Layout:
    """Where a table lies among the rows of its file."""

    header: int | None
    """The position of the row of names."""
    first: int
    """The position at which the data starts."""
    width: int
    full: FullHeader | None = None
    """What the header says, if it is more than a row of names."""


def find_layout(
    name: str, rows: Sequence[Row], header: int | None = None, known: Collection[str] = ()
) -> Layout:
    """Find the names and the data among a file's first rows.

    `header` is the user's choice of position, or `NO_HEADER`. `known` are names to expect.
    """
    rows = stripped(rows)
    used = [i for i, row in enumerate(rows) if count_filled(row)]
    if not used:
        raise ExplorerError(f"{name} is empty. Choose a file with rows of data.")
    if header != NO_HEADER:
        top = next((i for i in used if count_filled(rows[i]) > 1), 0) if header is None else header
        if full := full_header(rows[top:]):
            return Layout(top, top + 1 + full.extra_rows, len(full.names), full)
    if header is not None and header != NO_HEADER:
        used = [i for i in used if i > header] or [header]
    uncommented = [i for i in used if not _is_comment(rows[i])] or used
    body = [rows[i] for i in uncommented]
    typical = TypicalRow.of(body)
    start = next((i for i in uncommented if not _is_title(rows[i], typical)), uncommented[0])

    if header is None:
        header = _row_of_known_names(rows, used, known)
    if header is None:
        best = _likeliest_header(rows, [i for i in used if i >= start], body, typical)
        if _is_header(rows[best], body, typical):
            header = best
        elif start and _is_commented_header(rows[start - 1], typical):
            header = start - 1
    if header is None or header == NO_HEADER:
        while start and _is_sparse_record(rows[start - 1], typical):
            start -= 1
        return Layout(None, start, typical.width)

    first = header + 1
    last_start = min(len(rows) - 1, first + _MAX_UNIT_ROWS)
    while first < last_start and _is_units(rows[first], typical):
        first += 1
    return Layout(header, first, typical.width if first < len(rows) else len(rows[header]))


def _row_of_known_names(rows: Sequence[Row], used: list[int], known: Collection[str]) -> int | None:
    """The row with over half of the names that an earlier file had.

    If that file had no names, a lone row such as "red,small" is a record to predict.
    """
    if not known:
        return None
    wanted = set(map(name_key, known))
    hits = {i: len(wanted.intersection(map(name_key, rows[i]))) for i in used[:_MAX_HEADER_DEPTH]}
    best = max(hits, key=hits.__getitem__)
    if hits[best] > len(wanted) / 2:
        return best
    return NO_HEADER if len(used) == 1 and all(map(UNNAMED.fullmatch, known)) else None


def _likeliest_header(
    rows: Sequence[Row], used: list[int], body: Sequence[Row], typical: TypicalRow
) -> int:
    """The best of the rows of words above the first record. `used` starts below any title.

    A later row wins if it has more names, as "id,q1,q2" has below "Who,Answers,Answers". It also
    wins if it names every column of values, and is set apart or follows a poor candidate.
    """

    def names(i: int) -> int:
        return len(set(rows[i]) - {""})

    best = used[0]
    for i in used[1:_MAX_HEADER_DEPTH]:
        row = rows[i]
        if _is_title(row, typical) or _is_comment(row):
            continue
        words, values = typical.words_and_values(row)
        if values or not words or (_is_units(row, typical) and names(i) <= names(best)):
            if _is_metadata(row) and i < _MAX_METADATA_ROWS:
                continue
            break
        set_apart = not count_filled(rows[i - 1]) or _is_metadata(rows[best])
        fits_better = len(rows[best]) != len(row) == typical.width
        displaces = set_apart or fits_better or not _is_header(rows[best], body, typical)
        if names(i) > names(best) or (words == len(typical.value_columns) and displaces):
            best = i
    return best


def _is_header(row: Row, body: Sequence[Row], typical: TypicalRow) -> bool:
    """Whether the row is unlike the others in the way that names are: "age" above 31 and 45."""
    others = [other for other in body if other != row] or body[1:]
    if not others:
        return not any(map(is_value, row))
    repeated, new = _repeated_and_new_words(row, others, typical)
    words, values = typical.words_and_values(row)
    if words:
        # Outnumbered, as in "name,2019,2020", words need a second sign: "Ann,ill,7,3" has none.
        second_sign = new > 0 or words > 1 or _has_sorted_numbers(row)
        return words >= values or (not repeated and second_sign)
    if values:
        # Beside two new words, as in "country,sex,2020", one year is enough.
        if _is_sequence(row, typical, min_years=1 if new >= 2 and not repeated else 2):
            return not any(_is_sequence(other, typical) for other in others[:3])
        long_enough = values >= (_MIN_AXIS_BESIDE_NAME if new else _MIN_AXIS)
        return not repeated and long_enough and _is_axis(row, others, typical)
    if repeated and any(len(cell) > _MAX_NAME_LENGTH for cell in row):
        return False
    return repeated < _MIN_REPEATS_IN_RECORD or repeated < new


def _repeated_and_new_words(
    row: Row, others: Sequence[Row], typical: TypicalRow
) -> tuple[int, int]:
    """How many of the row's words recur in their column, and how many are new to a category.

    Above yes, no, yes, no, a "yes" speaks for a record and "smoker" for a name.
    """
    repeated = new = 0
    for j, cell in enumerate(row[: min(typical.width, SAMPLED_COLUMNS)]):
        if cell and j not in typical.value_columns:
            seen = {other[j].casefold() for other in others if j < len(other)}
            if cell.casefold() in seen:
                repeated += 1
            elif len(seen) <= _CATEGORY_SHARE * len(others):
                new += 1
    return repeated, new


def _has_sorted_numbers(row: Row) -> bool:
    """Whether the row's numbers rise or fall throughout, as the names in "dose,5,10,50" do."""
    numbers = [float(cell) for cell in row if _PLAIN_NUMBER.fullmatch(cell)]
    return numbers in (sorted(set(numbers)), sorted(set(numbers), reverse=True))


def _is_sequence(row: Row, typical: TypicalRow, min_years: int = 2) -> bool:
    """Whether the values are evenly spaced years or a count: 2010, 2015, 2020 or 0, 1, 2."""
    cells = [cell for cell in typical.value_cells(row) if cell]
    if not all(c.isascii() and c.isdigit() and len(c) <= _MAX_COUNTER_DIGITS for c in cells):
        return False
    numbers = [int(cell) for cell in cells]
    steps = {b - a for a, b in pairwise(numbers)}
    if len(numbers) >= min_years and all(number in _YEARS for number in numbers):
        return len(steps) <= 1 and 0 not in steps
    return steps == {1} and len(numbers) >= (_MIN_COUNT if numbers[0] else _MIN_COUNT_FROM_ZERO)


def _is_axis(row: Row, others: Sequence[Row], typical: TypicalRow) -> bool:
    """Whether the values rise and are far from all below them, as wavelengths are in a spectrum."""
    try:
        names, *below = (
            [float(line[j]) for j in typical.value_columns]
            for line in (row, *others[:SAMPLED_ROWS])
        )
    except (ValueError, IndexError):
        return False
    if len(below) < _MIN_ROWS_BELOW_AXIS or not all(a < b for a, b in pairwise(names)):
        return False
    return names[0] > _AXIS_MARGIN * max(map(max, below))


def _is_title(row: Row, typical: TypicalRow) -> bool:
    """Whether the row is too empty to be names or data, as "Sales 2024,,," is.

    A padded title is at most half full. A short line need only be emptier than a record, unless
    it lacks just one cell: R writes no name above its row labels.
    """
    if len(row) == typical.width == 2 and not row[0]:
        return False  # ",price" names an index and one column.
    filled = count_filled(row)
    if len(row) < typical.width and filled <= max(1, typical.width - 2):
        return filled < typical.filled_cells
    return filled <= typical.filled_cells / 2


def _is_comment(row: Row) -> bool:
    """Whether the row is a comment. "#,name,age" and "% share,year" are too full to be one."""
    if not COMMENT.match(row[0]):
        return False
    return row[0].startswith(("# ", "//", "```")) or count_filled(row) <= max(1, len(row) / 2)


def _is_metadata(row: Row) -> bool:
    """Whether the row is a label and its value, as "Rows:,150" is."""
    return row[0].endswith(":")


def _is_commented_header(row: Row, typical: TypicalRow) -> bool:
    """Whether a comment names every column, as NumPy's "# x,y,z" does."""
    _, values = typical.words_and_values(row)
    return len(row) == count_filled(row) == typical.width > 1 and not values


def _is_sparse_record(row: Row, typical: TypicalRow) -> bool:
    """Whether what passed for a title is a record with many gaps, as ",,4.5," is."""
    if len(row) != typical.width or _is_metadata(row) or _is_comment(row):
        return False
    words, values = typical.words_and_values(row)
    return values > 0 and not words


def _is_units(row: Row, typical: TypicalRow) -> bool:
    """Whether the row has only words above the values, as ",years,kg" has, or is an underline."""
    cells = [cell for cell in row if cell]
    if cells and all(map(_UNDERLINE.fullmatch, cells)):
        return True
    words, values = typical.words_and_values(row)
    if values or not words or any(map(PLACEHOLDER.fullmatch, cells)):
        return False
    labels = [
        cell
        for j, cell in enumerate(row[:SAMPLED_COLUMNS])
        if cell and j not in typical.value_columns and not _BRACKETED_UNIT.fullmatch(cell)
    ]
    if not labels or labels[0].lower().rstrip("s:") == "unit":
        return True
    # One word throughout, as in "Ann,ill,ill,ill", is a record's excuse.
    return words >= _MIN_UNITS_BESIDE_LABEL and len(set(typical.value_cells(row))) > 1
