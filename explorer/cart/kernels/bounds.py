"""Upper bounds on the gain of any threshold inside a block, from tallies alone.

Gain is convex in what the left side takes. So where a block has two kinds of row, no threshold
beats sending all of one kind left and all of the other right: one of two *corners*.

In each function `block` is the block's number, and `own` its tally.
"""

from explorer.arrays import Floats
from explorer.cart.kernels.criteria import LN_2, class_term, side_loss
from explorer.cart.kernels.jit import any_order, at, inner
from explorer.cart.kernels.workspace import (
    ABSOLUTE,
    FIRST,
    GINI,
    LIGHT,
    WEIGHT,
    GrowthOptions,
    Node,
    Workspace,
)

BOUND_SLACK = 1 + 1e-9
"""Keeps rounding in a bound from hiding a block."""
LOST_SHARE = 1e-12
"""More of a block's sum than rounding can lose."""


@inner
def may_reach(
    space: Workspace, rules: GrowthOptions, node: Node, block: int, own: Floats, floor: float
) -> bool:
    """False only if no threshold inside the block can gain as much as `floor`."""
    before, after = space.running[at(block)], space.running[at(block + 1)]
    start, end = space.boundaries[at(block)], space.boundaries[at(block + 1)]
    if node.scalar:
        return _scalar_corner_reaches(space, node, block, own, floor)
    # A side's loss never falls as rows join it, so leaving the block out is a bound.
    if node.loss - start["left_loss"] - end["right_loss"] < floor:
        return False
    if node.classes_present == 2:
        return _best_class_corner(space, rules, node, block, own) >= floor
    if min(before[WEIGHT], end["right_weight"]) < LIGHT * node.weight:
        return True  # The bound below subtracts sums, which would lose so light a side.
    squares = _squared_reaches(space, node, before, own, rules.criterion == GINI)
    balance = min(before[WEIGHT] * start["right_weight"], after[WEIGHT] * end["right_weight"])
    return squares * node.weight >= floor * balance  # An overflow here only costs a sweep.


@any_order
def _squared_reaches(
    space: Workspace, node: Node, before: Floats, own: Floats, gini: bool
) -> float:
    """Gini's gain sums the classes' squared offsets, and entropy's is at most chi-squared."""
    squares, per_weight = 0.0, 1 / node.weight
    for k in range(FIRST, node.width):
        share = space.class_weights[at(k)] * per_weight
        reach = _reach(before, own, k, share)
        if gini:
            squares += reach * reach
        elif share > 0:
            squares += reach * reach / (share * LN_2)
    return squares


@inner
def _reach(before: Floats, own: Floats, k: int, share: float) -> float:
    """A class's offset is furthest from zero if its rows come first or last in the block."""
    offset = before[at(k)] - share * before[WEIGHT]
    return max(offset + own[at(k)] * (1 - share), (own[WEIGHT] - own[at(k)]) * share - offset)


@inner
def _scalar_corner_reaches(
    space: Workspace, node: Node, block: int, own: Floats, floor: float
) -> bool:
    """The kinds are rows above and below the mean, each as light as its summed distance allows."""
    before, end = space.running[at(block)], space.boundaries[at(block + 1)]
    absolute = own[ABSOLUTE] * (1 + LOST_SHARE)
    first, second = (own[FIRST] + absolute) / 2, (own[FIRST] - absolute) / 2
    first_weight, second_weight = first / node.highest_distance, second / node.lowest_distance
    for _ in range(2):
        left, right = before[FIRST] + first, end["right_lead"] + second
        gain = left / (before[WEIGHT] + first_weight) * left
        gain += right / (end["right_weight"] + second_weight) * right
        if not gain < floor:  # NaN, from a side with no weight, bounds nothing.
            return True
        first, second, first_weight, second_weight = second, first, second_weight, first_weight
    return False


@inner
def _best_class_corner(
    space: Workspace, rules: GrowthOptions, node: Node, block: int, own: Floats
) -> float:
    """The kinds are the two classes present."""
    before, after = space.running[at(block)], space.running[at(block + 1)]
    lead, other = at(node.lead), at(2 * FIRST + node.earlier_class + node.later_class - node.lead)
    right_lead = space.boundaries[at(block + 1)]["right_lead"]
    right_other = max(space.class_weights[other] - after[other], 0.0)
    best = 0.0
    for lead_is_left in range(2):
        gain = node.loss
        for is_left in range(2):
            leads, others = (before[lead], before[other]) if is_left else (right_lead, right_other)
            leads += own[lead] * (is_left == lead_is_left)
            others += own[other] * (is_left != lead_is_left)
            terms = class_term(others, rules.criterion, space.n_log_n)
            gain -= side_loss(leads, others, terms, rules.criterion, space.n_log_n)
        best = max(best, gain)
    return best
