"""The fitted tree, and what can be read from it."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.constants import NO_CHILD, SAME_WEIGHT, UNDEFINED, Stop
from explorer.cart.kernels.jit import cells_of, inner, kernel
from explorer.cart.kernels.route import Routes, pack_routes, route
from explorer.cart.ties import ties
from explorer.schema import (
    Column,
    Condition,
    Criterion,
    IsMissing,
    Subset,
    Task,
    Threshold,
    criterion_info,
)

TINIEST = float(np.finfo(np.float64).smallest_subnormal)


@dataclass(frozen=True, eq=False)
class Tree:
    """A fitted tree, as parallel arrays with an item for each node.

    Nodes are numbered depth first, left before right, so a subtree is a range of numbers.
    Arrays that scikit-learn's trees also have carry the same meaning here.
    """

    columns: tuple[Column, ...]
    criterion: Criterion
    levels: Ints
    """For every split on a subset, `2 * code + goes_left` of each level, in rising order."""

    children_left: Ints
    children_right: Ints
    feature: Ints
    threshold: Floats
    """NaN where the question is a subset of levels, or whether the value is missing."""
    gap: Floats
    """The distance between the two training values on either side of a threshold."""
    missing_go_to_left: Bools
    saw_missing: Bools
    level_start: Ints
    level_stop: Ints
    """A node's slice of `levels`; empty unless it splits on a subset."""
    impurity: Floats
    n_node_samples: Ints
    weighted_n_node_samples: Floats
    value: Floats
    """Shape (nodes, 1, classes): class shares by weight or, for regression, the mean."""
    stop: Ints
    """A `Stop` for each node."""
    class_counts: Ints | None = None
    """Shape (nodes, classes): rows of each class, where weights keep `value` from telling."""
    strict: bool = False
    """See `Threshold.strict`. It changes only the wording."""

    def __getstate__(self) -> dict[str, Any]:
        """The fields, less what follows from others, and whole numbers in as few bytes as fit."""
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        del state["children_left"]
        if not len(self.levels):
            del state["level_start"], state["level_stop"]
        for name in state.keys() & WHOLE_NUMBERS:
            state[name] = _narrowed(state[name])
        with np.errstate(invalid="ignore"):
            counts = self.weighted_n_node_samples.astype(np.int32)
        if (counts == self.weighted_n_node_samples).all():
            state["weighted_n_node_samples"] = _narrowed(counts)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name in state.keys() & WHOLE_NUMBERS:
            state[name] = state[name].astype(np.int64)
        weight = state["weighted_n_node_samples"].astype(np.float64, copy=False)
        nowhere = np.zeros(len(weight), dtype=np.int64)
        vars(self).update(
            {"level_start": nowhere, "level_stop": nowhere} | state,
            children_left=left_children(state["children_right"]),
            weighted_n_node_samples=weight,
        )

    @property
    def node_count(self) -> int:
        return len(self.feature)

    @property
    def n_leaves(self) -> int:
        return (self.node_count + 1) // 2

    @property
    def n_features(self) -> int:
        return len(self.columns)

    @property
    def n_classes(self) -> Ints:
        """For each target, of which there is one. Regression counts as one class."""
        return np.array(self.value.shape[2:])

    @property
    def n_outputs(self) -> int:
        return 1

    @property
    def max_depth(self) -> int:
        return int(self.depth.max())

    @property
    def task(self) -> Task:
        return criterion_info(self.criterion).task

    @cached_property
    def is_leaf(self) -> Bools:
        return self.children_left == NO_CHILD

    @cached_property
    def splits(self) -> Ints:
        """The nodes that are not leaves."""
        return np.flatnonzero(~self.is_leaf)

    @cached_property
    def end(self) -> Ints:
        """The subtree of `node` is `range(node, end[node])`."""
        last = np.where(self.is_leaf, np.arange(self.node_count), self.children_right)
        # Doubling the jump each time crosses a chain of any depth in a few steps.
        while not self.is_leaf[last].all():
            last = last[last]
        return last + 1

    @cached_property
    def parent(self) -> Ints:
        parent = np.full(self.node_count, NO_CHILD)
        parent[self.children_left[self.splits]] = self.splits
        parent[self.children_right[self.splits]] = self.splits
        return parent

    @cached_property
    def depth(self) -> Ints:
        return self._count_above(self.splits)

    @cached_property
    def gain(self) -> Floats:
        """The drop in impurity at each node; 0 at a leaf and where it is only rounding."""
        gain = np.zeros(self.node_count)
        _find_gains(self.children_right, self.impurity, self.weighted_n_node_samples, gain)
        return gain

    @cached_property
    def weighted_gain(self) -> Floats:
        """Gain times the node's share of all the weight."""
        return self.gain * (self.weighted_n_node_samples / self.weighted_n_node_samples[0])

    @cached_property
    def heavier_left(self) -> Bools:
        weight = self.weighted_n_node_samples
        return weight[self.children_left] >= weight[self.children_right] * SAME_WEIGHT

    @cached_property
    def importances(self) -> Floats:
        """Each feature's share of the tree's total drop in impurity."""
        drops = np.bincount(
            self.feature[self.splits], self.weighted_gain[self.splits], len(self.columns)
        )
        return drops / (drops.sum() or 1.0)

    def apply(self, X: Floats) -> Ints:
        """The leaf that each row of engine values reaches."""
        if X.ndim != 2 or X.shape[1] != len(self.columns):
            raise ValueError(f"Expected {len(self.columns)} features, got an array of {X.shape}.")
        return route(self._routes, X)

    @cached_property
    def _routes(self) -> Routes:
        return self.routes_to(self.is_leaf.nonzero()[0])

    def routes_to(self, ends: Ints) -> Routes:
        """The splits packed for routing, with a number for each leaf. A lone leaf's must be 0."""
        ordered = np.array([column.ordered for column in self.columns])[np.maximum(self.feature, 0)]
        return pack_routes(
            is_leaf=self.is_leaf,
            ends=ends,
            children=(self.children_left, self.children_right),
            feature=self.feature,
            threshold=self.threshold,
            missing_left=self.missing_go_to_left,
            unseen_left=self.heavier_left,
            by_level=(self.level_stop > self.level_start) | (ordered & ~np.isnan(self.threshold)),
            level_span=(self.level_start, self.level_stop),
            levels=self.levels,
        )

    @cached_property
    def flat_values(self) -> Floats:
        """`value` as kernels take it: one read-only row, whatever made the tree."""
        return cells_of(np.ascontiguousarray(self.value).reshape(1, -1)).flat

    def values_for(self, X: Floats) -> Floats:
        """Shape (rows, classes): the `value` of each row's leaf."""
        return self.value[:, 0].take(self.apply(X), axis=0)

    def holds(self, node: int, leaves: Ints) -> Bools:
        """Which rows pass through `node`, given the leaves that they reach."""
        return (leaves >= node) & (leaves < self.end[node])

    def lineage(self, node: int) -> list[int]:
        """The nodes from the root down to `node`."""
        return [*np.flatnonzero(self.end[:node] > node).tolist(), int(node)]

    def path(self, node: int) -> str:
        """A node's lasting name, such as "LR"; the root's is empty."""
        steps = []
        while node:
            above = self.parent.item(node)
            steps.append("L" if above == node - 1 else "R")
            node = above
        return "".join(reversed(steps))

    def find(self, path: str) -> int | None:
        """The node with this path, if the tree has it."""
        node = self.nearest(path)
        return node if self.depth[node] == len(path) else None

    def nearest(self, path: str) -> int:
        """The node with this path, or else the last one on the way to it."""
        node = 0
        for step in path:
            if self.is_leaf[node] or step not in "LR":
                break
            node = int((self.children_left if step == "L" else self.children_right)[node])
        return node

    def on_paths(self, paths: Iterable[str]) -> Bools:
        """A mask of the nodes with these paths, and of their ancestors."""
        nodes = [node for node in map(self.find, paths) if node is not None]
        return self.total_below(np.bincount(nodes, minlength=self.node_count)) > 0

    def condition(self, node: int) -> Condition:
        """The question that a split asks."""
        column = self.columns[self.feature[node]]
        threshold = float(self.threshold[node])
        missing = bool(self.missing_go_to_left[node]), bool(self.saw_missing[node])
        if self.level_stop[node] > self.level_start[node]:
            left, right = self.subset(node)
        elif np.isnan(threshold):
            return IsMissing(column)
        elif column.ordered:
            codes = np.arange(len(column.levels))
            left, right = codes[codes <= threshold].tolist(), codes[codes > threshold].tolist()
        else:
            return Threshold(column, threshold, float(self.gap[node]), *missing, self.strict)
        return Subset(column, tuple(left), tuple(right), bool(self.heavier_left[node]), *missing)

    def subset(self, node: int) -> tuple[list[int], list[int]]:
        """The level codes that go left and right; none unless the node splits on a subset."""
        packed = self.levels[self.level_start[node] : self.level_stop[node]]
        codes, left = packed >> 1, packed & 1 == 1
        return codes[left].tolist(), codes[~left].tolist()

    def total_below(self, amounts: np.ndarray) -> np.ndarray:
        """For each node, the sum over its subtree of an amount (or a row of them) per node."""
        running = np.concatenate([np.zeros_like(amounts[:1]), amounts]).cumsum(axis=0)
        return running[self.end] - running[:-1]

    def count_classes(self, leaves: Ints, labels: Ints) -> Ints:
        """Shape (nodes, classes): the rows at each node, given their leaves and classes."""
        width = self.value.shape[2]
        at_leaves = np.bincount(leaves * width + labels, minlength=self.node_count * width)
        return self.total_below(at_leaves.reshape(-1, width))

    def with_class_counts(self, X: Floats, labels: Ints, weights: Floats | None) -> "Tree":
        """The tree that was grown on these rows, with `class_counts` if it needs them."""
        if weights is None or self.task == "regression":
            return self
        used = weights > 0
        return replace(self, class_counts=self.count_classes(self.apply(X)[used], labels[used]))

    def collapse(self, nodes: Bools, why: Stop | Ints, keep: tuple[str, ...] = ()) -> "Tree":
        """The tree with the marked nodes made leaves, but for those on the paths in `keep`."""
        closed = nodes & ~self.is_leaf
        if keep:
            closed &= ~self.on_paths(keep)
        if not closed.any():
            return self
        kept = self._count_above(np.flatnonzero(closed)) == 0
        number = np.cumsum(kept) - 1
        leaf = closed | self.is_leaf
        arrays: dict[str, Any] = {name: getattr(self, name) for name in NODE_ARRAYS} | {
            "children_left": np.where(leaf, NO_CHILD, number[self.children_left]),
            "children_right": np.where(leaf, NO_CHILD, number[self.children_right]),
            "feature": np.where(leaf, UNDEFINED, self.feature),
            "threshold": np.where(leaf, UNDEFINED, self.threshold),
            "level_stop": np.where(leaf, self.level_start, self.level_stop),
            "stop": np.where(closed, why, self.stop),
        }
        if self.class_counts is not None:
            arrays["class_counts"] = self.class_counts
        survivors = np.flatnonzero(kept)
        return replace(self, **{name: array[survivors] for name, array in arrays.items()})

    def _count_above(self, marked: Ints) -> Ints:
        """How many of each node's ancestors are among `marked`."""
        size = self.node_count + 1
        steps = np.bincount(marked + 1, minlength=size)
        return np.cumsum(steps - np.bincount(self.end[marked], minlength=size))[:-1]


_ties = inner(ties)


@kernel
def _find_gains(right: Ints, impurity: Floats, weight: Floats, gain: Floats) -> None:
    for node in range(len(right)):
        if right[node] != NO_CHILD:
            # Shares of the weight, as a large weight times a large impurity could overflow.
            drop, whole = impurity[node], max(weight[node], TINIEST)
            drop -= impurity[node + 1] * (weight[node + 1] / whole)
            drop -= impurity[right[node]] * (weight[right[node]] / whole)
            gain[node] = 0.0 if _ties(0.0, drop, impurity[node]) else drop


def left_children(right: Ints) -> Ints:
    """The next node or, at a leaf, NO_CHILD, whose sign fills every bit."""
    return np.arange(1, len(right) + 1) | (right >> 63)


def _narrowed(whole: np.ndarray) -> np.ndarray:
    return whole.astype(np.min_scalar_type(~int(whole.max(initial=0))))


NODE_ARRAYS = tuple(
    f.name
    for f in fields(Tree)
    if f.name not in ("columns", "criterion", "levels", "class_counts", "strict")
)
"""The arrays that every tree has, with an item for each node."""
WHOLE_NUMBERS = tuple(f.name for f in fields(Tree) if f.type is Ints)
"""The arrays of integers. None holds less than UNDEFINED."""
