"""Tells columns that name the rows from columns that measure them, by name and values together."""

import numpy as np
import pandas as pd

from explorer.arrays import Floats
from explorer.problem import names
from explorer.problem.names import ENTITIES, GROUPS, MEASURES, vocabulary, words_of
from explorer.schema import Column
from explorer.tables.layout.header import UNNAMED
from explorer.tables.table import Table

UNIQUE_SHARE = 0.9
MOST_GROUPS = 20
"""An ID that repeats and has no more values than this is a useful group, such as a store's."""
SHORTEST_COUNTER = 10
FEWEST_NEIGHBOURS = 30
"""Measurements repeat about half as often as they land one apart, so this many such pairs with
no repeat is no accident."""

_SAMPLED_ROWS = 100_000
_ID_WORDS = vocabulary("id uuid guid identifier pid uid cid sid ssn seqn rowname")
_NUMBER_WORDS = frozenset({"number", "num", "no", "nr", "nbr", "#", "code", "key", "ref"})
_COUNTER_WORDS = frozenset({"index", "idx", "seq", "serial", "unnamed", "s", "sl", "sr", "0"})
_KEY_WORDS = frozenset({"unique", "primary", "foreign", "surrogate", "reference", "tracking"})
_NUMBERED = ENTITIES | GROUPS | names.abbreviations(ENTITIES | GROUPS)
_QUANTITIES = MEASURES | names.RESPONSES | names.TOLLS | names.PERSONAL
_NEARBY_COLUMNS = 30
_KEY_COLUMNS = 4
_LONGEST_CYCLE = 31
"""Hours and days of the month also count from 1, evenly."""
_LONGEST_SCALE = 100
"""A table may be sorted by a score that takes every value up to this."""


def is_identifier(table: Table, column: Column) -> bool:
    """Whether a category or a column of numbers names the rows."""
    words = _split_suffix(words_of(column.name))
    if column.kind == "category":
        rows, levels = len(table.frame), len(column.levels)
        present = rows - table.missing[column.name]
        least = 3 if _says_id(words) or _says_numbered(words) else 8
        unique = levels >= least and levels > UNIQUE_SHARE * present and present > rows / 2
        return unique and not column.ordered
    is_plain_number = column.kind == "number" and not (column.clock or column.unit)
    return is_plain_number and _numbers_identify(table, column, words)


def _numbers_identify(table: Table, column: Column, words: list[str]) -> bool:
    values = table.values(column)[:_SAMPLED_ROWS]
    values = values[np.isfinite(values)]
    if not len(values) or (values != np.floor(values)).any():
        return False
    distinct = pd.unique(values)
    unique = len(distinct) > UNIQUE_SHARE * len(values)
    # "Loan" alone is an amount if its values are round.
    is_round = len(words) == 1 and words[0] in ENTITIES and not (distinct % 10).any()
    if _says_id(words) or (_says_numbered(words) and not is_round):
        return unique or len(distinct) > MOST_GROUPS
    is_axis = len(words) <= 2 and all(len(word) == 1 for word in words)
    are_years = values.min() >= 1700 and values.max() <= 2100
    if not unique:
        may_be_groups = len(distinct) > MOST_GROUPS and not (is_axis or are_years or is_round)
        return may_be_groups and _numbers_groups(table, column, values, len(distinct), words)
    if len(words) == 1 and words[0] in GROUPS and len(values) > MOST_GROUPS:
        return True
    first = column is table.columns[0]
    if first and UNNAMED.fullmatch(column.name) and table.reading.header_row != 0:
        return True
    rising = len(values) >= SHORTEST_COUNTER and bool((np.diff(values) > 0).all())
    if (
        words
        and words[-1] in _NUMBER_WORDS
        and (rising or _same_width(values) or _dealt_out(values))
    ):
        return True
    if is_axis or MEASURES.intersection(words) or len(table.columns) <= 2:
        return False
    if rising and values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1:
        return first or len(values) > MOST_GROUPS
    return len(distinct) == len(values) and not are_years and _dealt_out(values)


def _numbers_groups(
    table: Table, column: Column, values: Floats, groups: int, words: list[str]
) -> bool:
    """Whether a number that repeats names groups of rows, such as one patient's visits.

    A group's rows lie together. So do those of a table sorted by a measurement, so it also takes
    a group's name, groups of one size counted from 1, or a column that describes the groups. With
    both the name and the count, the rows may lie anywhere. Among a table's first columns, where
    keys go, the count is enough if the groups are of one size, or many and either together or
    described by two other columns, as a product's number is by its size and colour.
    """
    is_named = len(words) == 1 and words[0] in GROUPS
    is_counted = values.min() == 1 and values.max() <= 1.1 * groups
    starts = values[1:] != values[:-1]
    together = np.count_nonzero(starts) <= 1.1 * groups
    if is_named and (is_counted or together):
        return True
    if _QUANTITIES.intersection(words):
        return False
    is_key = is_counted and groups > _LONGEST_CYCLE and column in table.columns[:_KEY_COLUMNS]
    is_even = is_counted and not np.ptp(np.unique(values, return_counts=True)[1])
    if is_key and (is_even or (together and groups > _LONGEST_SCALE)):
        return True
    if is_key and groups > _LONGEST_SCALE and _is_lookup_key(table, column):
        return True
    if not together or np.count_nonzero(np.diff(values) < 0) > groups / 20:
        return False
    if is_even:
        return True
    if len(values) < min(len(table.frame), _SAMPLED_ROWS):
        return False
    nearby = [c for c in table.columns[:_NEARBY_COLUMNS] if c.kind != "text"]
    return any(_describes_groups(table.values(c)[: len(values)], starts) for c in nearby)


def _is_lookup_key(table: Table, column: Column) -> bool:
    """Whether two other columns could have been looked up by this number."""
    keys = table.values(column)[:_SAMPLED_ROWS]
    order = np.argsort(keys)[: np.count_nonzero(~np.isnan(keys))]
    starts = np.diff(keys[order]) != 0
    if starts.mean() > 0.5:
        return False
    nearby = [c for c in table.columns[:_NEARBY_COLUMNS] if c.kind != "text"]
    return sum(_describes_groups(table.values(c)[order], starts) for c in nearby) >= 2


def _describes_groups(values: Floats, starts: np.ndarray) -> bool:
    """Whether a column is fixed within each group, and goes up and down between them."""
    rises, falls = values[1:] > values[:-1], values[1:] < values[:-1]
    turns = min(int(rises.sum()), int(falls.sum()))
    return turns >= max(5, int(starts.sum()) / 10) and not (rises | falls)[~starts].any()


def _split_suffix(words: list[str]) -> list[str]:
    """Part an ending that is run into its word: "CLIENTNUM" and "caseid", but not "lipid"."""
    for suffix in ("id", *_NUMBER_WORDS):
        if words and words[-1].endswith(suffix) and words[-1][: -len(suffix)] in _NUMBERED:
            return [*words[:-1], words[-1][: -len(suffix)], suffix]
    return words


def _says_id(words: list[str]) -> bool:
    """As in "PassengerId", "id_student" and, with the suffix that a join adds, "user_id_x"."""
    has_suffix = words[-2:-1] == ["id"] and len(words[-1]) == 1
    return bool(words) and (words[-1] in _ID_WORDS or words[0] == "id" or has_suffix)


def _says_numbered(words: list[str]) -> bool:
    """As in "Policy Number" and "S.No", but not "Number of orders" or "Mach number"."""
    if all(word in _NUMBER_WORDS | _COUNTER_WORDS for word in words):
        return words not in ([], ["s"], ["0"], ["number"], ["num"])
    if len(words) == 1:
        return words[0] in ENTITIES and (words[0] == "obs" or not words[0].endswith("s"))
    return words[-1] in _NUMBER_WORDS and words[-2] in _NUMBERED | _NUMBER_WORDS | _KEY_WORDS


def _same_width(values: Floats) -> bool:
    """Whether every value has the same number of digits, and five or more."""
    low, high = values.min(), values.max()
    return bool(low >= 10_000 and len(str(int(low))) == len(str(int(high))))


def _dealt_out(values: Floats) -> bool:
    """Whether values lie too close together, for how seldom they repeat, to have been measured."""
    steps = np.diff(np.sort(values))
    return bool((steps == 1).sum() >= FEWEST_NEIGHBOURS + 10 * (steps == 0).sum())
