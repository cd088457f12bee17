"""Weights for rows: their limit, and how they follow from weights for classes."""

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.schema import ExplorerError

MAX_WEIGHT = 1e308
"""The most that all the weights may add up to: a node's weight must stay finite."""


def total_weight(weights: Floats) -> float:
    """The sum of the weights. Raises if it is too large to hold."""
    with np.errstate(over="ignore"):
        total = float(weights.sum())
    if not total <= MAX_WEIGHT:
        raise ExplorerError(
            f"The weights add up to more than {MAX_WEIGHT:g}. Divide them all by a power of ten."
        )
    return total


def balanced_weights(labels: Ints, weights: Floats | None = None) -> Floats:
    """A factor for each row that gives every class present the same total weight."""
    totals = np.bincount(labels, weights)
    even = totals.sum() / np.count_nonzero(totals)
    return np.divide(even, totals, out=np.zeros(len(totals)), where=totals > 0)[labels]
