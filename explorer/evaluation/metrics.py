"""Scores of predictions against the truth. Every row counts once, whatever its weight."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.r_squared import r_squared
from explorer.evaluation.intervals import student_t_95
from explorer.problem.dataset import Dataset

Z_95 = 1.959963984540054


@dataclass(frozen=True, eq=False)
class ClassScores:
    """A classifier's confusion matrix and what follows from it, beside its baseline."""

    held_out: bool
    """False when there are no test rows, and these are the training rows' scores."""
    confusion: Ints
    """Rows are the actual classes and columns the predicted ones."""
    train_accuracy: float
    baseline: float
    """The accuracy of always guessing `baseline_class`, the commonest in training."""
    baseline_class: int

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def correct(self) -> int:
        return int(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return self.correct / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.correct, self.rows)

    @property
    def support(self) -> Ints:
        return self.confusion.sum(axis=1)

    @property
    def precision(self) -> Floats:
        """Each class's precision; NaN if it is never predicted."""
        return _ratio(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> Floats:
        """Each class's recall; NaN if it has no rows."""
        return _ratio(self.confusion.diagonal(), self.support)

    @property
    def f1(self) -> Floats:
        return _ratio(2 * self.confusion.diagonal(), self.support + self.confusion.sum(axis=0))


@dataclass(frozen=True, eq=False)
class RegressionScores:
    """A regressor's R² and errors, beside its baseline."""

    held_out: bool
    rows: int
    r2: float
    interval: tuple[float, float]
    """95% interval of R²; NaN where the rows are too few or all alike."""
    rmse: float
    mae: float
    train_r2: float
    baseline_rmse: float
    """Of always guessing the training mean."""


def score(
    dataset: Dataset, predicted: np.ndarray, train: Ints, test: Ints
) -> ClassScores | RegressionScores:
    held_out = len(test) > 0
    rows = test if held_out else train
    actual, guessed = dataset.y[rows], predicted[rows]
    if dataset.task == "classification":
        classes = len(dataset.target.levels)
        training = confusion_matrix(dataset.y[train], predicted[train], classes)
        commonest = int(training.sum(axis=1).argmax())
        return ClassScores(
            held_out,
            confusion_matrix(actual, guessed, classes),
            train_accuracy=float(training.trace() / len(train)),
            baseline=float(np.mean(actual == commonest)),
            baseline_class=commonest,
        )
    mean = np.full(len(rows), dataset.y[train].mean())
    return RegressionScores(
        held_out,
        len(rows),
        r_squared(actual, guessed),
        r_squared_interval(actual, (actual - guessed) ** 2),
        rmse(actual, guessed),
        mae=float(np.abs(actual - guessed).mean()),
        train_r2=r_squared(dataset.y[train], predicted[train]),
        baseline_rmse=rmse(actual, mean),
    )


def confusion_matrix(actual: Ints, predicted: Ints, classes: int) -> Ints:
    return np.bincount(actual * classes + predicted, minlength=classes**2).reshape(classes, -1)


def wilson_interval(hits: float, rows: float) -> tuple[float, float]:
    """A 95% interval for a share that stays honest for few rows and near 0 or 1."""
    if rows == 0:
        return 0.0, 1.0
    centre = hits + Z_95**2 / 2
    reach = Z_95 * math.sqrt(hits * (rows - hits) / rows + Z_95**2 / 4)
    scale = rows + Z_95**2
    return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)


def rmse(actual: Floats, predicted: Floats) -> float:
    return math.sqrt(np.mean((actual - predicted) ** 2))


def loss_interval(losses: Floats) -> tuple[float, float]:
    """A 95% interval for the mean of rows' losses, on the log scale, which keeps it above 0."""
    mean = float(losses.mean())
    if len(losses) < 3 or not mean > 0:
        return math.nan, math.nan
    factor = math.exp(Z_95 * (losses / mean).std(ddof=1) / math.sqrt(len(losses)))
    return mean / factor, mean * factor


def auc_interval(area: float, members: Ints, rows: int) -> tuple[float, float]:
    """A 95% interval for the mean AUC of classes with these counts of rows.

    As Wilson's, it holds each true area from which this one is no surprise, so it has a width
    even at 1. The variance is Hanley and McNeil's. Adding classes' errors errs on the wide side.
    """
    size = float(np.mean(1 / np.sqrt(members * (rows - members))))

    def end(outside: float) -> float:
        inside = area
        for _ in range(30):
            true = (inside + outside) / 2
            shared = (rows / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
            near = abs(true - area) <= Z_95 * size * math.sqrt(true * (1 - true) * (1 + shared))
            inside, outside = (true, outside) if near else (inside, true)
        return inside

    return end(0.0), end(1.0)


def corrected_reach(differences: Floats, test_to_train: float) -> float:
    """Half a 95% interval, widened as Nadeau and Bengio advise: folds share training rows."""
    count = len(differences)
    if count < 2:
        return math.inf
    return student_t_95(count - 1) * math.sqrt(
        (1 / count + test_to_train) * differences.var(ddof=1)
    )


def r_squared_interval(actual: Floats, errors: Floats) -> tuple[float, float]:
    """A 95% interval from rows' squared errors, by the delta method on the log of 1 - R²."""
    if len(actual) < 3 or actual.min() == actual.max():
        return math.nan, math.nan
    spreads = (actual - actual.mean()) ** 2
    if not errors.any():
        return 1.0, 1.0
    influence = errors / errors.mean() - spreads / spreads.mean()
    factor = math.exp(Z_95 * influence.std(ddof=1) / math.sqrt(len(actual)))
    unexplained = float(errors.mean() / spreads.mean())
    return 1 - unexplained * factor, 1 - unexplained / factor


def _ratio(top: Ints, bottom: Ints) -> Floats:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)
