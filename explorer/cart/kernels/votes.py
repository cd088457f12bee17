"""Summing the values of leaves in place. NumPy would first copy a row of classes for each vote.

`values` is `Tree.flat_values`, and `total` has a column for each class.
"""

from explorer.arrays import Floats, Ints
from explorer.cart.constants import SAME_WEIGHT
from explorer.cart.kernels.jit import at, kernel

FEW_CLASSES = 6
"""Up to this many, a pass for each class is quicker: many rows then wait on memory at once."""


@kernel
def add_votes(values: Floats, leaves: Ints, total: Floats) -> None:
    """Add to each row of `total` the value of its leaf."""
    width = total.shape[1]
    if width <= FEW_CLASSES:
        for k in range(width):
            for row in range(len(leaves)):
                total[at(row), at(k)] += values[at(leaves[at(row)] * width + k)]
        return
    for row in range(len(leaves)):
        first = leaves[at(row)] * width
        for k in range(width):
            total[at(row), at(k)] += values[at(first + k)]


@kernel
def join_votes(
    values: Floats, leaves: Ints, rows: Ints, total: Floats, voters: Ints, leaders: Floats
) -> int:
    """Add a voter to `rows` of `total`. Move those that need a new answer first, and count them.

    A row keeps its answer if `leaders` has a class for it, not NaN, and that is still well ahead.
    """
    width, unsure = total.shape[1], 0
    for i in range(len(rows)):
        row, first = rows[at(i)], leaves[at(i)] * width
        voters[at(row)] += 1
        known = len(leaders) > 0 and leaders[at(row)] >= 0
        leader = int(leaders[at(row)]) if known else 0
        near, rivals = (total[at(row), at(leader)] + values[at(first + leader)]) * SAME_WEIGHT, 0
        for k in range(width):
            total[at(row), at(k)] = summed = total[at(row), at(k)] + values[at(first + k)]
            rivals += summed >= near
        rows[at(unsure)] = row
        unsure += rivals > 1 or not known
    return unsure


@kernel
def move_votes(values: Floats, before: Ints, after: Ints, total: Floats) -> None:
    """Change the votes of rows whose leaf has changed. `after` may hold several runs of them."""
    width = total.shape[1]
    for start in range(0, len(after), len(before)):
        for i in range(len(before)):
            old, new = before[at(i)] * width, after[at(start + i)] * width
            if old != new:
                for k in range(width):
                    total[at(start + i), at(k)] += values[at(new + k)] - values[at(old + k)]
