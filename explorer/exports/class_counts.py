"""Class counts for a model file that was saved without them."""

import numpy as np

from explorer.arrays import Ints
from explorer.cart.tree import Tree

MOST_SOLVED_CLASSES = 100
"""Solving for more would take too long on a large tree."""


def counts_behind_weights(tree: Tree) -> Ints | None:
    """A class-weighted tree's `class_counts`, if its rows and weights leave only one possibility.

    A node's rows are the sum of each class's weight there over the weight of one of its rows,
    which is a linear equation for each node.
    """
    present = tree.value[0, 0] > 0
    if np.count_nonzero(present) > MOST_SOLVED_CLASSES:
        return None
    weight, rows = tree.weighted_n_node_samples, tree.n_node_samples
    amounts = tree.value[:, 0] * (weight / weight.max())[:, None]
    per_weight = np.zeros(len(present))
    per_weight[present], _, rank, _ = np.linalg.lstsq(amounts[:, present], rows, rcond=1e-10)
    solved = amounts * per_weight
    counts = solved.round()
    whole = np.allclose(solved, counts, rtol=0, atol=1e-4) and counts.min() >= 0
    adds_up = rows.all() and np.array_equal(counts.sum(axis=1), rows)
    only_one = rank == np.count_nonzero(present)
    return counts.astype(np.int64) if whole and adds_up and only_one else None
