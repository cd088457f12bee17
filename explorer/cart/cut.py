"""Cutting a grown tree back. Cutting a deeper tree gives the very tree that a refit would."""

import heapq
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.constants import TIE, Stop
from explorer.cart.kernels.jit import kernel
from explorer.cart.tree import Tree


@dataclass(frozen=True)
class Limits:
    """Limits on a tree's size, as in scikit-learn. Those on a leaf's size need a refit."""

    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_weight_fraction_leaf: float = 0.0
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    ccp_alpha: float = 0.0


def cut(tree: Tree, limits: Limits, keep: tuple[str, ...] = ()) -> Tree:
    """The tree that `limits` ask for, from one grown at least that far.

    The splits with the paths in `keep`, and those above them, outlast every limit.
    """
    if limits.max_depth is not None:
        tree = tree.collapse(tree.depth >= limits.max_depth, Stop.MAX_DEPTH, keep)
    if limits.min_samples_split > 2:
        tree = tree.collapse(
            tree.n_node_samples < limits.min_samples_split, Stop.TOO_FEW_ROWS, keep
        )
    return trim(tree, limits, keep)


def trim(tree: Tree, limits: Limits, keep: tuple[str, ...] = ()) -> Tree:
    """The steps of `cut` that depend on gains, which is all that a fresh refit needs."""
    if limits.min_impurity_decrease > 0:
        too_small = tree.weighted_gain < limits.min_impurity_decrease * (1 - TIE)
        tree = tree.collapse(too_small, Stop.SMALL_GAIN, keep)
    if limits.max_leaf_nodes is not None and tree.n_leaves > limits.max_leaf_nodes:
        unused = np.ones(tree.node_count, dtype=bool)
        unused[best_first(tree, limits.max_leaf_nodes - 1, keep)] = False
        tree = tree.collapse(unused, Stop.MAX_LEAVES, keep)
    if np.count_nonzero(tree.gain) < tree.n_leaves - 1:
        gains_below = tree.total_below((tree.gain > 0).astype(np.int64))
        tree = tree.collapse(gains_below == 0, Stop.NO_GAIN, keep)
    if limits.ccp_alpha > 0:
        tree = tree.collapse(not_worth(tree, limits.ccp_alpha), Stop.PRUNED, keep)
    return tree


def best_first(tree: Tree, count: int, keep: tuple[str, ...] = ()) -> list[int]:
    """The first `count` splits, always taking the open one that gains most; leftmost on a tie.

    The splits on the paths in `keep` come before any others.
    """
    gain = np.where(tree.on_paths(keep), np.inf, tree.weighted_gain) if keep else tree.weighted_gain
    taken: list[int] = []
    frontier = [] if tree.is_leaf[0] else [(0.0, 0)]
    while frontier and len(taken) < count:
        node = heapq.heappop(frontier)[1]
        taken.append(node)
        for child in (node + 1, int(tree.children_right[node])):
            if not tree.is_leaf[child]:
                # Ten digits, so that rounding does not decide between equal gains.
                heapq.heappush(frontier, (-float(f"{gain[child]:.9e}"), child))
    return taken


def not_worth(tree: Tree, alpha: float) -> Bools:
    """The splits whose best subtree gains no more than `alpha` for each leaf that it adds."""
    profit = tree.weighted_gain - alpha * (1 + TIE)
    _add_profits(np.array(tree.children_right, dtype=np.int64), profit)
    return profit <= 0


@kernel
def _add_profits(right: Ints, profit: Floats) -> None:
    for node in range(len(right) - 1, -1, -1):
        if right[node] >= 0:
            profit[node] += max(profit[node + 1], 0.0) + max(profit[right[node]], 0.0)
