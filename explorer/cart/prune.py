"""The cost-complexity path: every tree that pruning can leave, and the alpha that leaves it."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.constants import NO_CHILD, TIE
from explorer.cart.kernels.jit import kernel
from explorer.cart.tree import Tree

SAME_ALPHA = 1 + 10 * TIE
"""Branches whose alphas are within this ratio fall together."""


@dataclass(frozen=True, eq=False)
class PruningPath:
    """The nested trees that pruning leaves, from the whole tree (step 0) to its root alone."""

    ccp_alphas: Floats
    """The least alpha that gives each step's tree."""
    impurities: Floats
    """The weighted impurity of each step's leaves."""
    n_leaves: Ints
    falls_at: Ints
    """For each node, the first step at which it is no longer a split; 0 for a leaf."""

    def __getitem__(self, name: str) -> np.ndarray:
        """A field by name, since scikit-learn's path can be read like a dict."""
        return vars(self)[name]

    def step_of(self, alpha: float) -> int:
        return int(np.searchsorted(self.ccp_alphas, alpha * (1 + TIE), side="right")) - 1


def pruning_path(tree: Tree) -> PruningPath:
    """Weakest-link pruning in O(n log n). Branches that tie fall in one step."""
    alpha = np.zeros(tree.node_count)
    heaps = np.full((3, tree.node_count), NO_CHILD)
    right = np.array(tree.children_right, dtype=np.int64)
    _weakest_links(right, tree.weighted_gain.copy(), np.ones(tree.node_count), heaps, alpha)

    distinct, which = np.unique(alpha, return_inverse=True)
    ends_step = np.append(distinct[1:] > distinct[:-1] * SAME_ALPHA, True)
    falls_at = (ends_step.cumsum() - ends_step)[which]
    weight = tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
    unpruned = (tree.impurity * weight)[tree.is_leaf].sum()
    return PruningPath(
        distinct[ends_step],
        unpruned + np.bincount(falls_at, tree.weighted_gain).cumsum(),
        tree.n_leaves - np.bincount(falls_at[tree.splits], minlength=ends_step.sum()).cumsum(),
        falls_at,
    )


@kernel
def _weakest_links(right: Ints, gain: Floats, splits: Floats, heaps: Ints, alpha: Floats) -> None:
    """The alpha at which each split falls.

    Working upwards, a split takes into its block each block below that gains more a split than
    its own does, for those stand until it falls. The blocks left over wait in a heap.
    """
    top, first, second = heaps[0], heaps[1], heaps[2]
    for node in range(len(right) - 1, -1, -1):
        if right[node] == NO_CHILD:
            continue
        alpha[node] = gain[node]
        one, other = top[node + 1], top[right[node]]
        while True:
            best = _merge(one, other, first, second, alpha)
            if best == NO_CHILD or alpha[best] <= alpha[node]:
                break
            gain[node] += gain[best]
            splits[node] += splits[best]
            alpha[node] = gain[node] / splits[node]
            one, other = first[best], second[best]
        top[node], first[node] = node, best
    for node in range(len(right)):
        if right[node] != NO_CHILD:
            alpha[node + 1] = min(alpha[node + 1], alpha[node])
            alpha[right[node]] = min(alpha[right[node]], alpha[node])


@kernel
def _merge(one: int, other: int, first: Ints, second: Ints, key: Floats) -> int:
    """Join two skew heaps, largest key on top."""
    root = last = NO_CHILD
    while one != NO_CHILD or other != NO_CHILD:
        if one == NO_CHILD or (other != NO_CHILD and key[other] > key[one]):
            one, other = other, one
        if last == NO_CHILD:
            root = one
        else:
            first[last] = one
        if other == NO_CHILD:
            break
        last, one = one, second[one]
        second[last] = first[last]
    return root
