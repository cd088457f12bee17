"""Finds rows that add up others, such as "East Total". A label is not enough: it may be a brand."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.arrays import Bools, Floats, Ints
from explorer.tables.cells.distinct import (
    NO_VALUE,
    PADDING,
    DistinctCells,
    as_floats,
    as_text,
    is_text,
    matching,
    plain_floats,
)
from explorer.tables.cells.numbers import is_number, read_numbers
from explorer.tables.layout.footer import TOTAL_WORDS

Cells = list[pa.ChunkedArray]

_LABEL = rf"(?i)^\W*(?:(?:{TOTAL_WORDS})(?:[ :].{{0,40}})?|.{{1,40}} (?:{TOTAL_WORDS}))\W*$"
_LABEL_COLUMNS = 6
_SUMMED_COLUMNS = 20
_SAMPLED_ROWS = 2_000
_ROUNDING = 1e-3
"""A sheet adds up exact values, and may save them rounded."""
_MEAN_ROUNDING = 1e-5
"""Far tighter, since an ordinary value is often near the average."""
_NEAR_ROWS = 40
_MOST_SUM_ROWS = 3
_SURE_TERMS = 10


def subtotal_rows(cells: Cells, thorough: bool) -> Ints:
    """The positions of the labelled rows that sum up a group.

    The first or the last group has its total near an end, so only `thorough` looks further.
    """
    labelled = np.zeros(len(cells[0]), dtype=bool)
    for column in cells[:_LABEL_COLUMNS]:
        if is_text(column) and (thorough or _label_near_an_end(column)):
            labelled |= matching(as_text(column), _LABEL)
    if not 0 < labelled.sum() <= len(labelled) / 2:
        return np.empty(0, dtype=np.int64)
    return _proven(cells, labelled)


def count_sum_rows(cells: Cells) -> int:
    """How many of the last rows are what AutoSum writes, going by their arithmetic alone."""
    rows = len(cells[0])
    # Numbers with no gaps can tell only by their sums, and just the last columns are summed.
    plain = [j for j, c in enumerate(cells) if pa.types.is_floating(c.type) and not c.null_count]
    passed = set(plain[:-_SUMMED_COLUMNS])
    cells = [column for j, column in enumerate(cells) if j not in passed]
    ends = [
        [text.strip(PADDING) for text in as_text(column[-_NEAR_ROWS:]).to_pylist()]
        for column in cells
    ]
    for count in range(min(_MOST_SUM_ROWS, rows - 3), 0, -1):
        if all(_sums_up(cells, ends, count, back) for back in range(1, count + 1)):
            return count
    return 0


def _sums_up(cells: Cells, ends: list[list[str]], count: int, back: int) -> bool:
    """Whether the row `back` from the end sums up the rows above the last `count`."""
    written = [j for j, end in enumerate(ends) if end[-back] not in NO_VALUE]
    numbers = [j for j in written if is_number(ends[j][-back])]
    words = [j for j in written if j not in numbers]
    if len(words) > 1 or any(ends[j][-back] in ends[j][:-count] for j in words):
        return False
    # A record fills the columns that every other record fills.
    bare = any(not end[-back] and all(end[:-count]) for end in ends)
    numbers = numbers[-_SUMMED_COLUMNS:]
    hits = misses = terms = 0
    for j in numbers:
        if 2 * misses >= len(numbers):
            break
        near = np.nan_to_num(np.abs(_numbers(cells[j][-_NEAR_ROWS:])))
        # The rows nearby rule out nearly every record, and spare reading the whole column.
        values = _numbers(cells[j]) if bare or near[-back] > near[:-count].max() else near[:0]
        found = _terms(values[-back], values[:-count], bare) if len(values) else 0
        hits, misses, terms = hits + bool(found), misses + (not found), max(terms, found)
    return hits > misses and (bare or hits > 1 or terms >= _SURE_TERMS)


def _terms(value: float, above: Floats, or_mean: bool) -> int:
    """How many numbers add up to `value`; 0 if they do not, or if chance could explain it."""
    above = above[np.isfinite(above)]
    terms = int(np.count_nonzero(above))
    if terms < 3 or value in above:
        return 0
    with np.errstate(all="ignore"):
        is_sum = np.isclose(value, above.sum(), rtol=_ROUNDING, atol=0)
        is_mean = np.isclose(value, above.mean(), rtol=_MEAN_ROUNDING, atol=0)
    # Small whole numbers hit a sum or an average by chance; a value beyond all others does not.
    if is_sum and (abs(value) > np.abs(above).max() or (or_mean and abs(value) >= 100)):
        return terms
    return terms if is_mean and or_mean and terms >= _SURE_TERMS else 0


def _label_near_an_end(cells: pa.ChunkedArray) -> bool:
    ends = pa.chunked_array([*cells[:_SAMPLED_ROWS].chunks, *cells[-10:].chunks])
    texts = as_text(ends).unique()
    # The whole pattern is slow to compile, and few columns have any of its words.
    return all(matching(texts, pattern).any() for pattern in (f"(?i){TOTAL_WORDS}", _LABEL))


def _proven(cells: Cells, labelled: Bools) -> Ints:
    """The labelled rows that add up a group, or are blank where every other row has a word."""
    places = np.flatnonzero(labelled)
    proven = _blank_where_records_are_not(cells, labelled)
    signs = int(proven.sum())
    # Group k lies above labelled row k and below labelled row k - 1.
    group = np.cumsum(labelled)[~labelled]
    sizes = np.bincount(group, minlength=len(places) + 1)
    for values in islice(_number_columns(cells), _SUMMED_COLUMNS):
        sums = np.bincount(group, np.where(np.isfinite(values), values, 0)[~labelled], len(sizes))
        for side in (slice(None, -1), slice(1, None)):
            equal = np.isclose(values[places], sums[side], rtol=_ROUNDING, atol=0)
            telling = (sizes[side] > 1) & (sums[side] != 0)
            if (hits := int((equal & telling).sum())) > 0.6 * telling.sum():
                signs += hits
                # A total of totals has no rows of its own.
                proven |= equal | (sizes[side] == 0)
    # One sign alone may be chance.
    return places[proven & (signs > 1)]


def _blank_where_records_are_not(columns: Cells, labelled: Bools) -> Bools:
    bare = np.zeros(labelled.sum(), dtype=bool)
    for cells in columns[:_LABEL_COLUMNS]:
        if is_text(cells) and not _holds_numbers(cells):
            blank = pc.equal(pc.utf8_trim(as_text(cells), PADDING), "").to_numpy()
            if blank[labelled].mean() > 0.6 and not blank[~labelled].any():
                bare |= blank[labelled]
    return bare


def _holds_numbers(cells: pa.ChunkedArray) -> bool:
    first = [text for cell in as_text(cells[:40]).to_pylist() if (text := cell.strip(PADDING))]
    return 2 * sum(map(is_number, first)) > len(first)


def _number_columns(cells: Cells) -> Iterator[Floats]:
    """From the right, where the amounts usually are."""
    for column in reversed(cells):
        if pa.types.is_floating(column.type) or _holds_numbers(column):
            yield _numbers(column)


def _numbers(cells: pa.ChunkedArray) -> Floats:
    if pa.types.is_floating(cells.type):
        return as_floats(cells)
    if (plain := plain_floats(as_text(cells))) is not None:
        return as_floats(plain)
    distinct = DistinctCells.of(cells)
    numbers = read_numbers(distinct)
    return numbers.values(numbers.mark).take(distinct.positions)
