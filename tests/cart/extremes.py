"""Trees on weights and targets at the ends of the float range, checked against brute force.

`python -m tests.cart.extremes 1000` fuzzes that many seeds. Set `NUMBA_BOUNDSCHECK=1` for it.
"""

import sys

import numpy as np

from explorer.cart import subtrees, threads
from explorer.cart.cut import Limits
from explorer.cart.grow import Draw, grow
from explorer.cart.kernels.presort import presort
from explorer.cart.prune import pruning_path
from explorer.cart.survey import survey
from tests.cart import oracle

WEIGHT_POWERS = (-300, 100), (-18, 0), (-5, 0), (-323, -310), (295, 304), (-140, 0), (-2, 0)


def extreme_problem(seed, rows=None):
    X, columns, y, classes, _, criterion = oracle.random_problem(seed, rows)
    rng = np.random.default_rng([seed, 1])
    powers = WEIGHT_POWERS[seed % len(WEIGHT_POWERS)]
    weights = 10.0 ** rng.uniform(*powers, len(y))
    if rng.random() < 0.3:  # A few rows hold nearly all the weight, as in boosting.
        weights = 10.0 ** rng.choice(powers, len(y), p=[0.9, 0.1])
    if not classes:
        y = y * 10.0 ** rng.choice([-60, 0, 138]) * 10.0 ** -rng.choice([0, 0, 12], len(y))
    return X, columns, y, classes, weights, criterion


def check_shape(tree, X):
    """Every node has rows, the rows that reach it, and finite figures."""
    leaves = tree.apply(X)
    assert tree.n_node_samples.min() > 0
    reached = tree.total_below(np.bincount(leaves, minlength=tree.node_count))
    assert reached.tolist() == tree.n_node_samples.tolist()
    assert tree.weighted_n_node_samples.min() > 0
    for figures in tree.value, tree.impurity, tree.weighted_n_node_samples, tree.importances:
        assert np.isfinite(figures).all()


def check_splits(tree, X, y, weights, min_leaf):
    """Each split gains as much as the best, to within a tie of its own node's impurity."""
    leaves, criterion = tree.apply(X), tree.criterion
    for node in tree.splits:
        here = tree.holds(node, leaves)
        w = np.maximum(weights[here] / weights[here].max(), 1e-150)
        impurity = oracle.impurity(y[here], w, criterion)
        best = oracle.best_split(X[here], tree.columns, y[here], w, criterion, min_leaf)
        gain = oracle.gain(tree.holds(node + 1, leaves)[here], y[here], w, criterion)
        assert abs(tree.impurity[node] - impurity) <= 1e-10 * impurity + 1e-300
        assert best[0] - gain <= 2e-10 * impurity + 1e-300, (node, gain, best[0], impurity)


def check_extreme(seed, rows=None, max_depth=4):
    X, columns, y, classes, weights, criterion = extreme_problem(seed, rows)
    data, min_leaf = presort(X, columns, y, classes), 3 if seed % 5 == 0 else 1
    check_shape(grow(data, criterion, Limits(min_samples_leaf=min_leaf), weights), X)
    tree = grow(data, criterion, Limits(max_depth, min_samples_leaf=min_leaf), weights)
    check_splits(tree, X, y, weights, min_leaf)


def fuzz(seed):
    """Run every kernel on one problem; a quarter of the seeds also ask the oracle."""
    make = extreme_problem if seed % 2 else oracle.random_problem
    X, columns, y, classes, weights, criterion = make(seed, 3000 if seed % 25 == 0 else None)
    data, some = presort(X, columns, y, classes), np.arange(0, len(y), 1 + seed % 3)
    tree = grow(data, criterion, Limits(), weights, some, Draw(1 + seed % 4, seed, seed % 5 == 0))
    check_shape(tree, X[some])
    assert np.isfinite(pruning_path(tree).ccp_alphas).all()
    assert np.isfinite(survey(data, criterion, some, 0, weights=weights).gain)
    if seed % 4 == 0:
        check_extreme(seed // 4, max_depth=2)


if __name__ == "__main__":
    threads.CELLS_A_THREAD = subtrees.CELLS_A_THREAD = 20
    for seed in range(int(sys.argv[1])):
        threads.CORES = 1 + seed % 7 // 3
        print("seed", seed, flush=True)
        fuzz(seed)
