"""Scoring many cuts of one deep tree at once, without building any of them.

Each node is tallied once, as if it were a leaf. A cut's score is then a sum over its leaves.
"""

import math
from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.constants import TIE
from explorer.cart.cut import Limits
from explorer.cart.kernels.jit import at, kernel
from explorer.cart.tree import Tree
from explorer.evaluation.probabilities import (
    LEAST_PROBABILITY,
    auc_of_leaves,
    brier_scale,
    sum_of_squares,
)
from explorer.evaluation.scorer import Scorer, Totals

CUT_BY = ("max_depth", "min_samples_split", "max_leaf_nodes", "min_impurity_decrease", "ccp_alpha")
"""The limits that need no refit. A table of cuts has these columns, and infinity for None."""
DEPTH, SPLIT, LEAVES, DECREASE, ALPHA = range(5)
HITS, SQUARED_ERROR, LOG_LOSS, BRIER = range(4)
"""What is added up for each row."""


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


class Scratch(NamedTuple):
    """Room for finding one cut's leaves, with an item for each node."""

    queue: Ints
    depth: Ints
    leaves: Ints
    profit: Floats
    most_below: Floats
    """The largest gain in a subtree. One in which no split pays its price need not be entered."""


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


def score_cuts(
    tree: Tree,
    predictions: np.ndarray,
    X: Floats,
    actual: np.ndarray,
    cuts: Floats,
    scorer: Scorer,
) -> tuple[Floats, Ints]:
    """Each cut's score on these rows, and its count of leaves. `max_leaf_nodes` is not applied.

    `predictions` has each node's answer or, if the scorer needs them, its probabilities.
    """
    count, width = tree.node_count, tree.value.shape[2]
    by_class = scorer.classifies and not scorer.needs_probabilities
    nodes = Nodes(
        tree.children_right,
        tree.n_node_samples,
        tree.weighted_gain,
        predictions if by_class else np.zeros(count, dtype=np.int64),
        amount=np.zeros(count),
        rows=np.zeros(count),
    )
    scratch = Scratch(*np.empty((3, count), dtype=np.int64), *np.empty((2, count)))
    _find_most_below(nodes, scratch.most_below)
    if scorer.metric == "auc":
        counts = tree.count_classes(tree.apply(X), actual)
        return _areas(nodes, scratch, cuts, predictions, counts, scorer.positive)

    loss, rates = HITS if by_class else SQUARED_ERROR, np.empty((0, 0))
    if scorer.needs_probabilities:
        loss, rates = BRIER if scorer.metric == "brier" else LOG_LOSS, predictions
        predictions = sum_of_squares(rates)
    values, rates = predictions.astype(np.float64), np.require(rates, np.float64, ["C", "W"])
    _tally(nodes, values, rates, tree.apply(X), actual.astype(np.float64), loss)
    totals, leaves = Totals(*np.zeros((2, len(cuts), width))), np.zeros(len(cuts), dtype=np.int64)
    _sum_cuts(nodes, scratch, cuts, totals, leaves)
    return scorer.of_totals(totals, actual) * (brier_scale(width) if loss == BRIER else 1), leaves


def _areas(
    nodes: Nodes, scratch: Scratch, cuts: Floats, rates: Floats, counts: Ints, positive: int | None
) -> tuple[Floats, Ints]:
    """Each cut's AUC and count of leaves. An area ranks the leaves, so it is no sum over them."""
    areas, sizes = np.empty(len(cuts)), np.empty(len(cuts), dtype=np.int64)
    reached, known = counts.sum(axis=1) > 0, {}
    for number, cut in enumerate(cuts):
        sizes[number] = _leaves_of(nodes, scratch, cut)
        leaves = scratch.leaves[: sizes[number]]
        leaves = leaves[reached[leaves]]
        if (key := blake2b(leaves.data).digest()) not in known:
            known[key] = auc_of_leaves(rates[leaves], counts[leaves], positive)
        areas[number] = known[key]
    return np.nan_to_num(areas, nan=0.5), sizes


@kernel
def _tally(
    nodes: Nodes, values: Floats, rates: Floats, leaves: Ints, actual: Floats, loss: int
) -> None:
    """Add up each node's hits or losses, row by row: sums of squares would cancel.

    `values` has each node's answer or, for the Brier score, the sum of its squared rates.
    """
    for row in range(len(leaves)):
        node = 0
        while True:
            error = actual[row] - values[at(node)]
            if loss == HITS:
                amount = 1.0 * (error == 0)
            elif loss == SQUARED_ERROR:
                amount = error * error
            elif loss == LOG_LOSS:
                amount = -math.log(max(rates[node, int(actual[row])], LEAST_PROBABILITY))
            else:
                amount = max(values[node] - 2 * rates[node, int(actual[row])] + 1, 0.0)
            nodes.amount[at(node)] += amount
            nodes.rows[at(node)] += 1
            right = nodes.right[at(node)]
            if right < 0:
                break
            node = node + 1 if leaves[row] < right else right


@kernel
def _find_most_below(nodes: Nodes, most_below: Floats) -> None:
    for node in range(len(most_below) - 1, -1, -1):
        right = nodes.right[node]
        below = max(most_below[node + 1], most_below[right]) if right >= 0 else 0.0
        most_below[node] = max(nodes.gain[node], below)


@kernel
def _sum_cuts(nodes: Nodes, scratch: Scratch, cuts: Floats, totals: Totals, leaves: Ints) -> None:
    for i in range(len(cuts)):
        leaves[i] = _leaves_of(nodes, scratch, cuts[i])
        for node in scratch.leaves[: leaves[i]]:
            totals.amount[i, nodes.answer[node]] += nodes.amount[node]
            totals.rows[i, nodes.answer[node]] += nodes.rows[node]


@kernel
def _leaves_of(nodes: Nodes, scratch: Scratch, cut: Floats) -> int:
    """List a cut's leaves by the rules of `cart.cut`, visiting only the nodes that it reaches.

    A split stays if its best subtree gains more than alpha for each leaf that it adds. At
    alpha 0, that is the rule that drops splits with no gain at or below them.
    """
    queue, depth, leaves, profit, most_below = scratch
    least_gain, price = cut[DECREASE] * (1 - TIE), cut[ALPHA] * (1 + TIE)
    queue[0] = depth[0] = 0
    seen, count = 0, 1
    while seen < count:
        node = queue[seen]
        allowed = depth[seen] < cut[DEPTH] and nodes.size[node] >= cut[SPLIT]
        profit[node] = -np.inf
        if allowed and most_below[node] > price and nodes.gain[node] >= least_gain:
            profit[node] = nodes.gain[node] - price
            queue[count], queue[count + 1] = node + 1, nodes.right[node]
            depth[count] = depth[count + 1] = depth[seen] + 1
            count += 2
        seen += 1
    for position in range(count - 1, -1, -1):
        node = queue[position]
        if profit[node] > -np.inf:
            profit[node] += max(profit[node + 1], 0.0) + max(profit[nodes.right[node]], 0.0)
    # Left to right, so that cuts that give the same tree add up to the very same score.
    waiting, found = 1, 0
    while waiting:
        waiting -= 1
        node = queue[waiting]
        if profit[node] > 0:
            queue[waiting], queue[waiting + 1] = nodes.right[node], node + 1
            waiting += 2
        else:
            leaves[found] = node
            found += 1
    return found
