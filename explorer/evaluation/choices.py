"""How cross-validation is to be done. Light to import, so that `--help` can use it."""

from dataclasses import dataclass
from typing import Literal

from explorer.schema import Task
from explorer.settings import option

Metric = Literal[
    "accuracy", "balanced_accuracy", "f1", "auc", "log_loss", "brier", "r2", "rmse", "mse"
]
SizeLimit = Literal["min_samples_split", "min_samples_leaf"]

METRICS: dict[Task, tuple[Metric, ...]] = {
    "classification": ("accuracy", "balanced_accuracy", "f1", "auc", "log_loss", "brier"),
    "regression": ("r2", "rmse", "mse"),
}
"""The first of each is the usual one."""
OF_PROBABILITIES: tuple[Metric, ...] = ("auc", "log_loss", "brier")
METRIC_NAMES: dict[Metric, str] = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
    "auc": "AUC",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "r2": "R²",
    "rmse": "RMSE",
    "mse": "MSE",
}
USUAL_SCORE = "accuracy or r2; with a rare class, auc for two classes and brier for more"
MOST_FOLDS = 100
MOST_CELLS = 20_000


@dataclass(frozen=True)
class Validation:
    """The options of a cross-validation. None asks for the default."""

    folds: int | None = option(
        None, "folds to cross-validate on (default: 5)", low=2, high=MOST_FOLDS
    )
    score: Metric | None = option(None, f"the score to tune for (default: {USUAL_SCORE})")
