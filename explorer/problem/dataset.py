"""A table with its target and features chosen, as the numbers that the engine takes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from explorer.arrays import Floats, Ints
from explorer.cart.weights import total_weight
from explorer.columns import describe, level_name
from explorer.problem.roles import guess_task
from explorer.problem.targets import guess_target, likely_targets
from explorer.quantities import value_text
from explorer.schema import Column, ExplorerError, Notice, Task
from explorer.settings import Settings
from explorer.tables.cells.categories import MAX_LEVELS
from explorer.tables.formulas.binding import expression_of
from explorer.tables.limits import MAX_CLASSES
from explorer.tables.table import Table
from explorer.text import counted, quoted

LARGEST_TARGET = 1e150
"""The square of a larger number overflows."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows that have a target, as the arrays `X` and `y` with their columns."""

    table: Table
    rows: Ints
    """For each row here, its position in the table: rows with no target are left out."""
    features: tuple[Column, ...]
    X: Floats
    """Shape (rows, features), column-major, in engine values (see `schema.Column`)."""
    target: Column
    """For classification a category whose levels are the classes."""
    y: np.ndarray
    """Class codes (int64), or the numbers to predict (float64)."""
    task: Task
    notices: tuple[Notice, ...] = ()
    left_out: tuple[tuple[str, str], ...] = ()
    """Each column that the default choice of features leaves out, and why ("looks like an ID")."""
    weight: Column | None = None
    weights: Floats | None = None
    """The column that says how much each row counts in training, and its values."""

    def weights_of(self, rows: Ints) -> Floats | None:
        """The weights of these rows, if they have any. Those of a test file have none."""
        start = self.table.test_start
        if self.weights is None or (start and (self.rows[rows] >= start).any()):
            return None
        return self.weights[rows]

    def line_name(self, row: int) -> str:
        """As `Table.line_names`, for a position in the dataset."""
        return self.table.line_names(self.rows[[row]])[0]


def guessed_targets(table: Table, weight: str | None) -> tuple[str, ...]:
    """The `likely_targets`, with the column of weights last."""
    last = weight and table.column(weight).name
    return tuple(sorted(likely_targets(table), key=lambda name: name == last))


def choose_target(table: Table, settings: Settings) -> tuple[Column, Task]:
    """The column to predict, as the table has it, and the task."""
    column = guess_target(table) if settings.target is None else table.column(settings.target)
    if settings.target is None and settings.weight:
        column = table.column(guessed_targets(table, settings.weight)[0])
    name = quoted(column.name)
    if table.missing[column.name] == len(table.frame):
        raise ExplorerError(f"Column {name} is empty, so it cannot be predicted. Choose another.")
    if column.kind == "date":
        raise ExplorerError(
            f"Column {name} holds dates, and a tree predicts a class or a number. Choose another "
            "target, or change this column's kind to category."
        )
    if column.kind != "number":
        if settings.task == "regression":
            example = quoted(str(table.frame[column.name].dropna().iloc[0]))
            raise ExplorerError(
                f"Regression needs numbers, but column {name} holds values such as {example}. "
                "Choose classification, or change the column's kind to number."
            )
        return column, "classification"
    values = table.values(column)
    return column, settings.task or guess_task(column, values[~np.isnan(values)])


def with_target(table: Table, column: Column, task: Task, weight: Column | None = None) -> Dataset:
    """The rows that have a target and any weight, as a dataset with no features yet."""
    if column.kind == "text":
        _check_classes(column, table.frame[column.name].nunique())
        column = as_feature(table, column)
    values = table.values(column)
    blank = np.isnan(values)
    too_large = np.abs(values) > LARGEST_TARGET if task == "regression" else np.zeros_like(blank)
    rows = np.flatnonzero(~(blank | too_large))
    notices = tuple(
        Notice(
            f"Left out {counted(int(chosen.sum()), 'row')} where {quoted(column.name)} is {state}.",
            warning=bool(chosen.mean() > 0.1),
            topic="no-target",
        )
        for chosen, state in ((blank, "missing"), (too_large, "infinite or too large"))
        if chosen.any()
    )
    if not len(rows):
        raise ExplorerError(f"Column {quoted(column.name)} has no finite number to predict.")
    weights = None
    if weight:
        rows, weights, said = _weighted(table, weight, rows, task)
        notices += said
    y: np.ndarray = values if len(rows) == len(values) else values[rows]
    if task == "classification":
        if column.kind == "number":
            distinct = np.sort(pd.unique(y))
            _check_classes(column, len(distinct))
            y = np.searchsorted(distinct, y)
            name_of = partial(value_text, column) if column.clock else level_name
            levels = tuple(map(name_of, distinct.tolist()))
            column = Column(column.name, "category", levels, formula=column.formula)
        elif table.preparation:  # A band may be empty, or a filter may have emptied a class.
            present, y = np.unique(y, return_inverse=True)
            levels = tuple(column.levels[int(code)] for code in present)
            column = replace(column, levels=levels)
        _check_classes(column, len(column.levels))
        y = y.astype(np.int64)
    X = np.empty((len(rows), 0), order="F")
    return Dataset(table, rows, (), X, column, y, task, notices, weight=weight, weights=weights)


def _weighted(
    table: Table, column: Column, rows: Ints, task: Task
) -> tuple[Ints, Floats, tuple[Notice, ...]]:
    """Those of `rows` that weigh anything, their weights, and notices that say so."""
    name = quoted(column.name)
    if column.kind != "number":
        raise ExplorerError(f"Weights must be numbers, and column {name} is not. Choose another.")
    # Scores count rows, so those of a test file need no weight.
    weights = np.where(rows < (table.test_start or np.inf), table.values(column)[rows], 1.0)
    if (bad := (weights < 0) | np.isinf(weights)).any():
        raise ExplorerError(
            f"A weight cannot be negative or infinite, but {name} is {weights[bad][0]:g} on line "
            f"{table.line_names(rows[bad][:1])[0]}. Leave such rows out, or choose another column."
        )
    kept = weights > 0
    if not kept.any():
        raise ExplorerError(f"No row has a weight above 0 in {name}. Choose another column.")
    total_weight(weights[kept])
    answers = "answers" if task == "classification" else "every mean"
    text = (
        f"Rows are weighted by {name}. The weights set the splits and {answers}; counts, rates and "
        "scores are of rows, unless they say otherwise."
    )
    notices = [Notice(text, topic="weight")]
    if not kept.all():
        text = f"Left out {counted(int((~kept).sum()), 'row')} where {name} is 0 or missing."
        notices.append(Notice(text, warning=bool(kept.mean() < 0.9), topic="weight"))
    return rows[kept], weights[kept], tuple(notices)


def with_features(dataset: Dataset, features: tuple[Column, ...]) -> Dataset:
    return replace(dataset, features=features, X=dataset.table.matrix(features, dataset.rows))


def as_feature(table: Table, column: Column) -> Column:
    """The column as a tree can use it: free text, which the user insists on, as a category."""
    if column.kind != "text":
        return column
    cells = table.frame[column.name]
    if cells.nunique() > MAX_LEVELS:
        raise ExplorerError(
            f"Column {quoted(column.name)} has {cells.nunique():,} different values, and a tree "
            f"can use at most {MAX_LEVELS:,}. Leave it out."
        )
    column, formula = describe(column.name, cells), column.formula
    if formula:  # Only a renaming gives free text. New rows are to be read by these levels.
        source = replace(column, name=formula.inputs[0].name)
        formula = replace(formula, inputs=(source,), expression=expression_of(source))
    return replace(column, formula=formula)


def _check_classes(column: Column, count: int) -> None:
    if count > MAX_CLASSES:
        remedy = "Choose regression, or" if column.kind == "number" else "Choose"
        raise ExplorerError(
            f"Column {quoted(column.name)} has {count:,} different values, and the limit is "
            f"{MAX_CLASSES} classes. {remedy} another target."
        )
