"""Scoring many cuts of one deep tree at once, without building any of them.

Each node is tallied once, as if it were a leaf. A cut's score is then a sum over its leaves.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.constants import TIE
from explorer.cart.cut import Limits
from explorer.cart.kernels.jit import at, kernel
from explorer.cart.tree import Tree
from explorer.evaluation.scorer import Totals

CUT_BY = ("max_depth", "min_samples_split", "max_leaf_nodes", "min_impurity_decrease", "ccp_alpha")
"""The limits that need no refit. A table of cuts has these columns, and infinity for None."""
DEPTH, SPLIT, LEAVES, DECREASE, ALPHA = range(5)


class Nodes(NamedTuple):
    """What the kernels read and tally for each node of the deep tree."""

    right: Ints
    size: Ints
    gain: Floats
    """Relative to all the weight in the tree."""
    answer: Ints
    """The class that a node would predict as a leaf; 0 for regression."""
    amount: Floats
    rows: Floats
    """As in `Totals`, over the rows being scored that pass through the node."""


def cut_row(limits: Limits) -> list[float]:
    values = (getattr(limits, name) for name in CUT_BY)
    return [np.inf if value is None else float(value) for value in values]


def limits_at(cut: Floats, others: Limits) -> Limits:
    """The limits that one row of a table of cuts stands for."""
    depth, split, leaves, decrease, alpha = cut.tolist()
    return replace(
        others,
        max_depth=None if depth == np.inf else int(depth),
        min_samples_split=int(split),
        max_leaf_nodes=None if leaves == np.inf else int(leaves),
        min_impurity_decrease=decrease,
        ccp_alpha=alpha,
    )


def total_cuts(
    tree: Tree, answers: np.ndarray, X: Floats, actual: np.ndarray, cuts: Floats
) -> tuple[Totals, Ints]:
    """Each cut's totals on these rows, and its count of leaves. `max_leaf_nodes` is not applied."""
    count, classifies = tree.node_count, tree.task == "classification"
    nodes = Nodes(
        tree.children_right,
        tree.n_node_samples,
        tree.weighted_gain,
        answers if classifies else np.zeros(count, dtype=np.int64),
        amount=np.zeros(count),
        rows=np.zeros(count),
    )
    _tally(nodes, answers.astype(np.float64), tree.apply(X), actual.astype(np.float64), classifies)
    shape = len(cuts), tree.value.shape[2]
    totals, leaves = Totals(np.zeros(shape), np.zeros(shape)), np.zeros(len(cuts), dtype=np.int64)
    _sum_cuts(
        nodes, cuts, totals, leaves, np.empty((2, count), dtype=np.int64), np.empty((2, count))
    )
    return totals, leaves


@kernel
def _tally(nodes: Nodes, answers: Floats, leaves: Ints, actual: Floats, classifies: bool) -> None:
    """Add up each node's hits or errors, row by row: sums of squares would cancel."""
    for row in range(len(leaves)):
        node = 0
        while True:
            error = actual[row] - answers[at(node)]
            nodes.amount[at(node)] += 1.0 * (error == 0) if classifies else error * error
            nodes.rows[at(node)] += 1
            right = nodes.right[at(node)]
            if right < 0:
                break
            node = node + 1 if leaves[row] < right else right


@kernel
def _sum_cuts(
    nodes: Nodes, cuts: Floats, totals: Totals, leaves: Ints, places: Ints, sums: Floats
) -> None:
    """Total each cut's leaves by the rules of `cart.cut`, on only the nodes that it reaches.

    A split stays if its best subtree gains more than alpha for each leaf that it adds. At
    alpha 0, that is the rule that drops splits with no gain at or below them.
    """
    queue, depth, profit, most_below = places[0], places[1], sums[0], sums[1]
    # A subtree in which no split pays its price need not be entered.
    for node in range(len(profit) - 1, -1, -1):
        right = nodes.right[node]
        below = max(most_below[node + 1], most_below[right]) if right >= 0 else 0.0
        most_below[node] = max(nodes.gain[node], below)
    for i in range(len(cuts)):
        cut = cuts[i]
        least_gain, price = cut[DECREASE] * (1 - TIE), cut[ALPHA] * (1 + TIE)
        queue[0] = depth[0] = 0
        seen, count = 0, 1
        while seen < count:
            node = queue[seen]
            right = nodes.right[node]
            allowed = depth[seen] < cut[DEPTH] and nodes.size[node] >= cut[SPLIT]
            profit[node] = -np.inf
            if allowed and most_below[node] > price and nodes.gain[node] >= least_gain:
                profit[node] = nodes.gain[node] - price
                queue[count], queue[count + 1] = node + 1, right
                depth[count] = depth[count + 1] = depth[seen] + 1
                count += 2
            seen += 1
        for position in range(count - 1, -1, -1):
            node = queue[position]
            if profit[node] > -np.inf:
                profit[node] += max(profit[node + 1], 0.0) + max(profit[nodes.right[node]], 0.0)
        # Left to right, so that cuts that give the same tree add up to the very same score.
        waiting = 1
        while waiting:
            waiting -= 1
            node = queue[waiting]
            if profit[node] > 0:
                queue[waiting], queue[waiting + 1] = nodes.right[node], node + 1
                waiting += 2
            else:
                totals.amount[i, nodes.answer[node]] += nodes.amount[node]
                totals.rows[i, nodes.answer[node]] += nodes.rows[node]
                leaves[i] += 1
