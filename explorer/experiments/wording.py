"""Cross-validated results as people read them. Everything returned is plain text."""

import math
from collections.abc import Mapping
from typing import Any

from explorer.evaluation.choices import METRIC_NAMES
from explorer.evaluation.estimate import Estimate, Score
from explorer.evaluation.folds import Folds
from explorer.evaluation.scorer import Scorer, scorer_for
from explorer.number_format import MINUS, fixed, format_score, number, rounded, score_range
from explorer.quantities import bare_unit, error_text, has_notation
from explorer.run import Run
from explorer.schema import CRITERIA, criteria_for
from explorer.settings import SETTINGS
from explorer.text import counted

MEANINGS: dict[Score, str] = {
    "accuracy": "accuracy: the share of rows that are predicted rightly",
    "balanced_accuracy": "balanced accuracy: the mean share of each class that is found",
    "f1": "F1: high only if a class is mostly found, with few false alarms",
    "auc": "AUC: how often a row of a class gets a higher rate of it than another row does",
    "log_loss": "log loss: the surprise at each true class. Lower is better, and being sure but "
    "wrong costs dearly",
    "brier": "Brier score: the squared error of the predicted rates. Lower is better",
    "r2": "R²: 1 is perfect, and 0 is no better than guessing the mean",
    "mae": "mean absolute error: how far off a prediction is on average, in the target's units",
    "rmse": "root mean squared error, in the target's units",
    "mse": "mean squared error, in the target's units squared",
}
"""Each can follow "the"."""


def is_percent(scorer: Scorer) -> bool:
    return scorer.metric in ("accuracy", "balanced_accuracy")


def score_text(scorer: Scorer, value: float, minus: str = MINUS) -> str:
    """A cross-validated score. An error can be of any size, so it gets four digits."""
    if scorer.sign > 0 or math.isnan(value):
        return format_score(value, is_percent(scorer), precise=True, minus=minus)
    if scorer.classifies:
        return f"{value:#.3g}" if value >= 0.001 else fixed(value, 5)
    if scorer.metric == "rmse" and has_notation(scorer.target):
        return error_text(scorer.target, float(value))
    return f"{value:#.4g}" if 0.001 <= value < 999 else rounded(value)


def score_unit(scorer: Scorer) -> str:
    """The unit of an error that is written as a bare number, such as "$" or "seconds²"."""
    if scorer.sign > 0 or scorer.classifies:
        return ""
    return bare_unit(scorer.target, squared=scorer.metric != "rmse")


def scorer_name(scorer: Scorer, classes: tuple[str, ...]) -> str:
    """The score's name, such as "Accuracy" or "F1 of yes"."""
    name = METRIC_NAMES[scorer.metric]
    if scorer.metric != "f1" and (scorer.metric != "auc" or len(classes) == 2):
        return name
    return f"Mean {name}" if scorer.positive is None else f"{name} of {classes[scorer.positive]}"


def estimate_name(run: Run, score: Score) -> str:
    return "MAE" if score == "mae" else scorer_name(scorer_for(score, run.model), run.model.classes)


def estimate_text(run: Run, score: Score, value: float, precise: bool = False) -> str:
    """One of a run's scores. `precise` adds a digit, and writes a minus that programs can read."""
    if math.isnan(value):
        return "n/a"
    if score in ("mae", "rmse"):
        return error_text(run.model.target, value, 3 + precise)
    if score == "mse":
        return rounded(value, 3 + precise)
    if score in ("log_loss", "brier"):
        return score_text(Scorer(score), value)
    return format_score(value, is_percent(Scorer(score)), precise, "-" if precise else MINUS)


def interval_text(run: Run, score: Score, found: Estimate, precise: bool = False) -> str:
    """The ends of a score's interval, such as "0.58 to 0.72". Empty if it has none."""
    if math.isnan(found.low):
        return ""
    if score in ("accuracy", "r2", "auc") and not precise:
        return score_range(found.low, found.high, score == "accuracy")
    return " to ".join(estimate_text(run, score, end, precise) for end in (found.low, found.high))


def unseen_text(run: Run) -> str:
    """What a run's `estimates` were measured on, to follow "scored on"."""
    if not run.deals:
        return counted(run.scores.rows, "unseen row" if len(run.test) else "training row")
    folds = run.deals[0]
    kind = {"random": "", "groups": " of whole groups", "latest": " by date"}[folds.kind]
    again = f", dealt {len(run.deals)} times" if len(run.deals) > 1 else ""
    return f"{counted(int((folds.part >= 0).sum()), 'row')} in {len(folds)} folds{kind}{again}"


def value_text(value: Any) -> str:
    """A setting's value, written as a flag or a link takes it."""
    if value is None:
        return "none"
    return number(value) if isinstance(value, float) else str(value)


def choices_text(choices: Mapping[str, Any]) -> str:
    """Settings in words, such as "Gini, max depth 3, min samples per leaf 5"."""
    parts = []
    for name, value in choices.items():
        if value is None:
            parts.append(f"no {SETTINGS[name].label}")
        elif name != "criterion":
            parts.append(f"{SETTINGS[name].label} {value_text(value)}")
        elif len(criteria_for(CRITERIA[value].task)) > 1:
            parts.append(CRITERIA[value].title)
    return ", ".join(parts)


def folds_text(folds: Folds) -> str:
    """Sentences on how the rows were divided."""
    start = f"The {counted(len(folds.part), 'training row')} are split into {len(folds)} folds"
    if folds.kind == "latest":
        how = " by date, and each fold is predicted by a tree grown on earlier rows."
    else:
        whole = " of whole groups" if folds.kind == "groups" else ""
        how = f"{whole}, and each fold is predicted by a tree grown on the others."
    return f"{start}{how} The test rows play no part."
