"""Every way to split a node on one feature, laid along a line, with the engine's gains."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.grow import midpoint
from explorer.cart.node_rows import NodeRows
from explorer.cart.survey import Survey, Thresholds, survey
from explorer.cart.ties import ties
from explorer.schema import Column, Condition, IsMissing, Subset, Threshold

MOST_STOPS = 240
"""A longer sweep is thinned to about this many candidates for drawing."""


@dataclass(frozen=True, eq=False)
class Sweep:
    """One feature's candidate splits at a node, in order along a line.

    Candidate `i` sends the rows placed at or below `low[i]` to the yes side.
    A number or a date is placed at its value. A category is placed at its position in `lanes`.
    """

    node_rows: NodeRows
    column: Column
    places: Floats
    """One for each of the node's rows. NaN if it is missing and has no lane."""
    lanes: Floats
    """Level codes. Unless the category is ordered, missing is one of them, as NaN."""
    candidates: Thresholds
    """Scored as if leaves could be of any size."""
    missing_left: bool = False

    def __len__(self) -> int:
        return len(self.candidates.low)

    @cached_property
    def missing(self) -> int:
        return int(np.isnan(self.places).sum())

    @property
    def gain(self) -> Floats:
        both = self.candidates
        return both.gain_missing_left if self.missing_left and self.missing else both.gain

    @cached_property
    def rows_left(self) -> Ints:
        below = np.searchsorted(np.sort(self.places), self.candidates.low, "right")
        return below + self.missing * self.missing_left

    @cached_property
    def allowed(self) -> Bools:
        """Whether both sides have as much as a leaf needs."""
        # The missing rows sort last, and `rows_left` has them first if they answer yes.
        weights = self.node_rows.weights_or_ones
        if self.node_rows.row_weights is not None:
            weights = np.roll(weights[np.argsort(self.places)], self.missing * self.missing_left)
        return self.node_rows.allows(self.rows_left, weights.cumsum()[self.rows_left - 1])

    @cached_property
    def peaks(self) -> Ints:
        """The allowed candidates that tie for the best gain."""
        gain = np.where(self.allowed, self.gain, -np.inf)
        return np.flatnonzero(ties(gain, gain.max(initial=0), self.node_rows.impurity))

    @cached_property
    def positions(self) -> Floats:
        """Where each candidate lies on the line."""
        low, high = self.candidates.low, self.candidates.high
        with np.errstate(invalid="ignore"):
            middle = low / 2 + high / 2
        return np.where(middle < high, middle, low)

    def other_side(self) -> "Sweep":
        """The same thresholds with the missing rows on the other side."""
        return replace(self, missing_left=not self.missing_left)

    def scored_for(self, node_rows: NodeRows) -> "Sweep":
        """The same line for the same rows, under another criterion, weights or leaf size."""
        return replace(self, node_rows=node_rows, candidates=_thresholds(node_rows, self.places))

    def condition(self, candidate: int) -> Condition:
        if self.column.kind != "category":
            low, high = self.candidates.low[candidate], self.candidates.high[candidate]
            threshold, gap = midpoint(float(low), float(high)), float(high) - float(low)
            return Threshold(self.column, threshold, gap, self.missing_left, self.missing > 0)
        yes, no = np.split(self.lanes, [candidate + 1])
        if np.isnan(yes).all():
            return IsMissing(self.column)
        if self.column.ordered:
            last = int(yes[-1] + no[0]) // 2
            yes, no = np.split(np.arange(len(self.column.levels) + 0.0), [last + 1])
        left, right = (tuple(map(int, np.sort(side[~np.isnan(side)]))) for side in (yes, no))
        missing_left = bool(np.isnan(yes).any() or (self.missing and self.missing_left))
        saw_missing = bool(self.missing or np.isnan(self.lanes).any())
        return Subset(self.column, left, right, False, missing_left, saw_missing)

    def locate(self, left: Bools) -> int | None:
        """The candidate that sends just these rows to the yes side, if there is one."""
        at = int(np.searchsorted(self.rows_left, left.sum()))
        if at == len(self):
            return None
        sent = (self.places <= self.candidates.low[at]) | (
            np.isnan(self.places) & self.missing_left
        )
        return at if np.array_equal(sent, left) else None

    def stops(self, keep: int | None = None) -> Ints:
        """Few enough candidates to draw: the best of each short stretch, so no peak is lost."""
        if len(self) <= MOST_STOPS:
            return np.arange(len(self))
        finite = self.positions[np.abs(self.positions) < 1e300]
        # Stretches of equal width suit the eye, and of equal count suit skewed values.
        by_width = np.linspace(finite.min(initial=1e300), finite.max(initial=0), MOST_STOPS // 2)
        by_count = np.linspace(0, len(self), MOST_STOPS // 2).astype(np.int64)
        edges = np.union1d(np.searchsorted(self.positions, by_width), by_count)
        tops = [a + self.gain[a:b].argmax() for a, b in pairwise(edges)]
        kept = [0, len(self) - 1, *self.peaks[:1], *([] if keep is None else [keep])]
        return np.union1d(tops, kept).astype(np.int64)


def sweep(
    node_rows: NodeRows, feature: int, left: Bools | None = None, blind: bool = False
) -> Sweep:
    """The candidates on a line that also holds the split `left`, by default the feature's best.

    For a category that means an order of its levels, and otherwise a side for the missing rows.
    A `blind` line gives nothing away about the best split.
    """
    column, values = node_rows.data.columns[feature], node_rows.values(feature)
    unordered = column.kind == "category" and not column.ordered
    missing = np.isnan(values)
    needs_best = not blind and (unordered or (left is None and missing.any()))
    best = _best_split(node_rows, feature) if needs_best else None
    left = best if left is None else left
    places, lanes = values, np.empty(0)
    if unordered:
        lanes, places = _in_order(values, None if blind else node_rows, best, left)
    elif column.ordered:
        lanes = np.unique(values[~missing])
        places = np.where(missing, np.nan, np.searchsorted(lanes, values))
    found = _thresholds(node_rows, places)
    missing_left = not unordered and left is not None and bool(left[missing].any())
    return Sweep(node_rows, column, places, lanes, found, missing_left)


def surveyed(node_rows: NodeRows, feature: int) -> Survey:
    return survey(
        node_rows.data,
        node_rows.criterion,
        node_rows.rows,
        feature,
        node_rows.limits,
        node_rows.weights,
    )


def _best_split(node_rows: NodeRows, feature: int) -> Bools | None:
    stump = surveyed(node_rows, feature).stump
    return node_rows.goes_left(stump) if stump.node_count > 1 else None


def _thresholds(node_rows: NodeRows, places: Floats) -> Thresholds:
    found = surveyed(node_rows.unlimited().with_feature(places, Column("")), 0).candidates
    assert isinstance(found, Thresholds)
    if node_rows.impurity > 0:
        return found
    # The engine does not search a pure node, where nothing can be gained.
    nothing = np.zeros(len(found.low))
    return Thresholds(found.low, found.high, nothing, nothing, 0.0)


def _in_order(values: Floats, by: NodeRows | None, *splits: Bools | None) -> tuple[Floats, Floats]:
    """Levels by their mean target, as CART tries them, moved so that each split is a cut.

    Returns the levels and each row's position among them. The last split has the last word.
    """
    levels, level_of, sizes = np.unique(values, return_inverse=True, return_counts=True)
    sides = [np.bincount(level_of, left) < sizes for left in splits if left is not None]
    means = np.zeros(len(levels))
    if by:
        target = by.y == by.leaf.value.argmax() if by.data.n_classes else by.y - by.y[0]
        weights = by.weights_or_ones
        means = np.bincount(level_of, target * weights) / np.bincount(level_of, weights)
    if sides and means[sides[0]].mean() < means[~sides[0]].mean():
        means = -means
    order = np.lexsort([means, *sides])
    if len(order) > 1 and np.isnan(levels[order[-1]]):
        # Alone on the no side, missing would make a question that cannot be asked.
        order[-2:] = order[-1], order[-2]
    return levels[order], np.argsort(order)[level_of].astype(np.float64)
