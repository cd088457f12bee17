"""What each column is good for: the likely target, and the columns that cannot be features."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from explorer.arrays import Floats
from explorer.schema import Column, Task
from explorer.tables.formats.header import UNNAMED
from explorer.tables.limits import MAX_CLASSES
from explorer.tables.table import Table

TINY_ROWS = 20
"""Below this, values that never repeat are no sign of an ID."""
MOST_NUMBERED_CLASSES = 10

EMPTY = "is empty"
CONSTANT = "has only one value"
IDENTIFIER = "looks like an ID"
FREE_TEXT = "is free text or an ID"

_CLASS_NAMES = ("label", "class", "class label", "digit", "species")
_TARGET_NAMES = (
    *("target", "survived", "label", "outcome", "churn", "churned", "exited", "attrition"),
    *("diagnosis", "class", "class label", "species", "y", "is fraud", "loan status"),
)
"""The likeliest first."""
_LAST_NAMES = {"result", "response", "prediction", "price", "quality", "status", "default"}
_CALENDAR_NAMES = {
    f"{part}{suffix}"
    for part in ("year", "quarter", "month", "week", "day", "weekday")
    for suffix in ("", " name", " number")
}
_ID_NAME = re.compile(r"(^| )(id|uuid|guid)$|^id |(customer|user|patient|row)id$")
_COUNTER_NAME = re.compile(
    r"(index|idx|row|key|no|nr|#|unnamed 0|s no|sl no|sr no|serial( no)?)"
    r"|(row|serial|case|record|account|customer|order|invoice|ticket|phone|sample code) (number|no)"
)
_AXIS_NAME = re.compile(r"[xt] ?\d?|.*(time|age|year|month|week|day|hour|step|size|dose).*")


def words_of(name: str) -> str:
    """A name as lower-case words: "PassengerId" and "passenger_ID" give "passenger id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.sub(r"[^\w#]|_", " ", spaced).lower().split())


def guess_target(table: Table) -> Column:
    """A column with a well-known name, or else the last that a tree could predict."""
    names = {words_of(column.name): column for column in table.columns}
    last = table.columns[-1]
    known = [names[name] for name in _TARGET_NAMES if name in names]
    if "x" in names and words_of(last.name) != "y":
        known = [column for column in known if column is not names.get("y")]
    if last in known or words_of(last.name) in _LAST_NAMES:
        known.insert(0, last)
    # An export often ends in the parts of its date, which the date itself would give away.
    parts = _CALENDAR_NAMES if any(c.kind == "date" for c in table.columns) else set()
    others = sorted(table.columns, key=lambda c: words_of(c.name) not in parts)
    for column in [*known, *reversed(others)]:
        if column.kind in ("number", "category") and len(column.levels) <= MAX_CLASSES:
            flaw = _flaw(table, column)
            small = len(table.frame) < TINY_ROWS or len(table.columns) <= 2
            if flaw is None or (flaw == CONSTANT and (small or column in known)):
                return column
            if flaw == IDENTIFIER and small and column is last and column.kind == "category":
                return column
    return last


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
    most = MAX_CLASSES if words_of(column.name) in _CLASS_NAMES else MOST_NUMBERED_CLASSES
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
    rows = len(table.frame)
    present = rows - table.missing[column.name]
    if not present:
        return EMPTY
    if column.kind == "text":
        return FREE_TEXT
    name = words_of(column.name)
    if column.kind == "category":
        levels = len(column.levels)
        if levels == 1 and present == rows:
            return CONSTANT
        named = bool(_ID_NAME.search(name) or _COUNTER_NAME.fullmatch(name))
        least = 3 if named else 8
        unique = levels >= least and levels > 0.9 * present and present > rows / 2
        return IDENTIFIER if unique and not column.ordered else None
    values = table.values(column)
    if values[0] == values[-1] and (values == values[0]).all():
        return CONSTANT
    first = column is table.columns[0]
    is_id = column.kind == "number" and _is_row_id(table, name, values, first)
    return IDENTIFIER if is_id else None


def _is_row_id(table: Table, name: str, values: Floats, first: bool) -> bool:
    """Whether a column of numbers names the rows instead of measuring them."""
    is_id = bool(_ID_NAME.search(name))
    is_index = first and bool(UNNAMED.fullmatch(name)) and table.reading.header_row != 0
    if is_id or is_index or _COUNTER_NAME.fullmatch(name):
        values = values[np.isfinite(values)]
        if (values != np.floor(values)).any():
            return False
        count = len(pd.unique(values[:100_000]))
        return count > 0.9 * min(len(values), 100_000) or (is_id and count > TINY_ROWS)
    # A first column that counts 1, 2, 3 down the page.
    counts = first and len(values) >= 50 and values[0] in (0, 1) and len(table.columns) > 2
    return bool(counts and not _AXIS_NAME.fullmatch(name) and (np.diff(values) == 1).all())
