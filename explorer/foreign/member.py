"""One tree of a fitted model, ready to draw."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from explorer.arrays import Floats, Ints
from explorer.cart.model import Model
from explorer.cart.presorted import Presorted
from explorer.problem.dataset import Dataset
from explorer.problem.prepare import Problem
from explorer.run import Run, Study, study_of
from explorer.schema import Column
from explorer.settings import Settings
from explorer.tables.table import Table


@dataclass(frozen=True, eq=False)
class Member:
    """One tree, with the rows that were given. Its cards tell of the rows it was fitted on."""

    model: Model
    """If `model.boosted`, its answers are contributions to a score, not predictions."""
    number: Ints
    """The library's own number for each leaf of `model.tree`."""
    encode: Callable[[Any], Floats]
    """Turns rows, as the fitted model takes them, into the tree's engine values."""
    hidden: frozenset[Literal["rows", "impurity"]]
    """What the library does not record, and the cards must leave out."""
    notes: tuple[str, ...]
    """Plain sentences to show with the tree."""
    X: Floats | None = None
    y: np.ndarray | None = None
    """None unless the tree can be scored: `y` was given, and the tree predicts."""
    fitted_on_rows: bool = False
    """Whether the given rows fill each leaf as the training rows did."""

    def apply(self, X: Any) -> Ints:
        """Each row's leaf, as the model's own library numbers it."""
        return self.number[self.model.tree.apply(self.encode(X))]

    @property
    def scored(self) -> bool:
        """Whether `run` has real outcomes. If not, show none of its scores or actual values."""
        return self.y is not None

    @cached_property
    def run(self) -> Run | None:
        """The tree on the given rows, if any. Unless `scored`, its answers stand in for `y`.

        Every row is in `train`, but call them training rows only if `fitted_on_rows`.
        """
        if self.X is None:
            return None
        model, X, rows = self.model, self.X, np.arange(len(self.X))
        y = model.predict(X) if self.y is None else self.y
        columns = (*model.features, model.target)
        cells = {c.name: _cells(c, values) for c, values in zip(columns, (*X.T, y), strict=True)}
        table = Table("X", pd.DataFrame(cells, copy=False), columns)
        data = Dataset(table, rows, model.features, X, model.target, y, model.task)
        study = _LazyStudy(Problem(data, rows, rows[:0]))
        return Run(study, Settings(criterion=model.tree.criterion, max_depth=None), model)


class _LazyStudy(Study):
    """Sorts its rows only if asked to, as drawing a finished tree never does."""

    def __init__(self, problem: Problem) -> None:
        vars(self).update(problem=problem, _grown={}, _folds={}, _deals={})

    @cached_property
    def training(self) -> Presorted:
        return study_of(self.problem).training


def _cells(column: Column, values: np.ndarray) -> Any:
    """Engine values as a table holds them."""
    if column.kind == "category":
        codes = np.nan_to_num(values, nan=-1).astype(np.int64)
        return pd.Categorical.from_codes(codes, pd.Index(column.levels), validate=False)
    return pd.to_datetime(values, unit="s") if column.kind == "date" else values
