"""Sending rows down a tree. Every prediction and explanation uses this one routine."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.kernels.jit import Cells, at, cells_of, inner, kernel
from explorer.cart.kernels.numba_compat import prefetch
from explorer.schema import UNSEEN

BATCH = 128
NARROW = 32
"""Rows of up to this many cells are worth loading whole before they are needed."""
CELLS_A_LINE = 8
RIGHT, LEFT, MISSING, UNSEEN_LEVEL, FEATURE, SPAN = range(6)
STEP, THRESHOLD = 4, 3
"""A split's step is half a cache line: six int32 and then its threshold, so four float64 long.

It starts with where each way leads: to the place of a step among the float64, or to `~leaf`.
"""
EMPTY = -1
GOLDEN = 2654435769
"""2**32 over the golden ratio. Its multiples spread neighbouring codes evenly round a table."""


class Routes(NamedTuple):
    """A tree's splits, packed for routing."""

    steps: NDArray[np.int32]
    thresholds: Floats
    """The same memory as `steps`."""
    spans: Ints
    """The start and size in `slots` of each split on a category. A step's SPAN is a row, or -1."""
    slots: NDArray[np.int32]
    """For each of those splits, its part of `Tree.levels` as a hash table that is half empty."""

    def questions(self) -> tuple[NDArray[np.int32], Floats]:
        """The feature and the threshold of each split, from the root."""
        return self.steps[FEATURE :: 2 * STEP], self.thresholds[THRESHOLD::STEP]


def pack_routes(
    is_leaf: Bools,
    ends: Ints,
    children: tuple[Ints, Ints],
    feature: Ints,
    threshold: Floats,
    missing_left: Bools,
    unseen_left: Bools,
    by_level: Bools,
    level_span: tuple[Ints, Ints],
    levels: Ints,
) -> Routes:
    """Pack arrays by node, but for `ends`, which has the number that `route` gives for each leaf.

    `by_level` marks categories, which may hold a level never seen.
    """
    splits = (~is_leaf).nonzero()[0]
    place = np.empty(len(is_leaf), dtype=np.int64)
    place[is_leaf] = ~ends
    place[splits] = np.arange(0, STEP * len(splits), STEP)
    steps, by_level = np.empty((len(splits), 2 * STEP), dtype=np.int32), by_level[splits]
    steps[:, LEFT], steps[:, RIGHT] = left, right = [place[child[splits]] for child in children]
    steps[:, MISSING] = np.where(missing_left[splits], left, right)
    steps[:, UNSEEN_LEVEL] = np.where(unseen_left[splits], left, right)
    steps[:, FEATURE] = feature[splits]
    steps[:, SPAN] = np.where(by_level, by_level.cumsum() - 1, -1)
    thresholds = steps.view(np.float64)
    thresholds[:, THRESHOLD] = threshold[splits]
    firsts, stops = (edge[splits[by_level]].astype(np.int64) for edge in level_span)
    sizes = 2 * (stops - firsts)
    spans = np.column_stack([sizes.cumsum() - sizes, sizes])
    slots = np.full(sizes.sum(), EMPTY, dtype=np.int32)
    if len(slots):
        _fill_slots(np.array(levels, dtype=np.int64), firsts, spans, slots)
    return Routes(steps.ravel(), thresholds.ravel(), spans, slots)


@kernel
def _fill_slots(levels: Ints, firsts: Ints, spans: Ints, slots: NDArray[np.int32]) -> None:
    for split in range(len(spans)):
        start, size = spans[split, 0], spans[split, 1]
        for level in levels[firsts[split] : firsts[split] + size // 2]:
            slots[_slot_of(slots, start, size, level >> 1)] = level


def route(routes: Routes, X: Floats) -> Ints:
    """The leaf that each row reaches."""
    if not len(routes.steps):
        return np.zeros(len(X), dtype=np.int64)
    leaves = np.empty(len(X), dtype=np.int64)
    flat, row_step, column_step = cells_of(X)
    # Unpacked, as Numba takes longer to type a tuple than to route a row.
    _descend(flat, row_step, column_step, *routes, leaves, np.empty((2, BATCH), dtype=np.int64))
    return leaves


@kernel
def _descend(
    cells: Floats,
    row_step: int,
    column_step: int,
    steps: NDArray[np.int32],
    thresholds: Floats,
    spans: Ints,
    slots: NDArray[np.int32],
    reached: Ints,
    batch: Ints,
) -> None:
    """A batch of rows steps down together, so no row waits on memory or a mispredicted branch."""
    rows, places = batch[0], batch[1]
    table, routes = Cells(cells, row_step, column_step), Routes(steps, thresholds, spans, slots)
    if len(reached) * CELLS_A_LINE >= len(thresholds):
        # So many rows will visit most of the tree, which loads sooner in order.
        for i in range(0, len(thresholds), CELLS_A_LINE):
            prefetch(thresholds[i:])
    for first in range(0, len(reached), BATCH):
        count = min(BATCH, len(reached) - first)
        if row_step <= NARROW:
            for i in range(first * row_step, (first + count) * row_step, CELLS_A_LINE):
                prefetch(cells[i:])
        for i in range(count):
            rows[i], places[i] = first + i, 0
        while count:
            # With a constant, the usual loop is compiled without the code for categories.
            if len(spans):
                arrived = _step(table, routes, rows[:count], places, True)
            else:
                arrived = _step(table, routes, rows[:count], places, False)
            if arrived < 0:
                count, moving = 0, count
                for i in range(moving):
                    row, place = rows[at(i)], places[at(i)]
                    reached[at(row)] = ~place
                    rows[at(count)], places[at(count)] = row, place
                    count += place >= 0


@inner
def _step(cells: Cells, routes: Routes, rows: Ints, places: Ints, has_levels: bool) -> int:
    """Move each row down a level. The result is negative if any has reached a leaf."""
    steps, arrived = routes.steps, 0
    for i in range(len(rows)):
        place = places[at(i)]
        feature = int(steps[at(2 * place + FEATURE)])
        value = cells.flat[at(rows[at(i)] * cells.row_step + feature * cells.column_step)]
        way = int(value <= routes.thresholds[at(place + THRESHOLD)])
        way += MISSING * int(value != value)
        if has_levels and steps[at(2 * place + SPAN)] >= 0 and way != MISSING:
            span = at(steps[at(2 * place + SPAN)])
            start, size = routes.spans[span, 0], routes.spans[span, 1]
            if size:
                level = int(routes.slots[_slot_of(routes.slots, start, size, int(value))])
                way = UNSEEN_LEVEL if level == EMPTY else level & 1
            elif value == UNSEEN:
                way = UNSEEN_LEVEL
        places[at(i)] = place = int(steps[at(2 * place + way)])
        arrived |= place
    return arrived


@inner
def _slot_of(slots: NDArray[np.int32], start: int, size: int, code: int) -> int:
    """Where a table holds this code, or else the empty slot where it would go."""
    slot = (code * GOLDEN & 0xFFFFFFFF) * size >> 32
    while slots[at(start + slot)] >> 1 != code and slots[at(start + slot)] != EMPTY:
        slot = slot + 1 if slot + 1 < size else 0
    return at(start + slot)
