"""The arrays that one growing tree works in, and the layout of a tally.

A *tally* sums some rows: their count at ROWS, their weight at WEIGHT, and from FIRST on the weight
of each class. A *scalar* node (regression, or Gini with two classes present) needs only two sums
there: of each row's weighted distance from the node's mean, and of its absolute value.

A *group* is some of a node's rows that are tallied together: a level, or a block of sorted rows.
A threshold's *place* is twice the present rows that it sends left, plus the side for missing ones.

The node's tally less the left side's would lose a right side that is 1e16 times lighter. So the
two sums where that matters, the weight and the *lead*, are added up from the right as well.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Floats, Ints
from explorer.cart.kernels.jit import Records
from explorer.schema import CRITERIA

ROWS, WEIGHT, FIRST, ABSOLUTE = range(4)
GINI, ENTROPY = CRITERIA["gini"].code, CRITERIA["entropy"].code
SQUARED_ERROR = CRITERIA["squared_error"].code
MISSING_RIGHT, MISSING_LEFT = range(2)

MIN_BLOCK, MAX_BLOCK = 16, 240
"""A block's size is a multiple of the first, for SIMD, and its counts fit in a byte."""
LIGHT = 1e-4
"""A share of a weight below which finding it by subtraction could err by as much as a tie."""
LIGHTEST = 1e-150
"""A row counts as at least this share of its node's heaviest, so that its square is not 0."""

BOUNDARY = np.dtype(
    [
        ("right_weight", np.float64),
        ("right_lead", np.float64),
        ("left_loss", np.float64),
        ("right_loss", np.float64),
        ("subset_gain", np.float64),
    ]
)
"""One way to send whole groups left. The losses are set only where the node is not scalar."""


class GrowthOptions(NamedTuple):
    """What holds for every node of one tree."""

    criterion: int
    n_classes: int
    weighted: bool
    rescale: bool
    """Whether the weights are so far apart, or from 1, that each node scales its own."""
    lightest: float
    """No row's entry in `Workspace.weights` is less. Infinite if there are no weights."""
    max_depth: int
    min_split: int
    min_leaf: int
    min_leaf_weight: float
    first_feature: int
    n_features: int
    """The run of features that may be split on."""
    max_features: int
    ties_by_draw: bool
    survey: bool
    """Score every candidate, not only those that could win, into `Workspace.gains`."""


class Node(NamedTuple):
    """The node being searched. Its rows are `start:stop` of `rows` and of each row of `entries`."""

    start: int
    stop: int
    weight: float
    """In the units of `Workspace.weights`, as are `min_leaf_weight`, `loss` and `tie`."""
    min_leaf_weight: float
    impurity: float
    loss: float
    """Impurity times weight."""
    tie: float
    """Gains that differ by no more than this are equal."""
    classes_present: int
    scalar: bool
    width: int
    """Length of its tallies."""
    lead: int
    """The place in a tally of the summed distance if it is scalar, else of its heaviest class."""
    earlier_class: int
    later_class: int
    """With two classes present, which they are."""
    lowest_distance: float
    highest_distance: float
    """In a scalar node, no row's distance is outside these. With Gini, each class has one."""


class Workspace(NamedTuple):
    """The training data, down to `rows`, and then scratch arrays. `grow.set_up` sizes them."""

    layout: Records
    entries: Ints
    """Reordered as the tree grows, so that each node's rows stay together and sorted."""
    codes: NDArray[np.int32]
    targets: Floats
    given_weights: Floats
    n_log_n: Floats
    """`c * log2(c)` for whole `c`; empty when weights have fractions."""
    rows: Ints
    """An entry with no rank for each row, reordered as `entries` is."""

    # Written by `criteria`, once for each node.
    weights: Floats
    """By row. The very array `given_weights`, and not written, unless `GrowthOptions.rescale`."""
    centred: Floats
    """In a scalar node, the distance from its mean: by row in regression, else by class."""
    class_weights: Floats
    """The node's weight in each class, placed as in a tally."""

    # Written by `thresholds` and `levels`, for each feature.
    tallies: Floats
    """A tally for each level of every counted feature, then for each block of one sorted one."""
    groups: Ints
    """The feature's rows of `tallies`, in the order being searched."""
    running: Floats
    """Tallies of left sides: of the first 0, 1, 2, ... groups, or of a subset's last levels."""
    boundaries: Records
    """A BOUNDARY for each left side, by its number of groups or by its subset's bits."""
    side_weights: Floats
    """The weight in each class on the side that a sweep is building, placed as in a tally."""
    block_gains: Floats
    """Gain times node weight, by the rows of the block being swept that go left."""
    gains: Floats
    """In a survey, the gain of each threshold, by its place."""
    level_left: NDArray[np.uint8]
    """By level: its side in the best split of its feature."""
    slots: Ints
    """The columns of `codes` that are being tallied."""

    # Written by `split`.
    drawn: Ints
    """Features in the order that they are searched."""
    best_gains: Floats
    """The best gain of each of those."""
    goes_left: NDArray[np.uint8]
    """By row: its side in the node's split."""
    spill: Ints
    """The right child's items, while they wait for the left child's to close up."""
