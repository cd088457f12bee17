"""Small pictures inside a node: the shape of a folded subtree, or the rows that a split divides."""

from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.model import Model
from explorer.figures.common.palette import Scale, class_colour, node_colour, scale_of
from explorer.run import Run
from explorer.schema import Condition, IsMissing, Subset

MOST_TIERS = 10
THINNEST = 1 / 80
GAP = 0.08
"""The part of a node's width that sets it off from its neighbours."""
BINS = 24
MOST_ROWS = 20_000
MOST_DOTS = 120


class Block(NamedTuple):
    """A rectangle in a picture one unit wide and high, from its top left."""

    x: float
    y: float
    width: float
    height: float
    colour: str


CUT = "currentColor"


def subtree_sketch(model: Model, node: int, scale: Scale | None) -> list[Block]:
    """A folded subtree as an icicle chart: a tier for each depth, a node as wide as its rows."""
    tree = model.tree
    below = np.arange(node, tree.end[node])
    share = tree.n_node_samples[below] / max(tree.n_node_samples[node], 1)
    at_leaves = share * tree.is_leaf[below]
    start = np.cumsum(at_leaves) - at_leaves
    tier = tree.depth[below] - tree.depth[node] - 1
    tiers = int(np.clip(tier.max() + 1, 2, MOST_TIERS))
    drawn = np.flatnonzero((tier >= 0) & (tier < tiers) & (share >= THINNEST))
    blocks = []
    columns = below, start + share * GAP / 2, tier / tiers, share * (1 - GAP)
    for inner, x, y, whole in zip(*(column[drawn].tolist() for column in columns), strict=True):
        for part, colour in _fill(model, inner, scale):
            blocks.append(_block(x, y, whole * part, 0.85 / tiers, colour))
            x += whole * part
    return [block for block in blocks if block.width]


def _fill(model: Model, node: int, scale: Scale | None) -> list[tuple[float, str]]:
    """The mix of a node's rows. The colour of its answer alone would pass for a rate."""
    if model.task == "regression":
        return [(1.0, node_colour(model, node, scale))]
    rates = model.rates[node].tolist()
    return [(rate, class_colour(code)) for code, rate in enumerate(rates) if rate]


def split_sketch(run: Run, node: int) -> list[Block]:
    """The node's training rows along the feature that it asks about, with yes left of a line."""
    rows = run.train[run.tree.holds(node, run.leaves[run.train])]
    rows = rows[:: len(rows) // MOST_ROWS + 1]
    values = run.dataset.X[rows, run.tree.feature[node]]
    places, cut, slots = _places(run.tree.condition(node), values)
    known = np.isfinite(places)
    places, y = places[known], run.dataset.y[rows[known]]
    scale = scale_of(run.model)
    if run.model.task == "regression" and scale:
        blocks = _dots(places, y, scale)
    else:
        blocks = _histogram(places, y, cut, slots)
    return [*blocks, _block(cut - 0.007, 0, 0.014, 1, CUT)]


def _places(condition: Condition, values: Floats) -> tuple[Floats, float, int]:
    """Each value and the cut on a line from 0 to 1, and how many bars suit them."""
    if isinstance(condition, IsMissing):
        return np.where(np.isnan(values), 0.25, 0.75), 0.5, 2
    if isinstance(condition, Subset):
        order = [*condition.left, *condition.right]
        place = np.full(len(condition.column.levels) + 1, np.nan)
        place[order] = (np.arange(len(order)) + 0.5) / len(order)
        codes = np.nan_to_num(values, nan=-1).astype(np.int64)
        return place[codes], len(condition.left) / len(order), min(len(order), BINS)
    # Halved, so that the widest range of floats does not overflow.
    finite = values[np.isfinite(values)] / 2
    if not len(finite) or finite.min() == finite.max():
        return np.where(values <= condition.threshold, 0.25, 0.75), 0.5, 2
    low, reach = finite.min(), finite.max() - finite.min()
    cut = float(np.clip((condition.threshold / 2 - low) / reach * 0.96 + 0.02, 0.02, 0.98))
    return (values / 2 - low) / reach * 0.96 + 0.02, cut, BINS


def _histogram(places: Floats, classes: Ints, cut: float, slots: int) -> list[Block]:
    # The cut is a bin edge, so no bar holds rows from both sides.
    left = min(max(round(cut * slots), 1), slots - 1)
    edges = np.r_[np.linspace(0, cut, left + 1), np.linspace(cut, 1, slots - left + 1)[1:]]
    counts = np.zeros((slots, int(classes.max(initial=0)) + 1))
    np.add.at(counts, (np.searchsorted(edges[1:-1], places), classes), 1)
    heights = counts / max(counts.sum(axis=1).max(), 1)
    tops = 1 - heights.cumsum(axis=1)
    widths = np.diff(edges)
    return [
        _block(edges[i] + widths[i] / 16, tops[i, k], widths[i] * 7 / 8, heights[i, k], colour)
        for i, k in np.argwhere(counts).tolist()
        for colour in [class_colour(k)]
    ]


def _dots(places: Floats, y: Floats, scale: Scale) -> list[Block]:
    if not len(y):
        return []
    heights = (y.max() - y) / (np.ptp(y) or 1)
    return [
        _block(places[i] - 0.012, heights[i] * 0.93, 0.024, 0.07, scale.colour(float(y[i])))
        for i in range(0, len(y), len(y) // MOST_DOTS + 1)
    ]


def _block(x: float, y: float, width: float, height: float, colour: str) -> Block:
    left, top, across, down = (round(float(part), 3) for part in (x, y, width, height))
    return Block(left, top, across, down, colour)
