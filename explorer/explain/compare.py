"""Where two trees on the same features diverge."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Bools, Ints
from explorer.cart.model import Model
from explorer.cart.tree import Tree
from explorer.explain.edits import edit_for


@dataclass(frozen=True, eq=False)
class Divergences:
    """The first nodes at which two trees differ, those with most rows first.

    Both trees send the same rows to such a node, and then ask different questions, or only one
    asks, or they give different answers.
    """

    a: Ints
    b: Ints

    def __len__(self) -> int:
        return len(self.a)


def divergences(a: Model, b: Model) -> Divergences:
    """Find where two trees diverge, by walking both a level at a time."""
    ours, theirs = np.zeros(1, dtype=np.int64), np.zeros(1, dtype=np.int64)
    found = []
    while len(ours):
        leaves = a.tree.is_leaf[ours] & b.tree.is_leaf[theirs]
        same = _same_question(a.tree, b.tree, ours, theirs)
        parted = ~same & ~(leaves & _same_answer(a, a.answers[ours], b.answers[theirs]))
        found.append((ours[parted], theirs[parted]))
        ours, theirs = _children(a.tree, ours[same]), _children(b.tree, theirs[same])
    ours, theirs = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort([ours, -a.tree.n_node_samples[ours]])
    return Divergences(ours[order], theirs[order])


def agree_down_to(a: Model, b: Model, node: int) -> bool:
    """Whether `b` asks `a`'s questions on the way to `a`'s `node`, and does the same there."""
    other = b.tree.find(a.tree.path(node))
    if other is None:
        return False
    ours, theirs = np.array(a.tree.lineage(node)), np.array(b.tree.lineage(other))
    same = _same_question(a.tree, b.tree, ours, theirs)
    if a.tree.is_leaf[node] and b.tree.is_leaf[other]:
        same[-1] = _same_answer(a, a.answers[node], b.answers[other])
    return bool(same.all())


def _same_answer(model: Model, ours: np.ndarray, theirs: np.ndarray) -> Bools:
    """Whether answers are equal. Means of the same rows may differ by rounding."""
    if model.task == "classification":
        return ours == theirs
    slack = 1e-9 * np.sqrt(model.tree.impurity[0]) + 1e-15 * np.abs(ours)
    return np.abs(ours - theirs) <= slack


def _children(tree: Tree, nodes: Ints) -> Ints:
    return np.concatenate([tree.children_left[nodes], tree.children_right[nodes]])


def _same_question(a: Tree, b: Tree, ours: Ints, theirs: Ints) -> Bools:
    """Whether nodes ask alike. Where unseen values go follows from weights, so is left aside."""
    same = ~a.is_leaf[ours] & (a.feature[ours] == b.feature[theirs])
    same &= ~a.saw_missing[ours] | (a.missing_go_to_left[ours] == b.missing_go_to_left[theirs])
    # Compared as text, so that CART's threshold typed as it is shown is still the same question.
    for at in np.flatnonzero(same & (a.threshold[ours] != b.threshold[theirs])):
        same[at] = edit_for("", a.condition(ours[at])) == edit_for("", b.condition(theirs[at]))
    return same
