"""Training rows in the form that the split search reads, made once and shared by many trees.

A feature with many values is *sorted*: each row becomes one int64 entry, `rank | row | label`,
in rising order with missing values last. A category or a feature with few values is *counted*:
each row gets a level number, and a node tallies its rows by level.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Floats, Ints
from explorer.cart.kernels.jit import Cells, Records, at, cells_of, inner, kernel, shell_sort
from explorer.cart.threads import reserved_threads, share_out
from explorer.schema import Column, ExplorerError

LABEL_BITS, ROW_BITS = 12, 25
RANK_SHIFT = LABEL_BITS + ROW_BITS
MAX_CLASSES, MAX_ROWS = 1 << LABEL_BITS, 1 << ROW_BITS
MISSING_RANK = (1 << (63 - RANK_SHIFT)) - 1
MAX_TARGET = 1e140
"""Squared errors up to this, times any sum of weights in a kernel, stay below 1.8e308."""

SORTED, COUNTED, CATEGORY = range(3)
LAYOUT = np.dtype(
    [
        ("mode", np.int64),  # SORTED, COUNTED or CATEGORY.
        ("slot", np.int64),  # Its row of `entries` if sorted, else its column of `codes`.
        ("first_level", np.int64),
        ("missing_level", np.int64),  # Its last level.
    ]
)
"""How one feature is stored."""

FEW_VALUES = 64
ROWS_A_VALUE = 16
"""Counting beats sorting only when the values repeat about this often."""
HASH_SLOTS = 256
"""Four times FEW_VALUES, so that a probe soon meets an empty slot."""
TILE = 256
"""Rows read at a time, so that a row-major matrix passes through the cache once."""
MAGNITUDE = (1 << 63) - 1
INFINITY_BITS = 0x7FF << 52
MISSING_KEY = INFINITY_BITS + (1 << 51)
EMPTY = MAGNITUDE


@dataclass(frozen=True, eq=False)
class Presorted:
    X: Floats
    columns: tuple[Column, ...]
    n_classes: int
    """0 for regression."""
    labels: Ints
    """Class codes; zeros for regression."""
    targets: Floats
    """The numbers to predict; empty for classification."""
    layout: Records
    """A LAYOUT for each feature."""
    entries: Ints
    """Shape (sorted features, rows)."""
    codes: NDArray[np.int32]
    """Shape (rows, counted features). Level numbers run on from one feature to the next."""


def presort(X: Floats, columns: tuple[Column, ...], y: np.ndarray, n_classes: int) -> Presorted:
    """`X` holds engine values, and `y` class codes or, with `n_classes` 0, finite numbers."""
    n, p = X.shape
    if n > MAX_ROWS or n_classes > MAX_CLASSES:
        raise ExplorerError(
            f"A tree takes at most {MAX_ROWS:,} rows and {MAX_CLASSES:,} classes; "
            f"this data has {n:,} rows and {n_classes:,} classes."
        )
    labels = np.asarray(y, dtype=np.int64) if n_classes else np.zeros(n, dtype=np.int64)
    targets = np.empty(0) if n_classes else np.array(y, dtype=np.float64)
    if len(y) != n or (n_classes and not 0 <= labels.min() <= labels.max() < n_classes):
        raise ValueError("y must hold one class code or number for each row of X.")
    if not (largest := np.abs(targets).max(initial=0)) <= MAX_TARGET:
        raise ExplorerError(
            f"The target reaches {largest:.3g} in size. Past {MAX_TARGET:g} its squared error is "
            "too large to hold. Divide it by a power of ten, or leave those rows out."
        )

    layout = np.zeros(p, dtype=LAYOUT)
    for f, column in enumerate(columns):
        if column.kind == "category" and not column.ordered:
            layout[f]["mode"], layout[f]["missing_level"] = CATEGORY, len(column.levels)
    with reserved_threads(X.size) as threads:
        entries, codes = _store(cells_of(X), n, layout, labels.astype(np.uint16), threads)
    return Presorted(X, columns, n_classes, labels, targets, layout, entries, codes)


def _store(
    values: Cells, n: int, layout: Records, labels: NDArray[np.uint16], threads: int
) -> tuple[Ints, NDArray[np.int32]]:
    """Fill in `layout`, and make `entries` and `codes`."""
    cells, p = Cells(values.flat.view(np.int64), values.row_step, values.column_step), len(layout)
    seen = np.empty((p, 2, HASH_SLOTS), dtype=np.int64)
    share_out(lambda *features: _find_values(cells, n, layout, seen, *features), p, threads)
    n_sorted = _plan(layout, seen)
    entries = np.empty((n_sorted, n), dtype=np.int64)
    codes = np.empty((n, p - n_sorted), dtype=np.int32)
    row_mask = (1 << n.bit_length()) - 1

    def encode(start: int, stop: int) -> Ints:
        lost_bits = np.zeros(p, dtype=np.int64)
        _encode(cells, values, layout, seen, row_mask, entries, codes, lost_bits, start, stop)
        return lost_bits

    def sort(start: int, stop: int) -> None:
        # The row rides in the key's lowest bits, so NumPy's SIMD sort does the work of an argsort.
        entries[start:stop].sort(axis=1)
        _rank(cells, layout, row_mask, lost_bits, labels, entries, start, stop)

    lost_bits = reduce(np.bitwise_or, share_out(encode, n, threads))
    share_out(sort, n_sorted, threads)
    return entries, codes


@inner
def rank_of(entry: int) -> int:
    return entry >> RANK_SHIFT


@inner
def row_of(entry: int) -> int:
    return (entry >> LABEL_BITS) & (MAX_ROWS - 1)


@inner
def label_of(entry: int) -> int:
    return entry & (MAX_CLASSES - 1)


@inner
def _key(bits: int) -> int:
    """An integer that orders as the float does, with -0.0 equal to 0.0 and NaN last."""
    magnitude = bits & MAGNITUDE
    sign = bits >> 63
    return MISSING_KEY if magnitude > INFINITY_BITS else (magnitude ^ sign) - sign


@inner
def _hash_slot(keys: Ints, key: int) -> int:
    """Where `key` is in an open-addressed table, or where it belongs."""
    slot = (((key ^ (key >> 36)) * 0x2545F4914F6CDD1D) >> 56) & (HASH_SLOTS - 1)
    while keys[at(slot)] != key and keys[at(slot)] != EMPTY:
        slot = (slot + 1) & (HASH_SLOTS - 1)
    return slot


@kernel
def _find_values(cells: Cells, n: int, layout: Records, seen: Ints, start: int, stop: int) -> None:
    """Choose the mode of features `start:stop`. Count the keys of few-valued ones, in `seen`."""
    limit = min(FEW_VALUES, n // ROWS_A_VALUE)
    for f in range(start, stop):
        if layout[f]["mode"] != CATEGORY:
            layout[f]["mode"] = COUNTED
            for slot in range(HASH_SLOTS):
                seen[f, 0, slot] = EMPTY
    for first in range(0, n, TILE):
        for f in range(start, stop):
            if layout[f]["mode"] != COUNTED:
                continue
            keys = seen[f, 0]
            for row in range(first, min(n, first + TILE)):
                key = _key(cells.flat[at(row * cells.row_step + f * cells.column_step)])
                slot = _hash_slot(keys, key)
                if keys[at(slot)] == EMPTY:
                    keys[slot] = key
                    layout[f]["missing_level"] += key != MISSING_KEY
                    if layout[f]["missing_level"] > limit:
                        layout[f]["mode"] = SORTED
                        break


@kernel
def _plan(layout: Records, seen: Ints) -> int:
    """Give each feature its slot, and each key in `seen` its level. Count the sorted features."""
    n_sorted = n_levels = 0
    for f in range(len(layout)):
        if layout[f]["mode"] == SORTED:
            layout[f]["slot"], layout[f]["missing_level"] = n_sorted, 0
            n_sorted += 1
            continue
        layout[f]["slot"], layout[f]["first_level"] = f - n_sorted, n_levels
        layout[f]["missing_level"] += n_levels
        n_levels = layout[f]["missing_level"] + 1
        if layout[f]["mode"] == CATEGORY:
            continue
        for slot in range(HASH_SLOTS):
            if seen[f, 0, slot] != EMPTY:
                level = layout[f]["first_level"]
                for other in range(HASH_SLOTS):
                    level += seen[f, 0, other] < seen[f, 0, slot]
                seen[f, 1, slot] = level
    return n_sorted


@kernel
def _encode(
    cells: Cells,
    values: Cells,
    layout: Records,
    seen: Ints,
    row_mask: int,
    entries: Ints,
    codes: NDArray[np.int32],
    lost_bits: Ints,
    start: int,
    stop: int,
) -> None:
    """Write the keys and the codes of rows `start:stop`."""
    for first in range(start, stop, TILE):
        last = min(stop, first + TILE)
        for f in range(len(layout)):
            slot, offset = at(layout[f]["slot"]), f * cells.column_step
            if layout[f]["mode"] == SORTED:
                lost = 0
                for row in range(first, last):
                    key = _key(cells.flat[at(row * cells.row_step + offset)])
                    lost |= key
                    entries[slot, at(row)] = (key & ~row_mask) | row
                lost_bits[f] |= lost & row_mask
            elif layout[f]["mode"] == COUNTED:
                keys, levels = seen[f, 0], seen[f, 1]
                for row in range(first, last):
                    key = _key(cells.flat[at(row * cells.row_step + offset)])
                    codes[at(row), slot] = levels[at(_hash_slot(keys, key))]
            else:
                lowest, missing = layout[f]["first_level"], layout[f]["missing_level"]
                for row in range(first, last):
                    code = values.flat[at(row * cells.row_step + offset)]
                    known = 0 <= code < missing - lowest
                    codes[at(row), slot] = lowest + int(code) if known else missing


@kernel
def _rank(
    cells: Cells,
    layout: Records,
    row_mask: int,
    lost_bits: Ints,
    labels: NDArray[np.uint16],
    entries: Ints,
    first_slot: int,
    stop_slot: int,
) -> None:
    """Turn sorted keys into entries, ordering by their lost bits those keys that look equal."""
    n = entries.shape[1]
    for f in range(len(layout)):
        if layout[f]["mode"] != SORTED or not first_slot <= layout[f]["slot"] < stop_slot:
            continue
        column = entries[layout[f]["slot"]]
        start = 0
        while start < n:
            head = column[at(start)] & ~row_mask
            stop = start + 1
            while stop < n and column[at(stop)] & ~row_mask == head:
                stop += 1
            rank = MISSING_RANK if head == MISSING_KEY else start
            if stop == start + 1:
                row = column[at(start)] & row_mask
                column[at(start)] = rank << RANK_SHIFT | row << LABEL_BITS | labels[at(row)]
            else:
                offset = f * cells.column_step if lost_bits[f] else -1
                _rank_run(column[start:stop], rank, cells, offset, row_mask, labels)
            start = stop


@inner
def _rank_run(
    run: Ints, rank: int, cells: Cells, offset: int, row_mask: int, labels: NDArray[np.uint16]
) -> None:
    """`offset` finds the feature in `cells`; it is negative if its keys lost no bits."""
    lowest, highest = row_mask, 0
    for i in range(len(run)):
        row, lost = run[at(i)] & row_mask, 0
        if offset >= 0:
            lost = _key(cells.flat[at(row * cells.row_step + offset)]) & row_mask
        lowest, highest = min(lowest, lost), max(highest, lost)
        run[at(i)] = lost << ROW_BITS | row
    if lowest != highest:
        shell_sort(run)
    for i in range(len(run)):
        row, lost = run[at(i)] & (MAX_ROWS - 1), run[at(i)] >> ROW_BITS
        rank += lost != lowest
        lowest = lost
        run[at(i)] = rank << RANK_SHIFT | row << LABEL_BITS | labels[at(row)]
