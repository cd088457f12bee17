"""The loop that grows a tree, depth first and without recursion, and the records that it fills."""

from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.constants import NO_CHILD, UNDEFINED, Stop
from explorer.cart.kernels.criteria import summarise
from explorer.cart.kernels.jit import Records, at, kernel
from explorer.cart.kernels.levels import list_levels
from explorer.cart.kernels.presort import CATEGORY, SORTED, row_of
from explorer.cart.kernels.split import (
    NONE,
    best_feature,
    divide_counted,
    divide_sorted,
    next_seed,
    partition,
)
from explorer.cart.kernels.workspace import GrowthOptions, Workspace

NODE = np.dtype(
    [
        ("right", np.int64),  # The left child is the next node.
        ("feature", np.int64),
        ("low_row", np.int64),  # As in `split.Division`.
        ("high_row", np.int64),
        ("level_start", np.int64),  # Its slice of `Growth.levels`.
        ("level_stop", np.int64),
        ("size", np.int64),
        ("why", np.int64),  # A `Stop`.
        ("impurity", np.float64),
        ("weight", np.float64),
        ("saw_missing", np.bool_),
        ("missing_left", np.bool_),
    ],
    align=True,
)
"""A node that has been grown."""
PENDING = np.dtype([(name, np.int64) for name in ("start", "stop", "depth", "seed", "right_of")])
"""A node that is still to grow. `right_of` is its parent if it is a right child, else NONE."""
USED = np.dtype([(name, np.int64) for name in ("nodes", "levels", "pending")])
"""How much of each array of a `Growth` is filled."""


class Growth(NamedTuple):
    """The tree so far. The kernel returns when an array is full, and goes on from `used`."""

    nodes: Records
    values: Floats
    """By node: its class shares or its mean."""
    levels: Ints
    """As `Tree.levels`."""
    pending: Records
    """A stack."""
    used: Records
    """One record."""


@kernel
def keep_entries(entries: Ints, kept: np.ndarray, out: Ints) -> None:
    """Copy the entries of the kept rows to `out`, which has one column to spare."""
    for slot in range(len(entries)):
        count = 0
        for entry in entries[slot]:
            out[at(slot), at(count)] = entry
            count += int(kept[at(row_of(entry))])


@kernel
def grow_nodes(space: Workspace, rules: GrowthOptions, growth: Growth) -> bool:
    """Grow until the tree is done (True) or `growth` is full (False)."""
    used = growth.used[0]
    while used["pending"]:
        number, listed = used["nodes"], used["levels"]
        if number == len(growth.nodes) or listed + len(space.level_left) > len(growth.levels):
            return False
        used["nodes"] += 1
        used["pending"] -= 1
        top = growth.pending[used["pending"]]
        start, stop, depth, seed = top["start"], top["stop"], top["depth"], top["seed"]
        if top["right_of"] != NONE:
            growth.nodes[top["right_of"]]["right"] = number

        record = growth.nodes[number]
        node, record["weight"] = summarise(space, rules, start, stop, growth.values[number])
        record["impurity"], record["size"] = node.impurity, stop - start
        record["right"], record["feature"] = NO_CHILD, UNDEFINED
        record["low_row"] = record["high_row"] = NONE
        record["saw_missing"] = record["missing_left"] = False
        record["level_start"] = record["level_stop"] = listed
        if node.impurity <= 0:
            record["why"] = Stop.PURE.value
            continue
        if depth >= rules.max_depth or stop - start < rules.min_split:
            too_deep = depth >= rules.max_depth
            record["why"] = (Stop.MAX_DEPTH if too_deep else Stop.TOO_FEW_ROWS).value
            continue
        feature, place = best_feature(space, rules, node, seed)
        if feature == NONE:
            record["why"] = Stop.NO_ALLOWED_SPLIT.value
            continue

        layout = space.layout[feature]
        if layout["mode"] == SORTED:
            division = divide_sorted(space, node, feature, place)
        else:
            levels = space.groups[: list_levels(space, rules, node, feature)]
            division = divide_counted(space, node, feature, levels, place)
            on_left = 0
            for level in levels[: len(levels) - division.saw_missing]:
                side = int(space.level_left[level])
                growth.levels[listed] = 2 * (level - layout["first_level"]) + side
                listed += 1
                on_left += side
            # A threshold, or "is missing", needs no list.
            if layout["mode"] == CATEGORY and on_left:
                used["levels"] = record["level_stop"] = listed
        record["feature"], record["why"] = feature, Stop.SPLIT.value
        record["low_row"], record["high_row"] = division.low_row, division.high_row
        record["saw_missing"], record["missing_left"] = division.saw_missing, division.missing_left

        middle = start + partition(space.rows[start:stop], space.goes_left, space.spill)
        if depth + 1 < rules.max_depth and max(middle - start, stop - middle) >= rules.min_split:
            # The list that was cut in two is in order already.
            done = (
                layout["slot"] if layout["mode"] == SORTED and not division.missing_left else NONE
            )
            for slot in range(len(space.entries)):
                if slot != done:
                    partition(space.entries[slot][start:stop], space.goes_left, space.spill)
        for is_left in range(2):
            child = growth.pending[used["pending"]]
            child["start"], child["stop"] = (start, middle) if is_left else (middle, stop)
            child["depth"], child["seed"] = depth + 1, next_seed(seed ^ (is_left + 1))
            child["right_of"] = NONE if is_left else number
            used["pending"] += 1
    return True
