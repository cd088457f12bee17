"""Cross-validated results as people read them. Everything returned is plain text."""

import math
from collections.abc import Mapping
from typing import Any

from explorer.evaluation.folds import Folds
from explorer.evaluation.scorer import Scorer
from explorer.number_format import MINUS, fixed, format_score, number, rounded
from explorer.quantities import error_text, has_notation
from explorer.schema import CRITERIA, criteria_for
from explorer.settings import SETTINGS
from explorer.text import counted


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
    target = scorer.target
    unit = "seconds" if target.clock else target.unit
    if (
        scorer.sign > 0
        or scorer.classifies
        or not unit
        or (unit == "%" and target.percent == "fraction")
    ):
        return ""
    if scorer.metric == "rmse":
        return unit
    return f"{unit}²" if unit.isalpha() or len(unit) == 1 else f"({unit})²"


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
