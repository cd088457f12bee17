"""A tree's splits one at a time, and its score after each."""

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.cut import best_first
from explorer.cart.model import Model
from explorer.cart.r_squared import r_squared_from_mse
from explorer.cart.tree import Stop, Tree


def growth_order(tree: Tree, most: int | None = None) -> Ints:
    """The splits as best-first growth takes them: always the open one that gains most."""
    return np.array(best_first(tree, tree.n_leaves if most is None else most), dtype=np.int64)


def after(tree: Tree, splits: Ints) -> Tree:
    """The tree with only these splits made."""
    waiting = np.ones(tree.node_count, dtype=bool)
    waiting[splits] = False
    return tree.collapse(waiting, Stop.MAX_LEAVES)


def growth_scores(model: Model, order: Ints, leaves: Ints, y: np.ndarray) -> Floats:
    """Accuracy or R² on the rows that reach `leaves`, before any split and after each one."""
    tree, losses = model.tree, _losses(model, leaves, y)
    saved = losses[order] - losses[order + 1] - losses[tree.children_right[order]]
    mean_loss = (losses[0] - np.cumsum(np.r_[0, saved])) / len(y)
    return 1 - mean_loss if model.task == "classification" else r_squared_from_mse(mean_loss, y)


def _losses(model: Model, leaves: Ints, y: np.ndarray) -> Floats:
    """The mistakes, or the squared error, of each node's rows if it were a leaf."""
    tree = model.tree

    def below(amounts: np.ndarray | None) -> Floats:
        return tree.total_below(np.bincount(leaves, amounts, tree.node_count))

    if model.task == "classification":
        right = np.zeros(tree.node_count)
        for answer in np.unique(model.answers):
            right += (model.answers == answer) * below(y == answer)
        return below(None) - right
    centred, answers = y - model.answers[0], model.answers - model.answers[0]
    return below(centred**2) - 2 * answers * below(centred) + answers**2 * below(None)
