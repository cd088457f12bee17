"""A column at a glance, in a size that does not grow with the table."""

from dataclasses import dataclass

import numpy as np

from explorer.schema import Column
from explorer.tables.table import Table

BARS = 12


@dataclass(frozen=True)
class Profile:
    """A column's counts of missing and distinct values, and a small histogram."""

    missing: int
    distinct: int
    counts: tuple[int, ...]
    """The bars of the distribution."""
    labels: tuple[str, ...] = ()
    """For categories and text, each bar's value: the commonest first, unless they have an order."""
    edges: tuple[float, ...] = ()
    """For numbers and dates, the bounds of the bars in engine values, from least to greatest."""
    other: int = 0
    """Cells in no bar: rarer categories, or infinities."""


def profile(table: Table, column: Column) -> Profile:
    cells, missing = table.frame[column.name], table.missing[column.name]
    present = len(cells) - missing
    if column.kind in ("category", "text"):
        uses = cells.value_counts(sort=not column.ordered)
        shown = uses.iloc[:BARS]
        labels = tuple(map(str, shown.index))
        other = present - int(shown.sum())
        return Profile(missing, int((uses > 0).sum()), tuple(shown.tolist()), labels, other=other)
    values = table.values(column)
    finite = np.sort(values[np.isfinite(values)])
    distinct = len(np.unique(values[np.isinf(values)]))
    if not len(finite):
        return Profile(missing, distinct, (), other=present)
    distinct += 1 + int(np.count_nonzero(finite[1:] != finite[:-1]))
    # Weighing the ends cannot overflow, as their difference can.
    shares = np.linspace(0, 1, min(BARS, distinct) + 1)
    edges = np.maximum.accumulate(finite[0] * (1 - shares) + finite[-1] * shares)
    counts = np.diff(np.r_[0, np.searchsorted(finite, edges[1:-1]), len(finite)])
    other = present - len(finite)
    return Profile(missing, distinct, tuple(counts.tolist()), (), tuple(edges.tolist()), other)
