"""Ranks a table's columns by how likely each is to be the one to predict.

Each kind of evidence gives a column points, and the points are added. The weights were set on the
development tables of `benchmarks/first_tree.py`.
"""

from collections import Counter

import numpy as np
import pandas as pd

from explorer.arrays import Floats
from explorer.problem import names, roles
from explorer.problem.names import words_of
from explorer.schema import Column
from explorer.tables.limits import MAX_CLASSES
from explorer.tables.table import Table

MOST_TARGETS = 5
SAMPLED_ROWS = 2000
SHORTLIST = 60
"""Only this many columns, the likeliest so far, are judged by their values."""
FEW_VALUES = 10
TINY_ROWS = 20
"""In a table with fewer rows, a column that never varies or never repeats may be the target."""

_IDENTITY = 0.99
"""A number explained this well is arithmetic on others, such as the last of a set of dummies."""
_ENDINGS = tuple(word for word in names.AMOUNTS | names.ROLES | names.EVENTS if len(word) > 3)


def likely_targets(table: Table) -> tuple[str, ...]:
    """The names of the likeliest targets, best first. One that the file declares always leads."""
    return tuple(dict.fromkeys([*_declared(table), *_ranked(table)]))[:MOST_TARGETS]


def is_guessed(table: Table) -> bool:
    """Whether the default target is a guess, and not the one that the file declares."""
    return not _declared(table)


def guess_target(table: Table) -> Column:
    """The first of `likely_targets`, without ranking the rest if the file declares it."""
    return table.column((_declared(table) or _ranked(table))[0])


def _declared(table: Table) -> list[str]:
    """The target that the file names, if a tree can predict it. Weka's is the last by custom."""
    name = table.reading.target
    if name is None and table.reading.format == "ARFF":
        name = table.columns[-1].name
    return [c.name for c in table.columns if c.name == name and _is_kind(c)]


def _ranked(table: Table) -> list[str]:
    flaws = roles.unusable(table)
    candidates = [c for c in table.columns if _can_be_target(table, c, flaws.get(c.name))]
    if not candidates:
        return [table.columns[-1].name]
    rows = len(table.frame)
    sample = table if rows <= SAMPLED_ROWS else _sample(table)
    stems = Counter(word for c in table.columns for word in words_of(c.name)[:1])
    points = _position_points(table, candidates)
    counts = {c.name: _count_values(sample.values(c)) for c in candidates}
    for column in candidates:
        count = counts[column.name]
        points[column.name] += (
            _name_points(table, column, count, stems)
            + _kind_points(column, count)
            - 6 * table.missing[column.name] / rows
        )
    categories = [c for c in candidates if c.kind == "category"]
    classes = categories or [c for c in candidates if counts[c.name] <= FEW_VALUES]
    if len(classes) == 1 and len(candidates) > 3:
        points[classes[0].name] += 1.2  # The one column of classes among measurements.
    shortlist = sorted(candidates, key=lambda c: -points[c.name])[:SHORTLIST]
    for column, share in zip(shortlist, _predictability(sample, shortlist), strict=True):
        points[column.name] += 2.5 * share
    return sorted((c.name for c in shortlist), key=lambda name: -points[name])


def _sample(table: Table) -> Table:
    rows = np.random.default_rng(0).choice(len(table.frame), SAMPLED_ROWS, replace=False)
    return Table(table.name, table.frame.take(rows), table.columns)


def _count_values(values: Floats) -> int:
    return len(pd.unique(values[~np.isnan(values)]))


def _is_kind(column: Column) -> bool:
    """Whether a tree can predict this kind of column."""
    return column.kind in ("number", "category") and len(column.levels) <= MAX_CLASSES


def _can_be_target(table: Table, column: Column, flaw: str | None) -> bool:
    if not _is_kind(column):
        return False
    small = len(table.frame) < TINY_ROWS or len(table.columns) <= 2
    if flaw == roles.CONSTANT:
        return small or " ".join(words_of(column.name)) in names.ROLES | names.EVENTS | {"class"}
    if flaw == roles.IDENTIFIER:
        return small and column is table.columns[-1] and column.kind == "category"
    return flaw is None


def _position_points(table: Table, candidates: list[Column]) -> dict[str, float]:
    """People put the target at one end, give or take IDs and notes. A telling name counts more."""
    points = dict.fromkeys((c.name for c in table.columns), 0.0)
    filled = [c for c in candidates if table.missing[c.name] < len(table.frame) / 2] or candidates
    # An export often starts or ends with the parts of a date.
    filled = [c for c in filled if not _is_calendar_part(c)] or filled
    points[filled[0].name] = 1.6
    points[filled[-1].name] = 1.8
    return points


def _name_points(table: Table, column: Column, count: int, stems: Counter[str]) -> float:
    """Points for the most telling word, which counts for less beside one that tells nothing.

    `stems` counts the first words of the table's names. Columns named as a series (V1, V2, V3 or
    cost.bus, cost.car, cost.rail) are inputs, unless a later word says otherwise.
    """
    words = [word for word in words_of(column.name) if word not in names.FILLERS]
    if words == ["y"]:
        return 0.0 if stems["x"] == 1 and column is not table.columns[-1] else 6.0
    in_series = len(words) > 1 and stems[words[0]] >= 3
    each = [_word_points(word, count) for word in words]
    best = max(each[in_series:], default=0.0)
    if names.ESTIMATES.intersection(words):
        return best / 2 - 1.0
    if names.BACKGROUND.intersection(words) and best < 3:
        return -1.5
    if best:
        return best if all(each) else 0.75 * best
    return -1.5 if in_series or _is_calendar_part(column) else 0.0


def _is_calendar_part(column: Column) -> bool:
    """As "Year" and "Month Name" are, but not a span such as "Days" or "Days to ship"."""
    words = [word for word in words_of(column.name) if word not in ("name", "number", "of")]
    return bool(words) and all(w in names.CALENDAR and not w.endswith("s") for w in words)


def _word_points(word: str, count: int) -> float:
    """Points for one word in the name of a column with `count` different values."""
    few = count <= FEW_VALUES
    if word in names.ROLES:
        return 7.0
    if word in names.EVENTS:
        return 5.5 if count <= 2 else 4.0 if few else 1.0
    if word in names.CONDITIONS:
        return 3.5 if few else 1.0
    if word in names.VERDICTS:
        return 2.9 if few else 2.0
    if word in names.RETURNS and not few:
        return 3.4
    if word in names.AMOUNTS:
        return 2.75 if few else 2.9
    # Run-together names, such as "lwage" and "saleprice".
    return 1.5 if word.endswith(_ENDINGS) else 0.0


def _kind_points(column: Column, count: int) -> float:
    """Two classes are the commonest target, and dozens are rare."""
    if column.kind == "category" and count > FEW_VALUES:
        return -1.0 if count <= 2 * FEW_VALUES else -2.0
    if column.clock == "hh:mm":
        return -2.0
    return 0.3 if count == 2 else 0.0


def _predictability(table: Table, columns: list[Column]) -> Floats:
    """For each column, how much of it the others explain, from 0 to 1.

    What a single other column explains counts for little: that marks a near copy, while a target
    draws on several. One inverse of the correlation matrix gives every column's linear fit.
    """
    blocks = [_as_numbers(table.values(column), column) for column in columns]
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    Z = np.hstack(blocks)
    rows, width = Z.shape
    if rows < width + TINY_ROWS:
        return np.zeros(len(columns))
    Z = Z - Z.mean(axis=0)
    Z /= np.maximum(np.linalg.norm(Z, axis=0), 1e-12)
    correlation = Z.T @ Z
    np.fill_diagonal(correlation, 1.001)  # Keeps exact copies invertible.
    precision = np.linalg.inv(correlation)
    shares = np.zeros(len(columns))
    for j in np.unique(owner):
        own = owner == j
        unexplained = np.diag(np.linalg.inv(precision[np.ix_(own, own)])).mean()
        explained = 1 - unexplained * (rows - 1) / (rows - 1 - np.count_nonzero(~own))
        by_one = np.bincount(owner, (correlation[own] ** 2).mean(axis=0) * ~own).max()
        if explained < _IDENTITY or columns[j].kind == "category":
            shares[j] = np.sqrt(max(explained - 0.8 * min(by_one, 1), 0))
    return shares


def _as_numbers(values: Floats, column: Column) -> Floats:
    """Ranks, or for a category an indicator for each of its commonest levels but one."""
    if column.kind == "category" and not column.ordered:
        levels = pd.Series(values).value_counts().index.to_numpy()[:-1][:5]
        return (values[:, None] == levels).astype(np.float64)
    ranks = pd.Series(values).rank(pct=True).fillna(0.5)
    return np.asarray(ranks, dtype=np.float64)[:, None]
