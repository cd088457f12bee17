"""R², for the estimators, cross-validation and the scores on show.

A constant target leaves nothing to explain, so its R² is NaN. Where a score must be a number, to
be averaged or ranked, `force_finite` gives scikit-learn's: 1 for no error, and else 0.
"""

import numpy as np

from explorer.arrays import Floats


def r_squared(
    actual: Floats, predicted: Floats, weights: Floats | None = None, *, force_finite: bool = False
) -> float:
    """The share of the target's variance that the predictions explain."""
    error = np.average((actual - predicted) ** 2, weights=weights, keepdims=True)
    return float(r_squared_from_mse(error, actual, weights, force_finite=force_finite)[0])


def r_squared_from_mse(
    mse: Floats, actual: Floats, weights: Floats | None = None, *, force_finite: bool = False
) -> Floats:
    """R² for each of several mean squared errors on the same rows."""
    variance = np.average((actual - np.average(actual, weights=weights)) ** 2, weights=weights)
    # The mean of equal values can be rounded, which leaves them a variance just above 0.
    if variance > 0 and np.ptp(actual if weights is None else actual[weights > 0]) > 0:
        return 1 - mse / variance
    return (mse == 0).astype(np.float64) if force_finite else np.full(len(mse), np.nan)
