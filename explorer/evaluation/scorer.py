"""One number for how good some predictions are, from totals that add up over a tree's leaves."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.model import Model
from explorer.cart.r_squared import r_squared_from_mse
from explorer.evaluation.choices import METRICS, OF_PROBABILITIES, Metric
from explorer.evaluation.probabilities import auc_of_rows, brier_losses, log_losses
from explorer.schema import Column, ExplorerError


class Totals(NamedTuple):
    """Sums of shape (trees, classes), by the class predicted. Regression has one column."""

    amount: Floats
    """Rows predicted rightly or, for a score of errors or probabilities, the sum of losses."""
    rows: Floats


@dataclass(frozen=True)
class Scorer:
    """A metric to rank models by. Every row counts once, whatever its weight in training."""

    metric: Metric
    positive: int | None = None
    """The class whose F1 or AUC counts; None takes the mean over classes."""
    target: Column = field(default=Column(""), compare=False, repr=False)
    """Gives an error its unit."""

    @property
    def sign(self) -> int:
        """A score times this is higher when it is better."""
        return -1 if self.metric in ("rmse", "mse", "log_loss", "brier") else 1

    @property
    def classifies(self) -> bool:
        return self.metric not in METRICS["regression"]

    @property
    def needs_probabilities(self) -> bool:
        return self.metric in OF_PROBABILITIES

    def of_model(self, model: Model, leaves: Ints, actual: np.ndarray) -> float:
        """The score of a tree on the rows that reach these leaves."""
        if self.needs_probabilities:
            return self.of_probabilities(model.rates, leaves, actual)
        return self.of_predictions(model.answers[leaves], actual)

    def of_probabilities(self, rates: Floats, leaves: Ints, actual: Ints) -> float:
        """The score of giving each row the `rates` of its leaf. An undefined AUC is 0.5."""
        if self.metric == "auc":
            return float(np.nan_to_num(auc_of_rows(rates, leaves, actual, self.positive), nan=0.5))
        losses = log_losses if self.metric == "log_loss" else brier_losses
        return float(losses(rates, leaves, actual).mean())

    def of_guessing(self, known: np.ndarray, actual: np.ndarray, classes: int) -> float:
        """The score on `actual` of ignoring the features, and knowing only the answers `known`."""
        if not self.classifies:
            return self.of_predictions(np.full(len(actual), known.mean()), actual)
        rates = np.bincount(known, minlength=classes) / len(known)
        if self.needs_probabilities:
            return self.of_probabilities(rates[None], np.zeros_like(actual), actual)
        if self.metric == "f1" and self.positive is None:
            return 1 / len(np.unique(actual))  # Guessing at random beats any one answer.
        guess = rates.argmax() if self.positive is None else self.positive
        return self.of_predictions(np.full(len(actual), guess), actual)

    def chance_error(self, actual: np.ndarray) -> float:
        """The standard error of AUC or balanced accuracy for a useless tree on these rows.

        It is 0 for other scores, on which a tree that fits noise tends to lose to guessing.
        """
        if self.metric not in ("auc", "balanced_accuracy") or np.ptp(actual) == 0:
            return 0.0
        members = np.bincount(actual)
        if self.positive is not None and (actual == self.positive).any():
            members = members[[self.positive]]
        members, rows = members[members > 0], len(actual)
        if self.metric == "auc":
            return float(np.sqrt((rows + 1) / (12 * members * (rows - members))).mean())
        return float(np.sqrt((len(members) - 1) * np.sum(1 / members)) / len(members) ** 2)

    def of_totals(self, totals: Totals, actual: np.ndarray) -> Floats:
        """A score for each tree, all on the rows whose true answers are `actual`. Not for AUC."""
        if self.metric in ("accuracy", "mse", "log_loss", "brier"):
            return totals.amount.sum(axis=1) / len(actual)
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


def scorer_for(metric: Metric, model: Model) -> Scorer:
    """A scorer for a tree's class of interest, where the metric has one."""
    return Scorer(metric, model.interest if metric in ("f1", "auc") else None, model.target)
