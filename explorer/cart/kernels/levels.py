"""Counted features: tallying a node's rows by level, and the best subset of a category."""

import math

from explorer.arrays import Floats, Ints
from explorer.cart.constants import ALL_SUBSETS_UP_TO
from explorer.cart.kernels.criteria import (
    NO_SPLIT,
    allowed,
    distance_of,
    tally_two_classes,
    weight_of,
)
from explorer.cart.kernels.jit import at, inner, shell_sort
from explorer.cart.kernels.numba_compat import prefetch
from explorer.cart.kernels.presort import SORTED, label_of, row_of
from explorer.cart.kernels.thresholds import accumulate, boundary_gain
from explorer.cart.kernels.workspace import (
    FIRST,
    GINI,
    ROWS,
    SQUARED_ERROR,
    WEIGHT,
    GrowthOptions,
    Node,
    Workspace,
)

ORDERS_TRIED = 8
"""With many classes and many levels, levels are ordered by each of this many heaviest classes."""
ROWS_AHEAD = 64
"""How far ahead a loop asks for a row's codes, so that they arrive from memory in time."""
LEVEL_BITS = 28
LEVEL_MASK = (1 << LEVEL_BITS) - 1
MEAN_STEPS = float(1 << 34)
"""Means are compared on a grid this fine, so that rounding does not reorder equal ones."""


@inner
def _is_sparse(space: Workspace, node: Node, feature: int) -> bool:
    """Whether walking the node's rows is quicker than walking all the feature's levels."""
    levels = space.layout[feature]["missing_level"] - space.layout[feature]["first_level"]
    return levels > 4 * (node.stop - node.start)


@inner
def tally_levels(space: Workspace, rules: GrowthOptions, node: Node, features: Ints) -> None:
    """Tally all counted features in one pass, so that no sum waits for the one before it.

    Without weights it adds up as little as it can, and `list_levels` fills in the rest.
    """
    rows, tallies = space.rows[node.start : node.stop], space.tallies
    counted = 0
    for feature in features:
        if space.layout[feature]["mode"] == SORTED:
            continue
        space.slots[counted] = slot = space.layout[feature]["slot"]
        counted += 1
        first, sparse = space.layout[feature]["first_level"], _is_sparse(space, node, feature)
        for i in range(len(rows) if sparse else space.layout[feature]["missing_level"] + 1 - first):
            level = space.codes[row_of(rows[i]), slot] if sparse else first + i
            for k in range(node.width):
                tallies[at(level), at(k)] = 0.0
    if counted == 0:
        return
    slots = space.slots
    for i in range(len(rows)):
        entry, ahead = rows[at(i)], rows[at(min(i + ROWS_AHEAD, len(rows) - 1))]
        prefetch(space.codes[at(row_of(ahead))])
        prefetch(space.codes[at(row_of(ahead))][-1:])  # A row's codes may span two cache lines.
        codes, label = space.codes[at(row_of(entry))], label_of(entry)
        if not rules.weighted and rules.criterion != SQUARED_ERROR:
            place = at(FIRST + (int(label == node.later_class) if node.scalar else label))
            for j in range(counted):
                tallies[at(codes[at(slots[at(j)])]), place] += 1.0
            continue
        w = weight_of(space, rules, entry)
        amount = w * distance_of(space, rules, entry) if node.scalar else w
        place = at(FIRST if node.scalar else FIRST + label)
        for j in range(counted):
            tally = tallies[at(codes[at(slots[at(j)])])]
            tally[WEIGHT] += w
            tally[place] += amount
            if rules.weighted:
                tally[ROWS] += 1.0


@inner
def list_levels(space: Workspace, rules: GrowthOptions, node: Node, feature: int) -> int:
    """List in `groups` the levels with rows in the node, missing last, and count them."""
    order, layout = space.groups, space.layout[feature]
    sparse, first = _is_sparse(space, node, feature), layout["first_level"]
    candidates = node.stop - node.start if sparse else layout["missing_level"] + 1 - first
    if sparse:
        for i in range(candidates):
            order[i] = space.codes[row_of(space.rows[node.start + i]), layout["slot"]]
        shell_sort(order[:candidates])
    count, last = 0, -1
    for i in range(candidates):
        level = order[at(i)] if sparse else first + i
        tally = space.tallies[at(level)]
        if not rules.weighted and tally[ROWS] == 0:
            if not node.scalar:
                weight = 0.0
                for k in range(FIRST, node.width):
                    weight += tally[at(k)]
                tally[WEIGHT] = weight
            elif rules.criterion == GINI:
                tally_two_classes(node, tally[FIRST], tally[FIRST + 1], tally)
            tally[ROWS] = tally[WEIGHT]
        order[at(count)] = level
        count += (tally[ROWS] > 0) & (level != last)
        last = level
    return count


@inner
def best_subset(space: Workspace, rules: GrowthOptions, node: Node, levels: Ints) -> float:
    """The best gain from dividing `levels` in two; marks one side in `level_left`."""
    if len(levels) < 2:
        return NO_SPLIT
    few = len(levels) <= ALL_SUBSETS_UP_TO
    two_sided = node.classes_present == 2
    best, settled = NO_SPLIT, False
    if two_sided or not few:
        best, unrestricted = _best_in_order(space, rules, node, levels)
        # Ordering by the mean is sure to hold the best split, unless a leaf limit forbids it or
        # a very light level stretches the grid of means.
        settled = not few or (best >= unrestricted - node.tie and not rules.rescale)
        shell_sort(levels)
    if not settled or (few and rules.survey):
        gain, subset = _best_of_all(space, rules, node, levels)
        if not settled:
            best = gain
            for i in range(len(levels)):
                space.level_left[levels[i]] = (subset >> i) & 1
    return best


@inner
def _best_in_order(
    space: Workspace, rules: GrowthOptions, node: Node, levels: Ints
) -> tuple[float, float]:
    """The best allowed gain, and the best of any, with levels in order of a class's share."""
    best = unrestricted = NO_SPLIT
    tallies, chosen = space.tallies, node.lead
    for turn in range(1 if node.classes_present == 2 else min(node.classes_present, ORDERS_TRIED)):
        if turn:
            chosen = FIRST + next_heaviest(space.class_weights[FIRST:], chosen - FIRST)
        scale = math.sqrt(node.impurity)
        for level in levels:
            scale = max(scale, abs(tallies[level, chosen] / tallies[level, WEIGHT]))
        for i in range(len(levels)):
            mean = tallies[levels[i], chosen] / tallies[levels[i], WEIGHT]
            levels[i] |= math.floor(mean / scale * MEAN_STEPS + 0.5) << LEVEL_BITS
        shell_sort(levels)
        for i in range(len(levels)):
            levels[i] &= LEVEL_MASK
        accumulate(space, node, levels, False)
        cut = 0
        for i in range(1, len(levels)):
            gain = boundary_gain(space, rules, node, i, i)
            unrestricted = max(unrestricted, gain)
            usable = allowed(space.running[i, ROWS], space.running[i, WEIGHT], node, rules)
            if usable and gain > best + node.tie:
                best, cut = gain, i
        if cut:
            for i in range(len(levels)):
                space.level_left[levels[i]] = i < cut
    return best, unrestricted


@inner
def next_heaviest(weights: Floats, last: int) -> int:
    """The class after `last` in order of falling weight, first class first; `last` at the end."""
    found = last
    for k in range(len(weights)):
        follows = weights[k] < weights[last] or (weights[k] == weights[last] and k > last)
        if follows and (found == last or weights[k] > weights[found]):
            found = k
    return found


@inner
def _best_of_all(
    space: Workspace, rules: GrowthOptions, node: Node, levels: Ints
) -> tuple[float, int]:
    """Try every subset that leaves out the last level. Bit `i` of a subset is `levels[i]`.

    Row `i` of `running` tallies the subset's levels from `i` up, so each subset costs one sum.
    """
    running, last = space.running, len(levels) - 1
    best, winner = NO_SPLIT, 0
    # A subset's right side is that of the subset with one more level, and that level.
    everything = (1 << last) - 1
    for subset in range(everything, 0, -1):
        absent = 0
        while (subset >> absent) & 1:
            absent += 1
        weight = space.tallies[at(levels[at(absent)]), WEIGHT]
        lead = space.tallies[at(levels[at(absent)]), at(node.lead)]
        if subset < everything:
            larger = space.boundaries[at(subset | 1 << absent)]
            weight, lead = weight + larger["right_weight"], lead + larger["right_lead"]
        boundary = space.boundaries[at(subset)]
        boundary["right_weight"], boundary["right_lead"] = weight, lead
    for k in range(node.width):
        running[last, k] = 0.0
    for subset in range(1, 1 << last):
        lowest = 0
        while not (subset >> lowest) & 1:
            lowest += 1
        above = lowest + 1
        while above < last and not (subset >> above) & 1:
            above += 1
        added = space.tallies[at(levels[at(lowest)])]
        for k in range(node.width):
            running[at(lowest), at(k)] = running[at(above), at(k)] + added[at(k)]
        if allowed(running[at(lowest), ROWS], running[at(lowest), WEIGHT], node, rules):
            gain = boundary_gain(space, rules, node, lowest, subset)
            space.boundaries[at(subset)]["subset_gain"] = gain
            if gain > best + node.tie:
                best, winner = gain, subset
    return best, winner
