"""Growing a tree: the arrays that the kernel needs, and a `Tree` from what it leaves in them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.constants import ALL_SUBSETS_UP_TO, NO_CHILD, SAME_WEIGHT, UNDEFINED
from explorer.cart.cut import Limits, trim
from explorer.cart.kernels.grow import NODE, keep_entries
from explorer.cart.kernels.presort import LABEL_BITS, Presorted, presort
from explorer.cart.kernels.split import NONE
from explorer.cart.kernels.thresholds import most_blocks
from explorer.cart.kernels.workspace import (
    BOUNDARY,
    ENTROPY,
    FIRST,
    GINI,
    LIGHT,
    LIGHTEST,
    MAX_BLOCK,
    SQUARED_ERROR,
    GrowthOptions,
    Workspace,
)
from explorer.cart.subtrees import Subtree, grow_tree
from explorer.cart.tree import Tree, left_children
from explorer.cart.weights import total_weight
from explorer.schema import Column, Criterion, criterion_info

PLAIN_WEIGHTS = 1e-9, 1e9
"""Weights in this range, and not far apart, are summed as they are."""
DECADES = np.array([float(f"1e{power}") for power in range(-8, 16)])
TO_15_DIGITS = np.array([math.nan, *(float(10**power) for power in range(22, -1, -1)), math.nan])
"""For numbers between two DECADES, the exact factor that puts 15 digits before the point."""
WORTH_ARRAYS = 32
"""Fewer midpoints than this are quicker one by one."""


@dataclass(frozen=True)
class Draw:
    """Which features each node may use."""

    max_features: int | None = None
    seed: int = 0
    breaks_ties: bool = False
    """Whether ties go to the first feature drawn, as in a forest, and not to the first column."""


def grow(
    data: Presorted,
    criterion: Criterion,
    limits: Limits,
    weights: Floats | None = None,
    rows: Ints | None = None,
    draw: Draw | None = None,
    consume: bool = False,
) -> Tree:
    """The tree before `cut`: it obeys the depth and size limits, and may hold useless splits.

    It is grown on `rows` (by default all), less those of weight 0. `consume` spares a copy by
    reordering `data`, which is then of no further use.
    """
    draw = draw or Draw()
    space, rules = set_up(data, criterion, limits, weights, rows, draw, consume)
    return grow_in(data, criterion, space, rules, draw.seed)


def grow_stumps(
    data: Presorted, criterion: Criterion, limits: Limits, weights: Floats | None, rows: Ints
) -> list[Tree]:
    """Each feature's best split of `rows` as a tree of three nodes, or of one if it has none."""
    limits = replace(limits, max_depth=1)
    space, rules = set_up(data, criterion, limits, weights, rows, Draw(1))
    # One level of growth leaves the sorted order as it is, so one workspace serves every feature.
    return [
        grow_in(data, criterion, space, rules._replace(first_feature=feature, n_features=1), 0)
        for feature in range(len(data.columns))
    ]


def warm_up() -> None:
    """Compile, or load from the disk cache, all that a first tree needs."""
    X = np.array([[0.0], [1.0]])
    data = presort(X, (Column("x"),), np.arange(2), 2)
    trim(grow(data, "gini", Limits()), Limits()).apply(X)


def set_up(
    data: Presorted,
    criterion: Criterion,
    limits: Limits,
    weights: Floats | None,
    rows: Ints | None,
    draw: Draw,
    consume: bool = False,
    survey: bool = False,
) -> tuple[Workspace, GrowthOptions]:
    """The arrays and the rules for one tree. The arguments are as in `grow` and `GrowthOptions`."""
    n, p = data.X.shape
    info = criterion_info(criterion)
    if info.code not in (GINI, ENTROPY, SQUARED_ERROR):
        raise NotImplementedError(f"The kernels have no code for the criterion {criterion!r}.")
    if (info.task == "regression") != (data.n_classes == 0):
        raise ValueError(f"The criterion {criterion} does not suit this target.")
    if weights is not None and len(weights) != n:
        raise ValueError(f"Expected {n} weights, got {len(weights)}.")
    kept = np.ones(n, dtype=np.uint8)
    if rows is not None:
        kept[:] = 0
        kept[rows] = 1
    if weights is not None:
        kept &= weights > 0
    rows = kept.view(bool).nonzero()[0]
    size = len(rows)
    if size == 0:
        raise ValueError("There are no rows to grow a tree on: every weight is zero.")
    if size < n:
        # One spare column takes the entries that are not kept, which spares a branch.
        entries = np.empty((len(data.entries), size + 1), dtype=np.int64)
        keep_entries(data.entries, kept, entries)
    else:
        entries = data.entries if consume else data.entries.copy()

    weight, lightest, rescale = float(size), math.inf, False
    if weights is not None:
        used = weights[rows]
        weight, lightest, heaviest = total_weight(used), float(used.min()), float(used.max())
        rescale = lightest < LIGHT * heaviest or not PLAIN_WEIGHTS[0] < heaviest < PLAIN_WEIGHTS[1]
    n_log_n = np.empty(0)
    if (
        info.code == ENTROPY
        and weight <= 8 * n
        and not rescale
        and (weights is None or not (weights % 1).any())
    ):
        n_log_n = np.arange(weight + 1.0)
        n_log_n[1:] *= np.log2(n_log_n[1:])

    labels = data.labels if size == n else data.labels[rows]
    rows <<= LABEL_BITS
    rows |= labels
    given = np.empty(0) if weights is None else np.require(weights, np.float64, ["C", "W"])
    n_levels, n_blocks = int(data.layout["missing_level"].max()) + 1, most_blocks(size)
    # A feature's groups are blocks, or levels with a row in them. A boundary follows each, and
    # one comes before them all.
    n_boundaries = max(min(n_levels, size), n_blocks) + 1
    n_subsets = 1 << (min(n_levels, ALL_SUBSETS_UP_TO) - 1)  # The last level is never in one.
    width = FIRST + max(data.n_classes, 2)  # A scalar tally has two sums.
    space = Workspace(
        layout=data.layout,
        entries=entries,
        codes=data.codes,
        targets=data.targets,
        given_weights=given,
        n_log_n=n_log_n,
        rows=rows,
        weights=np.empty(n) if rescale else given,
        centred=np.empty(data.n_classes or n),
        class_weights=np.empty(FIRST + data.n_classes),
        tallies=np.empty((n_levels + n_blocks, width)),
        # Listing writes each of a feature's levels in turn, or fewer rows than it has levels.
        groups=np.empty(max(n_levels, n_blocks), dtype=np.int64),
        running=np.empty((n_boundaries, width)),
        boundaries=np.empty(max(n_boundaries, n_subsets), dtype=BOUNDARY),
        side_weights=np.empty(width),
        block_gains=np.empty(MAX_BLOCK),
        gains=np.empty(2 * (size + 1) if survey else 0),  # From no rows on the left to all.
        level_left=np.zeros(n_levels, dtype=np.uint8),
        slots=np.empty(p, dtype=np.int64),
        drawn=np.empty(p, dtype=np.int64),
        best_gains=np.empty(p),
        goes_left=np.empty(n, dtype=np.uint8),
        spill=np.empty(size, dtype=np.int64),
    )
    depth = size if limits.max_depth is None else limits.max_depth
    min_leaf = int(min(max(limits.min_samples_leaf, 1), size))
    rules = GrowthOptions(
        criterion=info.code,
        n_classes=int(data.n_classes),
        weighted=weights is not None,
        rescale=rescale,
        lightest=LIGHTEST if rescale else lightest,
        max_depth=int(min(depth, size, (limits.max_leaf_nodes or size + 1) - 1)),
        min_split=int(max(min(limits.min_samples_split, size + 1), 2 * min_leaf)),
        min_leaf=min_leaf,
        min_leaf_weight=float(limits.min_weight_fraction_leaf * weight * SAME_WEIGHT),
        first_feature=0,
        n_features=p,
        max_features=int(min(draw.max_features or p, p)),
        ties_by_draw=draw.breaks_ties,
        survey=survey,
    )
    return space, rules


def grow_in(
    data: Presorted, criterion: Criterion, space: Workspace, rules: GrowthOptions, seed: int
) -> Tree:
    """The tree that the kernel grows in a workspace from `set_up`."""
    return _as_tree(data, criterion, grow_tree(space, rules, seed))


def midpoint(low: float, high: float) -> float:
    """The threshold between two neighbouring values: `low <= t < high`, and short if it can be."""
    middle = low / 2 + high / 2
    short = float(f"{middle:.15g}")
    if low <= short < high:
        return short
    return middle if low <= middle < high else low


def midpoints(low: Floats, high: Floats) -> Floats:
    """The `midpoint` of each pair, by arithmetic wherever that is sure to round as text would."""
    if len(low) < WORTH_ARRAYS:
        return np.array(list(map(midpoint, low.tolist(), high.tolist())))
    with np.errstate(invalid="ignore"):
        middle = low / 2 + high / 2
    scale = TO_15_DIGITS[DECADES.searchsorted(np.abs(middle))]
    digits = middle * scale
    whole = np.rint(digits)
    short = whole / scale
    unsure = ~((np.abs(whole - digits) < 0.5) & (low <= short) & (short < high))
    short[unsure] = list(map(midpoint, low[unsure].tolist(), high[unsure].tolist()))
    return short


def _as_tree(data: Presorted, criterion: Criterion, grown: Subtree) -> Tree:
    count = len(grown.nodes)
    nodes = {name: grown.nodes[name].copy() for name in NODE.names or ()}
    is_leaf = nodes["right"] == NO_CHILD
    threshold, gap = np.where(is_leaf, UNDEFINED, math.nan), np.zeros(count)
    numeric = (nodes["low_row"] != NONE).nonzero()[0]
    feature = nodes["feature"][numeric]
    low, high = (data.X[nodes[side][numeric], feature] for side in ("low_row", "high_row"))
    with np.errstate(over="ignore"):
        threshold[numeric], gap[numeric] = midpoints(low, high), high - low
    tree = Tree(
        data.columns,
        criterion,
        levels=grown.levels.copy(),
        children_left=left_children(nodes["right"]),
        children_right=nodes["right"],
        feature=nodes["feature"],
        threshold=threshold,
        gap=gap,
        missing_go_to_left=nodes["missing_left"],
        saw_missing=nodes["saw_missing"],
        level_start=nodes["level_start"],
        level_stop=nodes["level_stop"],
        impurity=nodes["impurity"],
        n_node_samples=nodes["size"],
        weighted_n_node_samples=nodes["weight"],
        value=grown.values[:, None],
        stop=nodes["why"],
    )
    np.copyto(tree.missing_go_to_left, tree.heavier_left, where=~(tree.saw_missing | is_leaf))
    return tree
