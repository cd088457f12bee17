"""The training rows of one node, with what the engine needs to measure or split them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.constants import SAME_WEIGHT
from explorer.cart.cut import Limits
from explorer.cart.grow import grow, grow_stumps
from explorer.cart.kernels.presort import Presorted, presort
from explorer.cart.tree import Tree
from explorer.schema import Column, Criterion


@dataclass(frozen=True, eq=False)
class NodeRows:
    """One node's training rows, with the criterion, weights and limits that apply to them."""

    data: Presorted
    criterion: Criterion
    rows: Ints
    """Positions in `data`."""
    weights: Floats | None = None
    """One for each row of `data`."""
    limits: Limits = field(default_factory=Limits)
    """Those that decide which split wins. A share of the weight is a share of these rows'."""

    @cached_property
    def y(self) -> np.ndarray:
        return (self.data.labels if self.data.n_classes else self.data.targets)[self.rows]

    @cached_property
    def row_weights(self) -> Floats | None:
        return None if self.weights is None else self.weights[self.rows]

    @cached_property
    def weights_or_ones(self) -> Floats:
        return np.ones(len(self.rows)) if self.row_weights is None else self.row_weights

    @cached_property
    def leaf(self) -> Tree:
        """A tree of one node, which holds the engine's impurity, weight and value."""
        # One blank feature spares copying the sorted order of all the real ones.
        blank = self.with_feature(np.zeros(len(self.rows)), Column(""))
        return replace(blank.grown(0), columns=self.data.columns)

    @property
    def impurity(self) -> float:
        return float(self.leaf.impurity[0])

    @property
    def weight(self) -> float:
        return float(self.leaf.weighted_n_node_samples[0])

    def values(self, feature: int) -> Floats:
        return self.data.X[:, feature][self.rows]

    def part(self, chosen: Bools) -> "NodeRows":
        """Some of these rows. Their leaves must weigh as much as any other's."""
        share = self.limits.min_weight_fraction_leaf
        if share and (weight := self.weights_or_ones[chosen].sum()):
            share = min(share * self.weights_or_ones.sum() / weight, 1.0)
        limits = replace(self.limits, min_weight_fraction_leaf=float(share))
        return replace(self, rows=self.rows[chosen], limits=limits)

    def unlimited(self) -> "NodeRows":
        return replace(self, limits=Limits())

    def allows(self, rows_yes: Ints, weight_yes: Floats | Ints) -> Bools:
        """Which splits leave enough on both sides for a leaf, given what answers yes to each."""
        total = self.weights_or_ones.sum()
        least_weight = self.limits.min_weight_fraction_leaf * total * SAME_WEIGHT
        allowed = np.minimum(rows_yes, len(self.rows) - rows_yes) >= self.limits.min_samples_leaf
        if least_weight:
            allowed &= np.minimum(weight_yes, total - weight_yes) >= least_weight
        return allowed

    def allows_split(self, left: Bools) -> bool:
        """`allows` for the one split that sends these rows to the yes side."""
        return bool(self.allows(left.sum(keepdims=True), self.weights_or_ones[left].sum())[0])

    def with_feature(self, values: Floats, column: Column) -> "NodeRows":
        """The same rows with `values` as their only feature."""
        alone = presort(values[:, None], (column,), self.y, self.data.n_classes)
        return replace(self, data=alone, rows=np.arange(len(values)), weights=self.row_weights)

    def grown(self, depth: int | None) -> Tree:
        limits = replace(self.limits, max_depth=depth)
        return grow(self.data, self.criterion, limits, self.weights, self.rows)

    def best_by_feature(self) -> list[Tree]:
        """Each feature's best split as a tree of three nodes, or of one if it has none."""
        return grow_stumps(self.data, self.criterion, self.limits, self.weights, self.rows)

    def goes_left(self, tree: Tree) -> Bools:
        """Which rows answer yes at the root of a tree of three nodes."""
        feature = int(tree.feature[0])
        alone = replace(tree, columns=(tree.columns[feature],), feature=np.zeros(3, np.int64))
        return alone.apply(self.values(feature)[:, None]) == 1
