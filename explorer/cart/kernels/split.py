"""The best split of a node over its features, and dividing the node's rows by it."""

from typing import NamedTuple

import numpy as np

from explorer.arrays import Ints
from explorer.cart.kernels.criteria import NO_SPLIT
from explorer.cart.kernels.jit import at, inner, pasted, shell_sort
from explorer.cart.kernels.levels import ROWS_AHEAD, best_subset, list_levels, tally_levels
from explorer.cart.kernels.numba_compat import prefetch
from explorer.cart.kernels.presort import CATEGORY, MISSING_RANK, SORTED, rank_of, row_of
from explorer.cart.kernels.thresholds import NO_PLACE, best_threshold, tally_blocks
from explorer.cart.kernels.workspace import (
    MISSING_LEFT,
    ROWS,
    GrowthOptions,
    Node,
    Workspace,
)

NONE = -1


class Division(NamedTuple):
    """How the winning feature divides the node. `goes_left` has each row's side."""

    low_row: int
    high_row: int
    """Rows with the values on either side of the threshold; NONE if there is no threshold."""
    saw_missing: bool
    missing_left: bool


@inner
def next_seed(seed: int) -> int:
    """SplitMix64. A node's seed comes from its parent's alone, so a cut changes no draw."""
    mixed = np.uint64(seed) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(1)))


@pasted
def best_feature(space: Workspace, rules: GrowthOptions, node: Node, seed: int) -> tuple[int, int]:
    """The winning feature (or NONE), and the place of its lowest threshold that ties with the best.

    That takes a second search of the winner, once the best is known. One loop does both, since a
    second call of `_search` would compile the whole search twice.
    """
    drawn, count = space.drawn, rules.n_features
    for i in range(count):
        drawn[i] = rules.first_feature + i
    best, winner, enough = NO_SPLIT, NONE, np.inf
    searched = ready = 0
    while True:
        if searched == ready and best == NO_SPLIT and ready < count:
            # A draw with no usable feature goes on, one feature at a time.
            ready = max(rules.max_features, ready + 1)
            seed = _draw(drawn[searched:count], ready - searched, rules, seed)
            tally_levels(space, rules, node, drawn[searched:ready])
        if searched < ready:
            feature = drawn[searched]
        elif best == NO_SPLIT:
            return NONE, NO_PLACE
        else:
            # With the same gain to beat as before, the search is sure to find what it did then.
            first, enough, best = 0, best - node.tie, NO_SPLIT
            while space.best_gains[first] < enough:
                best = max(best, space.best_gains[first])
                first += 1
            feature = winner = drawn[first]
            if space.layout[winner]["mode"] == CATEGORY:
                return winner, NO_PLACE
        gain, place = _search(space, rules, node, feature, best, enough)
        if winner != NONE:
            return winner, place
        space.best_gains[searched] = gain
        best = max(best, gain)
        searched += 1


@inner
def _draw(features: Ints, wanted: int, rules: GrowthOptions, seed: int) -> int:
    """Move a random `wanted` of the features to the front, in the order that breaks ties."""
    if rules.ties_by_draw or wanted < len(features):
        for i in range(wanted):
            seed = next_seed(seed)
            other = i + seed % (len(features) - i)
            features[i], features[other] = features[other], features[i]
        if not rules.ties_by_draw:
            shell_sort(features[:wanted])
    return seed


@pasted
def _search(
    space: Workspace, rules: GrowthOptions, node: Node, feature: int, to_beat: float, enough: float
) -> tuple[float, int]:
    if space.layout[feature]["mode"] == SORTED:
        entries = space.entries[space.layout[feature]["slot"]][node.start : node.stop]
        if rank_of(entries[0]) == rank_of(entries[-1]):
            return NO_SPLIT, NO_PLACE
        groups = space.groups[: tally_blocks(space, rules, node, entries)]
        any_missing = rank_of(entries[-1]) == MISSING_RANK
    else:
        groups = space.groups[: list_levels(space, rules, node, feature)]
        if space.layout[feature]["mode"] == CATEGORY:
            return best_subset(space, rules, node, groups), NO_PLACE
        entries = groups[:0]
        any_missing = groups[-1] == space.layout[feature]["missing_level"]
    return best_threshold(space, rules, node, entries, groups, any_missing, to_beat, enough)


@inner
def divide_sorted(space: Workspace, node: Node, feature: int, place: int) -> Division:
    """Divide the node at a threshold of a sorted feature."""
    entries = space.entries[space.layout[feature]["slot"]][node.start : node.stop]
    position, missing_left = place >> 1, place & 1 == MISSING_LEFT
    low, high = row_of(entries[position - 1]), row_of(entries[position])
    if rank_of(entries[position]) == MISSING_RANK:
        # "Is missing" is the question, so here the missing rows take the left, yes, branch.
        position, missing_left, low, high = 0, True, NONE, NONE
    for i in range(len(entries)):
        missing = rank_of(entries[at(i)]) == MISSING_RANK
        space.goes_left[at(row_of(entries[at(i)]))] = (i < position) | (missing & missing_left)
    return Division(low, high, rank_of(entries[-1]) == MISSING_RANK, missing_left)


@inner
def divide_counted(
    space: Workspace, node: Node, feature: int, levels: Ints, place: int
) -> Division:
    """Divide the node by a counted feature. Leaves each level's side in `level_left`."""
    missing, left = space.layout[feature]["missing_level"], space.level_left
    saw_missing = levels[-1] == missing
    present = len(levels) - saw_missing
    on_left = 0
    if space.layout[feature]["mode"] == CATEGORY:
        for i in range(present):
            on_left += int(left[levels[i]])
        # The shorter list goes left, so that it is the one that the question names.
        flip = 2 * on_left > present or (2 * on_left == present and not left[levels[0]])
        low_level = high_level = NONE
    else:
        position, left[missing] = place >> 1, place & 1 == MISSING_LEFT
        for i in range(present):
            left[levels[i]] = position > 0
            on_left += position > 0
            position -= int(space.tallies[levels[i], ROWS])
        flip = on_left == present
        low_level = NONE if flip else levels[on_left - 1]
        high_level = NONE if flip else levels[on_left]
    for level in levels:
        left[level] ^= flip
    low = high = NONE
    slot = space.layout[feature]["slot"]
    for i in range(node.start, node.stop):
        row, ahead = row_of(space.rows[at(i)]), space.rows[at(min(i + ROWS_AHEAD, node.stop - 1))]
        prefetch(space.codes[at(row_of(ahead))][slot:])
        level = space.codes[at(row), at(slot)]
        space.goes_left[at(row)] = left[at(level)]
        low = row if level == low_level else low
        high = row if level == high_level else high
    return Division(low, high, saw_missing, saw_missing and left[missing] == 1)


@inner
def partition(items: Ints, goes_left: np.ndarray, spill: Ints) -> int:
    """Move the entries of left rows to the front, keeping their order, and count them.

    Writing each item to both sides leaves no branch to mispredict.
    """
    left = 0
    for i in range(len(items)):
        item = items[at(i)]
        items[at(left)] = item
        spill[at(i - left)] = item
        left += int(goes_left[at(row_of(item))])
    right = items[left:]
    for i in range(len(right)):
        right[at(i)] = spill[at(i)]
    return left
