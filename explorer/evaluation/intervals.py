"""95% intervals for shares, means and scores."""

import math

import numpy as np

from explorer.arrays import Floats, Ints

Z_95 = 1.959963984540054
_FIRST_QUANTILES = (12.706, 4.303, 3.182, 2.776)


def student_t_95(freedom: int) -> float:
    """The 97.5th percentile of Student's t, to within 0.001."""
    if freedom <= len(_FIRST_QUANTILES):
        return _FIRST_QUANTILES[freedom - 1]
    # The Cornish-Fisher series round the normal quantile.
    terms = (Z_95, 2.372272, 2.822499, 2.555849, 1.589535)
    return sum(term / freedom**power for power, term in enumerate(terms))


def mean_interval(mean: float, variance: float, rows: int) -> tuple[float, float] | None:
    """The interval for the mean of `rows` values with this mean squared deviation, if any."""
    if rows < 2:
        return None
    reach = student_t_95(rows - 1) * math.sqrt(max(variance, 0) / (rows - 1))
    return mean - reach, mean + reach


def wilson_interval(hits: float, rows: float) -> tuple[float, float]:
    """A 95% interval for a share that stays honest for few rows and near 0 or 1."""
    if rows == 0:
        return 0.0, 1.0
    centre = hits + Z_95**2 / 2
    reach = Z_95 * math.sqrt(hits * (rows - hits) / rows + Z_95**2 / 4)
    scale = rows + Z_95**2
    return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)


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
