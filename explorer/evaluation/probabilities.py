"""Scores of predicted probabilities: AUC, log loss and the Brier score, as scikit-learn has them.

All the rows in a leaf get the same probabilities, so the work goes by leaves and not by rows.
"""

import math

import numpy as np

from explorer.arrays import Floats, Ints

LEAST_PROBABILITY = float(np.finfo(np.float64).eps)
"""Stands for 0 in the log loss, so that one row costs at most 36 and not infinity."""


def log_losses(rates: Floats, leaves: Ints, actual: Ints) -> Floats:
    """Each row's log loss, in nats. `rates` has each node's probabilities."""
    return -np.log(np.maximum(rates[leaves, actual], LEAST_PROBABILITY))


def brier_losses(rates: Floats, leaves: Ints, actual: Ints) -> Floats:
    """Each row's squared error of probabilities, summed over the classes."""
    errors = sum_of_squares(rates)[leaves] - 2 * rates[leaves, actual] + 1
    return np.maximum(errors, 0) * brier_scale(rates.shape[1])


def brier_scale(classes: int) -> float:
    """Two classes have the same error, which by custom is counted once."""
    return 0.5 if classes == 2 else 1.0


def sum_of_squares(rates: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->i", rates, rates)
    return squares


def auc_of_rows(rates: Floats, leaves: Ints, actual: Ints, positive: int | None) -> float:
    """As `auc_of_leaves`, given each row's leaf and class."""
    used = np.bincount(leaves, minlength=len(rates)) > 0
    place, width = used.cumsum() - 1, rates.shape[1]
    counts = np.bincount(place[leaves] * width + actual, minlength=(place[-1] + 1) * width)
    return auc_of_leaves(rates[used], counts.reshape(-1, width), positive)


def auc_of_leaves(rates: Floats, counts: Ints, positive: int | None) -> float:
    """The area under the ROC curve of one class against the rest, or the mean over classes.

    Both arrays are leaves by classes. A class that no row has, or every row, has no area: it is
    left out of the mean, and alone gives NaN.
    """
    sizes = counts.sum(axis=1)
    if positive is not None:
        rates, counts = rates[:, [positive]], counts[:, [positive]]
    total, members = sizes.sum(), counts.sum(axis=0)
    # Among many classes most rates are 0. Those tie for the lowest rank, and need no sorting.
    leaf, code = np.nonzero(rates)
    order = np.lexsort((rates[leaf, code], code))
    leaf, code = leaf[order], code[order]
    rate, size, hits = rates[leaf, code], sizes[leaf], counts[leaf, code]

    def by_class(amounts: np.ndarray) -> np.ndarray:
        return np.bincount(code, amounts, len(members))

    is_new = np.ones(len(rate), dtype=bool)
    is_new[1:] = (rate[1:] != rate[:-1]) | (code[1:] != code[:-1])
    tie = is_new.cumsum() - 1
    tied, rated = np.bincount(tie, size), by_class(size)
    ranks = (tied.cumsum() - tied / 2)[tie] + (total - rated.cumsum())[code]
    rank_sums = by_class(hits * ranks) + (members - by_class(hits)) * (total - rated) / 2
    pairs = members * (total - members)
    areas = (rank_sums - members**2 / 2)[pairs > 0] / pairs[pairs > 0]
    return float(areas.mean()) if len(areas) else math.nan
