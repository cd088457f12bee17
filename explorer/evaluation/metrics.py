"""Scores of predictions against the truth. Every row counts once, whatever its weight."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Floats, Ints, ratio
from explorer.cart.r_squared import r_squared
from explorer.evaluation.intervals import r_squared_interval, wilson_interval
from explorer.problem.dataset import Dataset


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
        return ratio(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> Floats:
        """Each class's recall; NaN if it has no rows."""
        return ratio(self.confusion.diagonal(), self.support)

    @property
    def f1(self) -> Floats:
        return ratio(2 * self.confusion.diagonal(), self.support + self.confusion.sum(axis=0))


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
        return class_scores(training, confusion_matrix(actual, guessed, classes), held_out)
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


def class_scores(training: Ints, scored: Ints, held_out: bool) -> ClassScores:
    """The scores that two confusion matrices give: the training rows', and the scored rows'."""
    commonest = int(training.sum(axis=1).argmax())
    return ClassScores(
        held_out,
        scored,
        train_accuracy=float(training.trace() / training.sum()),
        baseline=float(scored[commonest].sum() / scored.sum()),
        baseline_class=commonest,
    )


def confusion_matrix(actual: Ints, predicted: Ints, classes: int) -> Ints:
    return np.bincount(actual * classes + predicted, minlength=classes**2).reshape(classes, -1)


def rmse(actual: Floats, predicted: Floats) -> float:
    return math.sqrt(np.mean((actual - predicted) ** 2))
