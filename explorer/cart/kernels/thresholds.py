"""The best threshold of one feature, exactly, without scoring most thresholds.

A feature's rows are tallied in groups: blocks of its sorted order, or its levels. The gain at
each boundary between groups comes from the tallies. A block is swept row by row only if a bound
on the gains inside it reaches the best gain so far, which few do.
"""

import math

from explorer.arrays import Floats, Ints
from explorer.cart.kernels.bounds import BOUND_SLACK, may_reach
from explorer.cart.kernels.criteria import (
    NO_SPLIT,
    allowed,
    class_term,
    distance_of,
    scalar_gain,
    side_loss,
    tally_two_classes,
    weigh_two_classes,
    weight_of,
)
from explorer.cart.kernels.jit import any_order, at, inner
from explorer.cart.kernels.presort import MISSING_RANK, label_of, rank_of, row_of
from explorer.cart.kernels.workspace import (
    ABSOLUTE,
    FIRST,
    GINI,
    LIGHT,
    MAX_BLOCK,
    MIN_BLOCK,
    MISSING_LEFT,
    ROWS,
    SQUARED_ERROR,
    WEIGHT,
    GrowthOptions,
    Node,
    Workspace,
)

PACKED_CLASSES = 8
NO_PLACE = 1 << 62


def most_blocks(rows: int) -> int:
    """The most groups that `tally_blocks` can make of this many rows or fewer."""
    # Two blocks in a row hold more than the block size, which is at least the root of the rows
    # until it reaches MAX_BLOCK. The last block and the missing rows may each be short.
    return 2 * max(math.isqrt(rows), rows // MAX_BLOCK) + 4


@inner
def block_size(rows: int, width: int) -> int:
    """Balances the boundaries, which cost more with many classes, against the rows swept."""
    best = int(math.sqrt(rows * (2 + width // 8)))
    return min(max((best + MIN_BLOCK // 2) // MIN_BLOCK * MIN_BLOCK, MIN_BLOCK), MAX_BLOCK)


@inner
def tally_blocks(space: Workspace, rules: GrowthOptions, node: Node, entries: Ints) -> int:
    """Tally blocks of the present rows, then any missing rows; list them in `groups`, and count."""
    n, first = len(entries), len(space.level_left)
    size = block_size(n, node.width)
    present = n
    while present and rank_of(entries[at(present - 1)]) == MISSING_RANK:
        present -= 1
    start = count = 0
    while start < n:
        stop = block_end(entries[:present], start, size) if start < present else n
        space.groups[at(count)] = first + count
        tally = space.tallies[at(first + count)]
        if rules.criterion == SQUARED_ERROR:
            _tally_distances(space, rules, entries[start:stop], tally)
        else:
            _tally_classes(space, rules, node, entries[start:stop], tally)
        tally[ROWS] = stop - start
        start = stop
        count += 1
    return count


@inner
def block_end(entries: Ints, start: int, size: int) -> int:
    """Where a block ends. It never parts equal values, and exceeds `size` only if all are equal."""
    stop = start + size
    if stop >= len(entries):
        return len(entries)
    rank = rank_of(entries[at(stop)])
    if rank_of(entries[at(start)]) == rank:
        while stop < len(entries) and rank_of(entries[at(stop)]) == rank:
            stop += 1
    else:
        while rank_of(entries[at(stop - 1)]) == rank:
            stop -= 1
    return stop


@inner
def _tally_distances(space: Workspace, rules: GrowthOptions, block: Ints, tally: Floats) -> None:
    weight = offset = absolute = 0.0
    for i in range(len(block)):
        w = weight_of(space, rules, block[at(i)])
        distance = w * space.centred[at(row_of(block[at(i)]))]
        weight += w
        offset += distance
        absolute += abs(distance)
    tally[WEIGHT], tally[FIRST], tally[ABSOLUTE] = weight, offset, absolute


@inner
def _tally_classes(
    space: Workspace, rules: GrowthOptions, node: Node, block: Ints, tally: Floats
) -> None:
    if node.width == FIRST + 2:
        earlier, later = weigh_two_classes(space, rules, block, node.later_class)
        tally_two_classes(node, earlier, later, tally)
    elif not rules.weighted and rules.n_classes <= PACKED_CLASSES and len(block) <= MAX_BLOCK:
        # One byte a class counts them all in a single SIMD sum.
        packed = 0
        for i in range(len(block)):
            packed += 1 << ((block[at(i)] & (PACKED_CLASSES - 1)) << 3)
        for k in range(rules.n_classes):
            tally[at(FIRST + k)] = (packed >> (k << 3)) & 0xFF
        tally[WEIGHT] = len(block)
    else:
        for k in range(FIRST, node.width):
            tally[at(k)] = 0.0
        weight = 0.0
        for i in range(len(block)):
            w = weight_of(space, rules, block[at(i)])
            tally[at(FIRST + label_of(block[at(i)]))] += w
            weight += w
        tally[WEIGHT] = weight


@inner
def accumulate(space: Workspace, node: Node, groups: Ints, missing_left: bool) -> None:
    """Sum `groups` from the left into `running`, and from the right into `boundaries`.

    With `missing_left` the last group is on the left of every boundary.
    """
    count = len(groups) - missing_left
    for k in range(node.width):
        space.running[0, at(k)] = space.tallies[at(groups[-1]), at(k)] if missing_left else 0.0
    # The four sums that every tally has stay in registers, and one loop runs both ways at once.
    left = space.running[0]
    rows, weight, first, second = left[ROWS], left[WEIGHT], left[FIRST], left[FIRST + 1]
    right_weight = right_lead = 0.0
    boundary = space.boundaries[at(count)]
    boundary["right_weight"] = boundary["right_lead"] = 0.0
    for i in range(count):
        tally, left = space.tallies[at(groups[at(i)])], space.running[at(i + 1)]
        left[ROWS] = rows = rows + tally[ROWS]
        left[WEIGHT] = weight = weight + tally[WEIGHT]
        left[FIRST] = first = first + tally[FIRST]
        left[FIRST + 1] = second = second + tally[FIRST + 1]
        for k in range(FIRST + 2, node.width):
            left[at(k)] = space.running[at(i), at(k)] + tally[at(k)]
        back = at(count - 1 - i)
        tally, boundary = space.tallies[at(groups[back])], space.boundaries[back]
        boundary["right_weight"] = right_weight = right_weight + tally[WEIGHT]
        boundary["right_lead"] = right_lead = right_lead + tally[at(node.lead)]


@inner
def _past_lead(place: int, node: Node) -> int:
    """Counts through a tally's places without the lead's, and without a branch."""
    return at(place + (place >= node.lead))


@any_order
def _other_classes(
    space: Workspace, node: Node, left: Floats, criterion: int
) -> tuple[float, float, float, float]:
    """Sums over all classes but the lead: of weight on the left and right, then of `class_term`."""
    left_others = right_others = left_terms = right_terms = 0.0
    for k in range(FIRST, node.width):
        own, rest = left[at(k)], max(space.class_weights[at(k)] - left[at(k)], 0.0)
        own, rest = (0.0, 0.0) if k == node.lead else (own, rest)
        left_others += own
        right_others += rest
        left_terms += class_term(own, criterion, space.n_log_n)
        right_terms += class_term(rest, criterion, space.n_log_n)
    return left_others, right_others, left_terms, right_terms


@inner
def boundary_gain(
    space: Workspace, rules: GrowthOptions, node: Node, tally: int, place: int
) -> float:
    """The gain of the split with left side `running[tally]` and right side `boundaries[place]`."""
    left, boundary = space.running[at(tally)], space.boundaries[at(place)]
    if node.scalar:
        # The two offsets cancel, and the lighter side's has less rounding in it.
        right_weight = boundary["right_weight"]
        offset = left[FIRST] if left[WEIGHT] <= right_weight else boundary["right_lead"]
        return scalar_gain(offset, left[WEIGHT], right_weight)
    criterion, n_log_n = rules.criterion, space.n_log_n
    # With a constant, Gini's loop is compiled on its own, in SIMD.
    if criterion == GINI:
        sums = _other_classes(space, node, left, GINI)
    else:
        sums = _other_classes(space, node, left, criterion)
    left_others, right_others, left_terms, right_terms = sums
    left_loss = side_loss(left[at(node.lead)], left_others, left_terms, criterion, n_log_n)
    right_loss = side_loss(boundary["right_lead"], right_others, right_terms, criterion, n_log_n)
    boundary["left_loss"], boundary["right_loss"] = left_loss, right_loss
    return node.loss - left_loss - right_loss


@inner
def best_threshold(
    space: Workspace,
    rules: GrowthOptions,
    node: Node,
    entries: Ints,
    groups: Ints,
    any_missing: bool,
    to_beat: float,
    enough: float,
) -> tuple[float, int]:
    """The best gain over a feature's groups, if it nears `to_beat`, and the lowest place that gains
    `enough`. `entries` is empty where the groups are levels. Missing rows are the last group.
    """
    running, best, lowest = space.running, NO_SPLIT, NO_PLACE
    present = len(groups) - any_missing
    for side in range(1 + any_missing):
        accumulate(space, node, groups, side == MISSING_LEFT)
        missing_on_left = int(running[0, ROWS])
        for group in range(present + 1):
            gain = boundary_gain(space, rules, node, group, group)
            rows = running[at(group), ROWS]
            if (group > 0) & allowed(rows, running[at(group), WEIGHT], node, rules):
                best = max(best, gain)
                if rules.survey | (gain >= enough):
                    place = 2 * (int(rows) - missing_on_left) + side
                    lowest = min(lowest, _noted(space, rules, place, gain, enough))
        if len(entries) == 0:
            continue
        for group in range(present):
            start = int(running[at(group), ROWS]) - missing_on_left
            stop = int(running[at(group + 1), ROWS]) - missing_on_left
            if rank_of(entries[at(start)]) == rank_of(entries[at(stop - 1)]):
                continue
            floor = NO_SPLIT if rules.survey else (max(best, to_beat) - 2 * node.tie) / BOUND_SLACK
            if may_reach(space, rules, node, group, space.tallies[at(groups[at(group)])], floor):
                block, first = entries[start:stop], 2 * start + side
                gain, place = _sweep(space, rules, node, group, block, first, floor, enough)
                best, lowest = max(best, gain), min(lowest, place)
    return best, lowest


@inner
def _noted(space: Workspace, rules: GrowthOptions, place: int, gain: float, enough: float) -> int:
    """The place if its gain is enough. A survey keeps the gain."""
    if rules.survey:
        space.gains[place] = gain
    return place if gain >= enough else NO_PLACE


@inner
def _sweep(
    space: Workspace,
    rules: GrowthOptions,
    node: Node,
    group: int,
    block: Ints,
    first_place: int,
    floor: float,
    enough: float,
) -> tuple[float, int]:
    """As `best_threshold`, over the thresholds inside one block that reach `floor`."""
    gains, lowest = space.block_gains, NO_PLACE
    # If the right side is never light, it is the node less the left, and one pass is enough.
    least_right = max(rules.lightest, space.boundaries[at(group + 1)]["right_weight"])
    one_pass = node.scalar and least_right >= LIGHT * node.weight
    if node.scalar:
        if not one_pass:
            _score_distances(space, rules, node, group, block, gains)
    elif rules.criterion == GINI and not rules.weighted:
        _score_counts(space, node, group, block, gains)
    else:
        _score_classes(space, rules, node, group, block, gains)
    before = space.running[at(group)]
    weight, offset, best = before[WEIGHT], before[FIRST], NO_SPLIT
    for i in range(1, len(block)):
        entry = block[at(i - 1)]
        w = weight_of(space, rules, entry)
        weight += w
        if one_pass:
            offset += w * distance_of(space, rules, entry)
            gain = scalar_gain(offset, weight, node.weight - weight)
        else:
            gain = gains[at(i)]
        if gain >= floor:
            usable = rank_of(entry) != rank_of(block[at(i)])
            usable &= allowed(before[ROWS] + i, weight, node, rules)
            gain = gain if usable else NO_SPLIT
            best = max(best, gain)
            lowest = min(lowest, _noted(space, rules, first_place + 2 * i, gain, enough))
    return best, lowest


@inner
def _score_counts(space: Workspace, node: Node, group: int, block: Ints, gains: Floats) -> None:
    """Score a block by Gini with no weights. Counts subtract exactly, so one pass is enough.

    A side's loss is its ordered pairs of rows that differ in class, over its rows.
    """
    counts, before = space.side_weights, space.running[at(group)]
    for k in range(FIRST, node.width):
        counts[at(k)] = before[at(k)]
    start, left = space.boundaries[at(group)], before[WEIGHT]
    left_pairs, right_pairs = start["left_loss"] * left, start["right_loss"] * (node.weight - left)
    for i in range(1, len(block)):
        k = at(FIRST + label_of(block[at(i - 1)]))
        alike = counts[k]
        counts[k] = alike + 1
        left_pairs += 2 * (left - alike)
        right_pairs -= 2 * (node.weight - left - (space.class_weights[k] - alike))
        left += 1
        gains[at(i)] = node.loss - left_pairs / left - right_pairs / (node.weight - left)


@inner
def _score_distances(
    space: Workspace, rules: GrowthOptions, node: Node, group: int, block: Ints, gains: Floats
) -> None:
    """Score a block of a weighted scalar node, building each side from its own end."""
    before, end = space.running[at(group)], space.boundaries[at(group + 1)]
    for right in range(2):
        weight = end["right_weight"] if right else before[WEIGHT]
        offset = end["right_lead"] if right else before[FIRST]
        for step in range(1, len(block)):
            i = len(block) - step if right else step
            entry = block[at(i - 1 + right)]
            w = space.weights[at(row_of(entry))]
            weight += w
            offset += w * distance_of(space, rules, entry)
            gains[at(i)] = offset / weight * offset + (gains[at(i)] if right else 0.0)


@inner
def _score_classes(
    space: Workspace, rules: GrowthOptions, node: Node, group: int, block: Ints, gains: Floats
) -> None:
    """Score a block by its classes, building each side from its own end."""
    counts, criterion, n_log_n = space.side_weights, rules.criterion, space.n_log_n
    for right in range(2):
        left = space.running[at(group + right)]
        lead = space.boundaries[at(group + 1)]["right_lead"] if right else left[at(node.lead)]
        terms = others = 0.0
        counts[at(node.lead)] = 0.0
        for i in range(FIRST, node.width - 1):
            k = _past_lead(i, node)
            counts[k] = count = max(space.class_weights[k] - left[k], 0.0) if right else left[k]
            terms += class_term(count, criterion, n_log_n)
            others += count
        for step in range(1, len(block)):
            i = len(block) - step if right else step
            entry = block[at(i - 1 + right)]
            w = weight_of(space, rules, entry)
            k = at(FIRST + label_of(entry))
            # Multiplying, since a branch on the label would often be mispredicted.
            other = w * (k != at(node.lead))
            lead += w - other
            others += other
            count = counts[k]
            counts[k] = more = count + other
            terms += class_term(more, criterion, n_log_n) - class_term(count, criterion, n_log_n)
            loss = side_loss(lead, others, terms, criterion, n_log_n)
            gains[at(i)] = (gains[at(i)] if right else node.loss) - loss
