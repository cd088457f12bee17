"""Tests of whether new rows differ from a tree's training rows, node by node.

A tree picks the questions that looked best, so its training rates are too extreme, and a plain
two-sample test would find a shift in every overfitted leaf. Here a training rate first moves toward
the new one by as much as luck could have put into it. Each function gives a p-value for every node,
not yet corrected for their number.
"""

import math

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.tree import Tree

FEWEST_FOR_A_MEAN = 5
"""With fewer rows on either side, a mean is not tested: its spread is unknown."""

_erfc = np.vectorize(math.erfc, otypes=[float])


def size_p_values(tree: Tree, rows: Ints) -> Floats:
    """Whether each node's share of the rows has changed. `rows` counts the new ones by node."""
    then = tree.n_node_samples
    # Each question on the path could have been moved to take in, or shut out, a row.
    luck = tree.depth / then[0]
    share = np.clip(rows / rows[0], then / then[0] - luck, then / then[0] + luck)
    return _two_shares(share, then[0], rows / rows[0], rows[0])


def rate_p_values(tree: Tree, rates: Floats, counts: Ints, rows: Ints) -> Floats:
    """Shape (nodes, classes): whether each class's training `rates` fit its new `counts`."""
    now = counts / np.maximum(rows, 1)[:, None]
    then = np.clip(now, *_range_but_for_luck(tree, rates, rates * (1 - rates)))
    return _two_shares(then, tree.n_node_samples[:, None], now, rows[:, None])


def mean_p_values(tree: Tree, means: Floats, variances: Floats, rows: Ints) -> Floats:
    """Whether each node's mean has changed, given the new rows' means and variances by node."""
    before, spread = tree.n_node_samples, tree.impurity
    low, high = _range_but_for_luck(tree, tree.value[:, 0], spread[:, None])
    gap = means - np.clip(means, low[:, 0], high[:, 0])
    # A leaf was chosen for its small spread, so its parent's stands in where that is larger.
    spread = np.maximum(spread, spread[np.maximum(tree.parent, 0)])
    n, m = np.maximum(before, 2), np.maximum(rows, 2)
    pooled = (n * spread + m * variances) / (n + m) + gap**2 * (n * m / (n + m) ** 2)
    # Skewed values fool the pooled error in one direction, and Welch's in the other.
    error = np.maximum(pooled * (1 / n + 1 / m), spread / (n - 1) + variances / (m - 1))
    enough = (np.minimum(before, rows) >= FEWEST_FOR_A_MEAN) & (error > 0)
    return _p_value(np.divide(gap**2, error, out=np.zeros(len(gap)), where=enough))


def _range_but_for_luck(tree: Tree, values: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Shape (nodes, columns), twice: the lowest and highest that `values` might be without luck.

    A question moves a child's value away from its parent's. All of that step may be luck, up to
    what the best of the questions on offer would get from noise. A step twice as long would have
    been chosen anyway, and owes luck only the place of its threshold: about one standard error.
    """
    rows, parent = np.maximum(tree.n_node_samples, 1), np.maximum(tree.parent, 0)
    steps = values - values[parent]
    errors = np.sqrt(variances[parent] * (1 / rows - 1 / rows[parent])[:, None])
    # Thresholds act like log(rows) separate tries; the best subset gains 2 / pi for each level.
    tries = len(tree.columns) * (1 + 2 * np.log(rows[parent]))
    levels = (tree.level_stop - tree.level_start)[parent]
    from_noise = errors * np.sqrt(2 * np.log(tries) + levels * 2 / np.pi)[:, None]
    doubt = np.clip(2 - abs(steps) / np.where(from_noise > 0, from_noise, np.inf), 0, 1)
    luck = np.minimum(abs(steps), errors + doubt * (from_noise - errors))
    return (
        values - _total_above(tree, np.where(steps > 0, luck, 0)),
        values + _total_above(tree, np.where(steps < 0, luck, 0)),
    )


def _total_above(tree: Tree, amounts: Floats) -> Floats:
    """For each node, the sum of `amounts` over it and its ancestors."""
    changes = np.concatenate([amounts, np.zeros_like(amounts[:1])])
    np.subtract.at(changes, tree.end, amounts)
    return changes.cumsum(axis=0)[:-1]


def _two_shares(first: Floats, n: Ints, second: Floats, m: Ints) -> Floats:
    """The G-test of two shares, of `n` and of `m` rows, with Yates's correction."""
    n, m = np.maximum(n, 1e-9), np.maximum(m, 1e-9)
    pooled = (first * n + second * m) / (n + m)
    surplus = (first - pooled) * n
    surplus = np.sign(surplus) * np.maximum(abs(surplus) - 0.5, 0)
    statistic = np.zeros(surplus.shape)
    for rows, extra in ((n, surplus), (m, -surplus)):
        for expected, seen in ((rows * pooled, extra), (rows * (1 - pooled), -extra)):
            seen = np.maximum(expected + seen, 1e-300)
            statistic += 2 * seen * np.log(seen / np.maximum(expected, 1e-300))
    return _p_value(np.where(surplus != 0, statistic, 0))


def _p_value(chi_squared: Floats) -> Floats:
    return np.asarray(_erfc(np.sqrt(np.maximum(chi_squared, 0) / 2)))
