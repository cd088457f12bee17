"""Rows of each class at each node of a deep tree, which score any cut of it without its rows."""

from typing import NamedTuple

import numpy as np

from explorer.arrays import Ints
from explorer.cart.model import Model
from explorer.cart.tree import Tree
from explorer.problem.prepare import Problem


class Tallies(NamedTuple):
    """Each array has the shape (nodes, classes), and counts rows unweighted."""

    train: Ints
    test: Ints

    def of_cut(self, cut: Tree, deep: Tree) -> "Tallies | None":
        """The tallies of `cut`, if it is a cut of `deep`, whose tallies these are."""
        origin = _origins(cut, deep)
        return None if origin is None else Tallies(self.train[origin], self.test[origin])


def tallied(tree: Tree, problem: Problem) -> Tallies:
    leaves, y = tree.apply(problem.dataset.X), problem.dataset.y
    return Tallies(*(tree.count_classes(leaves[r], y[r]) for r in (problem.train, problem.test)))


def confusion_of(model: Model, counts: Ints) -> Ints:
    """The confusion matrix of the rows that one of a model's tallies counts."""
    leaves, classes = np.flatnonzero(model.tree.is_leaf), counts.shape[1]
    by_answer = np.zeros((classes, classes), dtype=np.int64)
    np.add.at(by_answer, model.answers[leaves], counts[leaves])
    return by_answer.T


def _origins(cut: Tree, deep: Tree) -> Ints | None:
    """Each node's number in `deep`; None unless both trees ask the same on the way to it."""
    origin, level = np.zeros(cut.node_count, dtype=np.int64), np.zeros(1, dtype=np.int64)
    while len(level := level[~cut.is_leaf[level]]):
        there, right = origin[level], cut.children_right[level]
        if deep.is_leaf[there].any():
            return None
        origin[level + 1], origin[right] = there + 1, deep.children_right[there]
        level = np.concatenate([level + 1, right])
    for name in "feature", "threshold", "missing_go_to_left", "level_start", "level_stop":
        here, there = getattr(cut, name)[cut.splits], getattr(deep, name)[origin[cut.splits]]
        if not np.array_equal(here, there, equal_nan=True):
            return None
    return origin if np.array_equal(cut.levels, deep.levels) else None
