"""A library's tree as our `Tree`, and its rows as the engine values that reach the same leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.constants import NO_CHILD, UNDEFINED, Stop
from explorer.cart.tree import Tree
from explorer.foreign.source import Nodes, Source
from explorer.schema import Column

OTHER = "any other"
"""The last level of a category, for values that the library sends with those it does not list."""
SHOWN_TO = 0.005
"""A shown threshold is never further than this from the library's, unless float32 is."""


@dataclass(frozen=True, eq=False)
class Converted:
    """A tree, with what ties it to its library."""

    tree: Tree
    number: Ints
    """The library's number for each leaf."""
    codes: dict[int, Ints]
    """For each category that is split by subset, the library's code of each level but `OTHER`."""
    zero_is_missing: frozenset[int] = frozenset()

    def encoded(self, matrix: Floats) -> Floats:
        """The library's values as the tree's."""
        if not self.codes and not self.zero_is_missing:
            return matrix
        X = matrix.copy(order="F")
        for j in self.zero_is_missing:
            X[X[:, j] == 0, j] = np.nan
        for j, codes in self.codes.items():
            whole = np.trunc(X[:, j])
            level = np.where(np.isin(whole, codes), np.searchsorted(codes, whole), len(codes))
            X[:, j] = np.where(np.isnan(whole), np.nan, level)
        return X


def convert(source: Source, nodes: Nodes, columns: Sequence[Column], X: Floats | None) -> Converted:
    """One tree of `source`. With `X`, from `Source.matrix`, it learns what those rows can tell."""
    nodes = _asking_is_missing(nodes)
    order = _depth_first(nodes)
    place = np.zeros(len(nodes.left), dtype=np.int64)
    place[order] = np.arange(len(order))
    leaf, feature = nodes.left[order] < 0, nodes.feature[order].astype(np.int64)
    columns, codes = _with_levels(nodes, columns, X)
    levels, sizes = _subsets(nodes, order, codes, columns)
    threshold = np.where(sizes > 0, np.nan, nodes.threshold[order])
    size = threshold if nodes.magnitude is None else nodes.magnitude[order]
    blank = np.zeros(len(order))
    saw_missing = ~leaf & np.isin(feature, list(nodes.zero_is_missing))
    if X is None and nodes.takes_missing is not None:
        saw_missing |= nodes.takes_missing[order]
    tree = Tree(
        columns=tuple(columns),
        criterion=nodes.criterion or "squared_error",
        levels=levels,
        children_left=np.where(leaf, NO_CHILD, place[nodes.left[order]]),
        children_right=np.where(leaf, NO_CHILD, place[nodes.right[order]]),
        feature=np.where(leaf, UNDEFINED, feature),
        threshold=np.where(leaf, UNDEFINED, threshold),
        gap=100 * _slack(size, source.float32, checked=X is not None),
        missing_go_to_left=nodes.missing_left[order],
        saw_missing=saw_missing,
        level_start=sizes.cumsum() - sizes,
        level_stop=sizes.cumsum(),
        impurity=blank if nodes.impurity is None else nodes.impurity[order],
        n_node_samples=(blank if nodes.rows is None else nodes.rows[order]).astype(np.int64),
        weighted_n_node_samples=nodes.weight[order] if nodes.weight.any() else blank + 1,
        value=nodes.value[order, None, :],
        stop=np.where(leaf, Stop.FOREIGN, Stop.SPLIT),
        strict=source.strict,
    )
    if nodes.impurity is None:
        tree = _with_spread(tree, keep_values=not source.outputs)
    if nodes.rows is None:
        # Branches are as wide as their rows, so the weight stands in for them.
        share = tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
        tree = replace(tree, n_node_samples=np.ceil(share * 1e6).astype(np.int64))
    return Converted(tree, nodes.number[order], codes, nodes.zero_is_missing)


def missing_seen(tree: Tree, X: Floats, leaves: Ints) -> Bools:
    """The splits at which one of these rows has no value."""
    seen = np.zeros(tree.node_count, dtype=bool)
    for j in np.unique(tree.feature[tree.splits]).tolist():
        if len(lacking := leaves[np.isnan(X[:, j])]):
            passing = tree.total_below(np.bincount(lacking, minlength=tree.node_count))
            seen |= (tree.feature == j) & (passing > 0)
    return seen


def _asking_is_missing(nodes: Nodes) -> Nodes:
    """Libraries ask "at most infinity?" where we ask "is missing?", which swaps the sides."""
    swap = (nodes.threshold == np.inf) & ~nodes.missing_left
    swap[list(nodes.left_codes)] = False
    return replace(
        nodes,
        left=np.where(swap, nodes.right, nodes.left),
        right=np.where(swap, nodes.left, nodes.right),
        threshold=np.where(swap, np.nan, nodes.threshold),
        missing_left=nodes.missing_left | swap,
    )


def _depth_first(nodes: Nodes) -> Ints:
    """The nodes in our order, without any that pruning cut off."""
    left, right = nodes.left.tolist(), nodes.right.tolist()
    order, pending = [], [0]
    while pending:
        order.append(node := pending.pop())
        if left[node] >= 0:
            pending += right[node], left[node]
    return np.array(order)


def _with_levels(
    nodes: Nodes, columns: Sequence[Column], X: Floats | None
) -> tuple[list[Column], dict[int, Ints]]:
    """Columns in which every value of a category is a level, so our rule for others never acts."""
    listed: dict[int, set[int]] = {}
    for node, left in nodes.left_codes.items():
        listed.setdefault(int(nodes.feature[node]), set()).update(left)
    columns, codes = list(columns), {}
    for j, asked in listed.items():
        names = columns[j].levels
        if not names and X is not None:
            present = np.unique(X[:, j])
            asked |= set(map(int, present[np.isfinite(present) & (present >= 0)]))
        codes[j] = np.array(sorted(asked.union(range(len(names)))), dtype=np.int64)
        levels = [names[code] if code < len(names) else str(code) for code in codes[j].tolist()]
        columns[j] = Column(columns[j].name, "category", (*levels, OTHER))
    # Thresholds on a category's codes keep its names only if those are in order.
    for j in set(nodes.feature[nodes.left >= 0].tolist()) - listed.keys():
        if not columns[j].ordered:
            columns[j] = replace(columns[j], kind="number", levels=())
    for j in nodes.zero_is_missing:
        columns[j] = replace(columns[j], name=f"{columns[j].name} (0 is missing)")
    return columns, codes


def _subsets(
    nodes: Nodes, order: Ints, codes: dict[int, Ints], columns: Sequence[Column]
) -> tuple[Ints, Ints]:
    """`Tree.levels`, and how many of them each node has."""
    packed, sizes = [np.empty(0, dtype=np.int64)], np.zeros(len(order), dtype=np.int64)
    for at in np.flatnonzero(np.isin(order, list(nodes.left_codes))).tolist():
        j = int(nodes.feature[order[at]])
        goes_left = np.append(np.isin(codes[j], nodes.left_codes[order[at]]), False)
        sizes[at] = len(columns[j].levels)
        packed.append(2 * np.arange(sizes[at]) + goes_left)
    return np.concatenate(packed), sizes


def _slack(threshold: Floats, float32: bool, checked: bool) -> Floats:
    """How far a threshold may be rounded to show it: further if there are rows to check it on."""
    size = np.abs(np.nan_to_num(threshold, posinf=0, neginf=0))
    blur = size * np.finfo(np.float32).eps
    slack = np.minimum(size * 5e-5 if checked else 2 * blur, SHOWN_TO)
    return np.maximum(slack, np.maximum(blur, 1e-44) if float32 else 0)


def _with_spread(tree: Tree, keep_values: bool) -> Tree:
    """The tree with the variance of the leaves below each node as its impurity.

    That orders the splits for folding, and sets the colour scale.
    """
    weight = np.where(tree.is_leaf, np.maximum(tree.weighted_n_node_samples, 1e-9), 0)
    leaves, total = tree.value[:, 0, 0], tree.total_below(weight)
    centre = np.average(leaves, weights=weight)
    mean, square = (
        tree.total_below(weight * (leaves - centre) ** power) / np.maximum(total, 1e-9)
        for power in (1, 2)
    )
    # The contributions below a root often cancel, and what rounding leaves would read as 5e-09.
    above = np.where(np.abs(centre + mean) < 1e-4 * np.sqrt(square[0]), 0, centre + mean)
    value = np.where(tree.is_leaf, leaves, above)[:, None, None]
    return replace(
        tree,
        impurity=np.where(tree.is_leaf, 0, np.maximum(square - mean**2, 0)),
        value=tree.value if keep_values else value,
    )
