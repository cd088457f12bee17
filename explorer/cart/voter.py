"""A forest's member as its vote needs it, in a small part of a `Tree`'s memory."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.kernels.jit import cells_of
from explorer.cart.kernels.route import Routes, route
from explorer.cart.tree import Tree

SHARE_EFFORT = 40
"""A node's share of a class is stored, copied and summed, so it counts as this many entries."""


@dataclass(frozen=True, eq=False)
class Voter:
    """A tree's questions and its leaves' votes. Pure leaves of one class share a vote."""

    routes: Routes
    value: Floats
    """As `Tree.value`, with a row for each vote."""
    importances: Floats
    effort: int
    """What the tree took to grow, in sorted entries moved."""

    @classmethod
    def of(cls, tree: Tree) -> "Voter":
        leaves = tree.is_leaf.nonzero()[0]
        votes = leaves.copy()
        if tree.task == "classification":
            pure = tree.impurity[leaves] == 0
            votes[pure] = ~tree.value[:, 0].argmax(axis=1)[leaves[pure]]
        _, first, numbers = np.unique(votes, return_index=True, return_inverse=True)
        effort = int(tree.n_node_samples.sum()) * tree.n_features + SHARE_EFFORT * tree.value.size
        return cls(tree.routes_to(numbers), tree.value[leaves[first]], tree.importances, effort)

    @property
    def features(self) -> np.ndarray:
        """The feature of each split, from the root."""
        return self.routes.questions()[0]

    def thresholds(self, feature: int) -> Floats:
        """The thresholds of the splits on one feature."""
        features, thresholds = self.routes.questions()
        return thresholds[features == feature]

    def apply(self, X: Floats) -> Ints:
        """The row of `value` that each row of engine values reaches."""
        return route(self.routes, X)

    def values_for(self, X: Floats) -> Floats:
        """Shape (rows, classes): the vote on each row."""
        return self.value[self.apply(X), 0]

    @cached_property
    def flat_values(self) -> Floats:
        return cells_of(self.value.reshape(1, -1)).flat

    @property
    def nbytes(self) -> int:
        # The thresholds lie inside the steps.
        kept = self.routes.steps, self.routes.spans, self.routes.slots, self.value
        return sum(array.nbytes for array in kept)
