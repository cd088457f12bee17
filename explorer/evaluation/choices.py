"""How cross-validation is to be done. Light to import, so that `--help` can use it."""

from dataclasses import dataclass
from typing import Literal

from explorer.schema import Task
from explorer.settings import option

Metric = Literal["accuracy", "balanced_accuracy", "f1", "r2", "rmse", "mse"]
SizeLimit = Literal["min_samples_split", "min_samples_leaf"]

METRICS: dict[Task, tuple[Metric, ...]] = {
    "classification": ("accuracy", "balanced_accuracy", "f1"),
    "regression": ("r2", "rmse", "mse"),
}
"""The first of each is the default."""
METRIC_NAMES: dict[Metric, str] = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
    "r2": "R²",
    "rmse": "RMSE",
    "mse": "MSE",
}
MOST_FOLDS = 100
MOST_CELLS = 20_000


@dataclass(frozen=True)
class Validation:
    """The options of a cross-validation. None asks for the default."""

    folds: int | None = option(
        None, "folds to cross-validate on (default: 5)", low=2, high=MOST_FOLDS
    )
    score: Metric | None = option(None, "the score to tune for (default: accuracy, or r2)")
