"""Sending rows down a tree. Every prediction and explanation uses this one routine."""

from typing import NamedTuple

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.kernels.jit import Cells, at, cells_of, inner, kernel
from explorer.schema import UNSEEN

BATCH = 128
RIGHT, LEFT, MISSING, UNSEEN_LEVEL, OFFSET, THRESHOLD, LEVEL_START, LEVEL_STOP = range(8)
STEP = 8
"""A node's step fills one cache line. It starts with where each way leads: a step, or `~leaf`."""


class Routes(NamedTuple):
    """What routing needs of a tree with at least one split. All but `levels` are by node."""

    is_leaf: Bools
    left: Ints
    right: Ints
    feature: Ints
    threshold: Floats
    missing_left: Bools
    unseen_left: Bools
    by_level: Bools
    """Whether the feature is a category, and so may hold a level that the node never saw."""
    level_start: Ints
    level_stop: Ints
    levels: Ints


def route(routes: Routes, X: Floats) -> Ints:
    """The leaf that each row reaches."""
    cells = cells_of(X)
    right, left = (
        np.where(routes.is_leaf[child], ~child, child * STEP)
        for child in (routes.right, routes.left)
    )
    steps = np.column_stack(
        [
            right,
            left,
            np.where(routes.missing_left, left, right),
            np.where(routes.unseen_left, left, right),
            routes.feature * cells.column_step,
            routes.threshold.astype(np.float64).view(np.int64),
            np.where(routes.by_level, routes.level_start, -1),
            routes.level_stop,
        ]
    ).ravel()
    levels, any_levels = np.array(routes.levels, dtype=np.int64), bool(routes.by_level.any())
    leaves, batch = np.empty(len(X), dtype=np.int64), np.empty((2, BATCH), dtype=np.int64)
    _descend(cells, steps, steps.view(np.float64), levels, any_levels, leaves, batch)
    return leaves


@kernel
def _descend(
    cells: Cells,
    steps: Ints,
    thresholds: Floats,
    levels: Ints,
    any_levels: bool,
    reached: Ints,
    batch: Ints,
) -> None:
    """A batch of rows steps down together, so no row waits on memory or a mispredicted branch."""
    rows, places = batch[0], batch[1]
    for first in range(0, len(reached), BATCH):
        count = min(BATCH, len(reached) - first)
        for i in range(count):
            rows[i], places[i] = first + i, 0
        while count:
            arrived = 0
            for i in range(count):
                step = places[at(i)]
                value = cells.flat[at(rows[at(i)] * cells.row_step + steps[at(step + OFFSET)])]
                way = int(value <= thresholds[at(step + THRESHOLD)]) + MISSING * int(value != value)
                if any_levels and steps[at(step + LEVEL_START)] >= 0 and way != MISSING:
                    listed = levels[steps[step + LEVEL_START] : steps[step + LEVEL_STOP]]
                    if value == UNSEEN or len(listed):
                        way = _way_of_level(listed, int(value))
                places[at(i)] = step = steps[at(step + way)]
                arrived |= step
            if arrived < 0:
                count, moving = 0, count
                for i in range(moving):
                    row, step = rows[at(i)], places[at(i)]
                    reached[at(row)] = ~step
                    rows[at(count)], places[at(count)] = row, step
                    count += step >= 0


@inner
def _way_of_level(listed: Ints, code: int) -> int:
    low, size = 0, len(listed)
    while size > 1:
        half = size >> 1
        low += half * (listed[at(low + half)] >> 1 <= code)
        size -= half
    return listed[low] & 1 if size and listed[low] >> 1 == code else UNSEEN_LEVEL
