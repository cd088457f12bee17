"""Every candidate split of a node, scored by the same search that grows the tree."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.constants import ALL_SUBSETS_UP_TO
from explorer.cart.cut import Limits
from explorer.cart.grow import Draw, grow_in, set_up
from explorer.cart.kernels.presort import CATEGORY, Presorted, presort
from explorer.cart.kernels.workspace import MISSING_LEFT, MISSING_RIGHT
from explorer.cart.ties import ties
from explorer.cart.tree import Tree
from explorer.schema import Condition, Criterion


@dataclass(frozen=True, eq=False)
class Thresholds:
    """A candidate between each pair of neighbouring values; `grow.midpoint` gives its threshold.

    Gains are drops in impurity, and NaN where a leaf limit forbids the split.
    """

    low: Floats
    high: Floats
    gain: Floats
    """With any missing rows on the right."""
    gain_missing_left: Floats
    """All NaN if no row is missing."""
    gain_is_missing: float
    """Of separating the missing rows from the rest."""


@dataclass(frozen=True, eq=False)
class Subsets:
    """Each way to divide a category's levels; none if there are too many levels to try them all."""

    levels: Floats
    """Codes of the levels in the node, with NaN last if some rows are missing."""
    chosen: Bools
    """Shape (candidates, levels): the levels on one side."""
    gain: Floats


@dataclass(frozen=True, eq=False)
class FeatureSplit:
    """One feature's best split at a node."""

    feature: int
    stump: Tree
    """A tree of three nodes; of one if the feature has no allowed split."""

    @property
    def gain(self) -> float:
        return float(self.stump.gain[0])

    @property
    def condition(self) -> Condition | None:
        return self.stump.condition(0) if self.stump.node_count > 1 else None

    @property
    def name(self) -> str:
        return self.stump.columns[self.feature].name


@dataclass(frozen=True, eq=False)
class Survey(FeatureSplit):
    """One feature's best split, with all the candidates that it was chosen from."""

    candidates: Thresholds | Subsets


def survey(
    data: Presorted,
    criterion: Criterion,
    rows: Ints,
    feature: int,
    limits: Limits | None = None,
    weights: Floats | None = None,
) -> Survey:
    """Score every split of one feature over `rows`, which are positions in `data`."""
    if weights is not None:
        rows = rows[weights[rows] > 0]
        weights = weights[rows]
    values = data.X[:, feature][rows]
    y = (data.labels if data.n_classes else data.targets)[rows]
    alone = presort(values[:, None], (data.columns[feature],), y, data.n_classes)
    limits = replace(limits or Limits(), max_depth=1)
    space, rules = set_up(alone, criterion, limits, weights, None, Draw(), survey=True)
    space.gains[:] = space.boundaries["subset_gain"] = -np.inf
    stump = grow_in(alone, criterion, space, rules, 0)
    weight = stump.weighted_n_node_samples[0] / (space.given_weights.max() if rules.rescale else 1)
    gains, subset_gains = (
        _gains(scores / weight, float(stump.impurity[0]))
        for scores in (space.gains, space.boundaries["subset_gain"])
    )

    distinct, counts = np.unique(values, return_counts=True)
    candidates: Thresholds | Subsets
    if alone.layout[0]["mode"] == CATEGORY:
        count = 1 << (len(distinct) - 1) if len(distinct) <= ALL_SUBSETS_UP_TO else 1
        bits = np.minimum(np.arange(len(distinct)), ALL_SUBSETS_UP_TO)
        chosen = (np.arange(1, count)[:, None] >> bits) & 1 == 1
        candidates = Subsets(distinct, chosen, subset_gains[1:count])
    else:
        present = ~np.isnan(distinct)
        distinct, below = distinct[present], np.cumsum(counts[present])
        candidates = Thresholds(
            distinct[:-1],
            distinct[1:],
            gains[2 * below[:-1] + MISSING_RIGHT],
            gains[2 * below[:-1] + MISSING_LEFT],
            float(gains[2 * counts[present].sum() + MISSING_RIGHT]),
        )
    stump.feature[stump.splits] = feature
    return Survey(feature, replace(stump, columns=data.columns), candidates)


def _gains(drops: Floats, impurity: float) -> Floats:
    """NaN where the search scored nothing, and exactly 0 where a drop is only rounding."""
    return np.where(np.isfinite(drops), np.where(ties(0, drops, impurity), 0, drops), np.nan)
