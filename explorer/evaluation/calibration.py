"""Whether predictions come true on average: unseen rows in bands, by what was predicted."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats
from explorer.evaluation.estimate import Scored
from explorer.evaluation.intervals import mean_interval, wilson_interval

MOST_BANDS = 10
ROWS_A_BAND = 20
"""With fewer, a band's interval is too wide to tell anything."""


class Band(NamedTuple):
    """Rows with like predictions."""

    rows: float
    """The mean over the deals of a repeated cross-validation."""
    predicted: float
    observed: float
    low: float
    high: float
    """The 95% interval of `observed`; NaN for one row of a regression."""


def calibration(
    parts: Sequence[Scored], y: np.ndarray, positive: int | None, weights: Floats | None = None
) -> list[Band]:
    """Bands from the lowest prediction up. Rows with the same prediction stay together.

    A prediction is a number, the rate of `positive` or, with none, that of the likeliest class.
    Row `weights` apply to a regression alone, whose predictions are weighted means.
    """
    classifies = parts[0].model.task == "classification"
    scored = np.concatenate([part.rows for part in parts])
    weights = np.ones(len(scored)) if weights is None or classifies else weights[scored]
    predicted, observed = np.concatenate([_pairs(part, y, positive) for part in parts], axis=1)
    distinct = int(np.count_nonzero(np.bincount(scored)))
    repeats, most = len(predicted) / distinct, min(max(distinct // ROWS_A_BAND, 3), MOST_BANDS)
    _, value, sizes = np.unique(predicted, return_inverse=True, return_counts=True)
    middles = (sizes.cumsum() - sizes / 2) / len(predicted)
    band = value if len(sizes) <= most else (middles * most).astype(np.int64)[value]
    bands = []
    for number in np.flatnonzero(np.bincount(band)):
        said, seen = predicted[band == number], observed[band == number]
        counts = weights[band == number]
        rows, mean = len(seen) / repeats, float(np.average(seen, weights=counts))
        if classifies:
            ends = wilson_interval(mean * rows, rows)
        else:
            variance = float(np.mean((counts / counts.mean() * (seen - mean)) ** 2))
            ends = mean_interval(mean, variance, int(rows)) or (math.nan, math.nan)
        bands.append(Band(rows, float(np.average(said, weights=counts)), mean, *ends))
    return bands


def _pairs(part: Scored, y: np.ndarray, positive: int | None) -> Floats:
    """Each row's prediction, above its outcome."""
    model, rows, leaves = part
    if model.task == "regression":
        return np.array([model.answers[leaves], y[rows]])
    code = model.rates.argmax(axis=1)[leaves] if positive is None else positive
    return np.array([model.rates[leaves, code], y[rows] == code])
