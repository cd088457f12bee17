"""What each column is good for: the task that it sets, and whether it can be a feature."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from explorer.arrays import Floats
from explorer.problem.identifiers import is_identifier
from explorer.problem.names import words_of
from explorer.schema import Column, Task
from explorer.tables.limits import MAX_CLASSES
from explorer.tables.table import Table

MOST_NUMBERED_CLASSES = 10

EMPTY = "is empty"
CONSTANT = "has only one value"
IDENTIFIER = "looks like an ID"
FREE_TEXT = "is free text or an ID"
IGNORED = "is marked in the file as not a feature"

_CLASS_NAMES = ("label", "class", "class label", "digit", "species")


def guess_task(column: Column, values: Floats) -> Task:
    """Classification for words, two numbers, or a few whole ones that repeat; else regression."""
    if column.kind != "number":
        return "classification"
    if len(np.unique(values[:5000])) > MAX_CLASSES:
        return "regression"
    distinct = pd.unique(values)
    count, rows = len(distinct), len(values)
    if count <= 2:
        return "classification"
    named_class = " ".join(words_of(column.name)) in _CLASS_NAMES
    most = MAX_CLASSES if named_class else MOST_NUMBERED_CLASSES
    if count > most or not np.isfinite(distinct).all() or (distinct % 1).any():
        return "regression"
    repeats = count <= rows / 2 or (count < rows and np.ptp(distinct) < MOST_NUMBERED_CLASSES)
    return "classification" if repeats else "regression"


def unusable(table: Table, columns: Iterable[Column] | None = None) -> dict[str, str]:
    """The columns that are not features unless the user asks, each with the reason."""
    flaws = {c.name: _flaw(table, c) for c in (table.columns if columns is None else columns)}
    return {name: flaw for name, flaw in flaws.items() if flaw}


def _flaw(table: Table, column: Column) -> str | None:
    """Why a column is no use as a feature, or None."""
    missing = table.missing[column.name]
    if missing == len(table.frame):
        return EMPTY
    if column.kind == "text":
        return FREE_TEXT
    if column.name in table.reading.ignored:
        return IGNORED
    if column.kind == "category":
        constant = len(column.levels) == 1 and not missing
    else:
        values = table.values(column)
        constant = values[0] == values[-1] and (values == values[0]).all()
    if constant:
        return CONSTANT
    return IDENTIFIER if is_identifier(table, column) else None
