"""A table with its target and features chosen, as the numbers that the engine takes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from explorer.arrays import Floats, Ints
from explorer.columns import describe, level_name
from explorer.problem.roles import guess_task
from explorer.problem.targets import guess_target
from explorer.quantities import value_text
from explorer.schema import Column, ExplorerError, Notice, Task
from explorer.settings import Settings
from explorer.tables.cells.categories import MAX_LEVELS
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

    def line_name(self, row: int) -> str:
        """As `Table.line_names`, for a position in the dataset."""
        return self.table.line_names(self.rows[[row]])[0]


def choose_target(table: Table, settings: Settings) -> tuple[Column, Task]:
    """The column to predict, as the table has it, and the task."""
    column = guess_target(table) if settings.target is None else table.column(settings.target)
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


def with_target(table: Table, column: Column, task: Task) -> Dataset:
    """The rows that have a target, as a dataset with no features yet."""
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
    y: np.ndarray = values if len(rows) == len(values) else values[rows]
    if task == "classification":
        if column.kind == "number":
            distinct = np.sort(pd.unique(y))
            _check_classes(column, len(distinct))
            y = np.searchsorted(distinct, y)
            name_of = partial(value_text, column) if column.clock else level_name
            column = Column(column.name, "category", tuple(map(name_of, distinct.tolist())))
        _check_classes(column, len(column.levels))
        y = y.astype(np.int64)
    return Dataset(table, rows, (), np.empty((len(rows), 0), order="F"), column, y, task, notices)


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
    return describe(column.name, cells)


def _check_classes(column: Column, count: int) -> None:
    if count > MAX_CLASSES:
        remedy = "Choose regression, or" if column.kind == "number" else "Choose"
        raise ExplorerError(
            f"Column {quoted(column.name)} has {count:,} different values, and the limit is "
            f"{MAX_CLASSES} classes. {remedy} another target."
        )
