"""One number for how good some predictions are, from totals that add up over a tree's leaves."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats
from explorer.cart.r_squared import r_squared_from_mse
from explorer.evaluation.choices import METRICS, Metric
from explorer.schema import Column, ExplorerError


class Totals(NamedTuple):
    """Sums of shape (trees, classes), by the class predicted. Regression has one column."""

    amount: Floats
    """Rows predicted rightly or, for regression, the sum of squared errors."""
    rows: Floats


@dataclass(frozen=True)
class Scorer:
    """A metric to rank models by. Every row counts once, whatever its weight in training."""

    metric: Metric
    positive: int | None = None
    """The class whose F1 counts; None takes the mean over classes."""
    target: Column = field(default=Column(""), compare=False, repr=False)
    """Gives an error its unit."""

    @property
    def sign(self) -> int:
        """A score times this is higher when it is better."""
        return -1 if self.metric in ("rmse", "mse") else 1

    @property
    def classifies(self) -> bool:
        return self.metric not in METRICS["regression"]

    def of_totals(self, totals: Totals, actual: np.ndarray) -> Floats:
        """A score for each tree, all on the rows whose true answers are `actual`."""
        if self.metric == "accuracy":
            return totals.amount.sum(axis=1) / len(actual)
        if self.metric == "mse":
            return totals.amount[:, 0] / len(actual)
        if self.metric == "rmse":
            return np.sqrt(totals.amount[:, 0] / len(actual))
        if self.metric == "r2":
            if len(actual) < 2:
                raise ExplorerError(
                    "R² needs at least 2 rows in each fold. Use fewer folds, or RMSE."
                )
            return r_squared_from_mse(totals.amount[:, 0] / len(actual), actual, force_finite=True)
        support = np.bincount(actual, minlength=totals.amount.shape[1])
        if self.metric == "balanced_accuracy":
            return (totals.amount / np.maximum(support, 1)).sum(axis=1) / np.count_nonzero(support)
        involved = totals.rows + support
        f1 = 2 * totals.amount / np.maximum(involved, 1)
        if self.positive is not None:
            return f1[:, self.positive]
        return f1.sum(axis=1) / np.count_nonzero(involved, axis=1)

    def of_predictions(self, predicted: np.ndarray, actual: np.ndarray) -> float:
        if self.classifies:
            width = max(predicted.max(), actual.max(), self.positive or 0) + 1
            amount = np.bincount(predicted, predicted == actual, width).astype(np.float64)
            rows = np.bincount(predicted, minlength=width).astype(np.float64)
        else:
            amount, rows = np.sum((predicted - actual) ** 2, keepdims=True), np.ones(1)
        return float(self.of_totals(Totals(amount[None], rows[None]), actual)[0])
