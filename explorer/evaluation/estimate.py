"""How a tree does on rows that it has not seen: each score with its interval and its baseline."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.model import Model
from explorer.cart.r_squared import r_squared_from_mse
from explorer.evaluation.choices import Metric
from explorer.evaluation.intervals import (
    auc_interval,
    loss_interval,
    r_squared_interval,
    wilson_interval,
)
from explorer.evaluation.probabilities import auc_of_leaves, auc_of_rows, brier_losses, log_losses
from explorer.evaluation.scorer import Scorer, scorer_for

Score = Metric | Literal["mae"]


class Scored(NamedTuple):
    """Some rows, and where a tree sends them: the test rows, or one fold."""

    model: Model
    rows: Ints
    leaves: Ints


class Estimate(NamedTuple):
    """A score. What the rows cannot tell is NaN."""

    value: float
    low: float
    high: float
    """Its 95% interval."""
    guess: float
    """The score of ignoring the features."""


ROW_LOSSES: dict[Score, Callable[[Model, Ints, np.ndarray], np.ndarray]] = {
    "accuracy": lambda model, leaves, y: model.answers[leaves] == y,
    "log_loss": lambda model, leaves, y: log_losses(model.rates, leaves, y),
    "brier": lambda model, leaves, y: brier_losses(model.rates, leaves, y),
    "mae": lambda model, leaves, y: np.abs(model.answers[leaves] - y),
    "mse": lambda model, leaves, y: (model.answers[leaves] - y) ** 2,
}
"""The scores that are a mean over rows."""


def estimate(score: Score, parts: Sequence[Scored], y: np.ndarray, whole: Model) -> Estimate:
    """One score over all the parts. `whole` is the tree that their trees stand for.

    A row that is in several parts, as in repeated cross-validation, counts as one row.
    """
    times = np.bincount(np.concatenate([part.rows for part in parts]))
    rows = np.flatnonzero(times)
    if score == "auc":
        return _auc(parts, y, rows, scorer_for(score, whole).positive)
    if score in ("balanced_accuracy", "f1"):
        return _of_all_answers(scorer_for(score, whole), parts, y)

    loss = ROW_LOSSES["mse" if score in ("r2", "rmse") else score]
    losses, guesses = np.zeros((2, len(times)))
    for model, its_rows, leaves in parts:
        losses[its_rows] += loss(model, leaves, y[its_rows])
        guesses[its_rows] += _guessing(score, loss, model, whole, y[its_rows])
    losses, guesses = losses[rows] / times[rows], guesses[rows] / times[rows]
    mean, guess = float(losses.mean()), float(guesses.mean())
    if score == "accuracy":
        return Estimate(mean, *wilson_interval(losses.sum(), len(rows)), guess)
    if score == "r2":
        mean, guess = r_squared_from_mse(np.array([mean, guess]), y[rows]).tolist()
        return Estimate(mean, *r_squared_interval(y[rows], losses), guess)
    found = Estimate(mean, *loss_interval(losses), guess)
    return Estimate(*map(math.sqrt, found)) if score == "rmse" else found


def tallied_estimate(score: Score, model: Model, counts: Ints) -> Estimate | None:
    """As `estimate`, from the rows of each class at each node; None for a score that needs more."""
    leaves, rows = np.flatnonzero(model.tree.is_leaf & counts.any(axis=1)), int(counts[0].sum())
    if score == "accuracy":
        correct = int(counts[leaves, model.answers[leaves]].sum())
        guessed = int(counts[0, model.rates[0].argmax()])
        return Estimate(correct / rows, *wilson_interval(correct, rows), guessed / rows)
    if score == "auc":
        positive = scorer_for(score, model).positive
        area = auc_of_leaves(model.rates[leaves], counts[leaves], positive)
        return _area_estimate([area], counts[0], positive)
    return None


def _guessing(
    score: Score, loss: Callable[..., Floats], model: Model, whole: Model, y: np.ndarray
) -> np.ndarray:
    """Each row's loss at the root. Neither class weights nor a cut-off sway a guess."""
    if score == "accuracy":
        # The one class that is named beside it. A fold's own commonest is rarest in its test rows.
        return np.asarray(y == whole.rates[0].argmax())
    return loss(model, np.zeros(len(y), dtype=np.int64), y)


def _auc(parts: Sequence[Scored], y: Ints, rows: Ints, positive: int | None) -> Estimate:
    # By part: pooling would rank rows by different trees' rates, which biases the area down.
    areas = [auc_of_rows(p.model.rates, p.leaves, y[p.rows], positive) for p in parts]
    return _area_estimate(areas, np.bincount(y[rows]), positive)


def _area_estimate(areas: list[float], members: Ints, positive: int | None) -> Estimate:
    """The mean of some AUCs, of rows of which each class has so many `members`."""
    if np.isnan(areas).all():
        return Estimate(math.nan, math.nan, math.nan, 0.5)
    area, rows = float(np.nanmean(areas)), int(members.sum())
    members = members[members > 0] if positive is None else members[[positive]]
    return Estimate(area, *auc_interval(area, members, rows), 0.5)


def _of_all_answers(scorer: Scorer, parts: Sequence[Scored], y: Ints) -> Estimate:
    predicted = np.concatenate([part.model.answers[part.leaves] for part in parts])
    actual = y[np.concatenate([part.rows for part in parts])]
    guess = scorer.of_guessing(actual, actual, len(parts[0].model.classes))
    return Estimate(scorer.of_predictions(predicted, actual), math.nan, math.nan, guess)
