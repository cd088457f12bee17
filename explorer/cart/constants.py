"""The markers and tolerances that a fitted tree shares with the kernels that grow it."""

from enum import IntEnum

NO_CHILD = -1
UNDEFINED = -2
TIE = 1e-10
"""Gains this close, relative to the node's impurity, are equal; a gain this small is none."""
SAME_WEIGHT = 1 - 1e-12
"""Sums of weights above this ratio differ only by rounding."""
ALL_SUBSETS_UP_TO = 12
"""With at most this many levels in a node (missing is one), every subset can be tried."""


class Stop(IntEnum):
    """Why a node is a leaf."""

    SPLIT = 0
    PURE = 1
    MAX_DEPTH = 2
    TOO_FEW_ROWS = 3
    NO_ALLOWED_SPLIT = 4
    """The rows are alike in every feature, or every split would leave too small a leaf."""
    NO_GAIN = 5
    SMALL_GAIN = 6
    MAX_LEAVES = 7
    PRUNED = 8
    MERGED = 9
    BY_HAND = 10
    FOREIGN = 11
    """Another library grew the tree, and does not say."""
