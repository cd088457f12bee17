"""Choosing the slice that a regions plot shows: its two features, and values for the others."""

import numpy as np

from explorer.arrays import Floats, Ints, sampled, thinned
from explorer.explain.regions import MOST_POINTS, held_values
from explorer.explain.rules import rule_of
from explorer.problem.guards import has_many_levels
from explorer.run import Run
from explorer.schema import Column

Plotted = tuple[int, ...]
"""The features on the axes."""

TYPICAL_OF = 5000
"""A slice's held values are typical of at most this many rows."""
BOUNDARY_SHARE = 0.01
"""A slice shows a boundary if this share of the points lies outside its commonest answer."""
NO_BOUNDARY_COST = 0.2
"""A slice that shows none counts as this share of the points misdrawn."""
WORTH_MOVING = 0.005
"""A held value stays typical unless another lowers the cost by this much."""
TRIED_LEAVES, TRIED_FEATURES, TRIED_VALUES, PASSES = 4, 8, 5, 3


def useful_features(run: Run) -> tuple[int, ...]:
    """The root's feature and the other that gains most, in column order so that axes hold still.

    Where the tree uses fewer, those that it would turn to next, and that plot well, make the pair.
    """
    tree, deeper = run.tree, run.study.deep_tree(run.settings)
    below_root = np.arange(tree.n_features) != tree.feature[0]
    crowded = np.array(list(map(has_many_levels, tree.columns)))
    ranked = np.lexsort((-deeper.importances, crowded, -tree.importances, below_root))
    return tuple(sorted(ranked[:2].tolist()))


def usual_slice(run: Run, plotted: Plotted) -> dict[int, float]:
    """Typical values of the other features, moved until the colours agree with the points.

    Values that are each typical can together lead to a rare leaf, which would then colour an area
    that the tree mostly answers otherwise.
    """
    held = _typical_of(run, plotted, run.train)
    if not held:
        return held
    sample = _Sample(run)
    drawn = run.model.answers[sample.leaves(held)]
    if not _shows_boundary(drawn):
        others = np.flatnonzero(run.tree.is_leaf & (run.model.answers != np.median(drawn)))
        largest = others[np.argsort(-run.tree.n_node_samples[others], kind="stable")[:TRIED_LEAVES]]
        moved = [_moved_into(run, plotted, held, leaf) for leaf in largest.tolist()]
        held = min([held, *moved], key=sample.cost)
    return _improved(sample, held)


class _Sample:
    """The points that a regions plot draws, on which slices are tried."""

    def __init__(self, run: Run) -> None:
        self.model = run.model
        rows = sampled(len(run.dataset.y), MOST_POINTS)
        self.X = np.asfortranarray(run.dataset.X[rows])
        self.predicted = run.model.predict(self.X)
        self._variance = self.predicted.var() or 1
        self._moved = self.X.copy(order="F")
        self._held: dict[int, float] = {}

    def leaves(self, held: dict[int, float]) -> Ints:
        """The leaf that the slice draws under each point."""
        for feature, value in held.items() - self._held.items():
            self._moved[:, feature] = value
        self._held = held
        return self.model.tree.apply(self._moved)

    def cost(self, held: dict[int, float]) -> float:
        """The share of points not on their prediction's colour; for numbers, of the variance."""
        drawn = self.model.answers[self.leaves(held)]
        if self.model.task == "classification":
            misdrawn = np.count_nonzero(drawn != self.predicted) / len(drawn)
        else:
            misdrawn = np.mean((drawn - self.predicted) ** 2) / self._variance
        return float(misdrawn) + (0 if _shows_boundary(drawn) else NO_BOUNDARY_COST)

    def most_asked(self, held: dict[int, float]) -> list[int]:
        """The held features that most points meet on their way down the slice."""
        tree = self.model.tree
        passing = tree.total_below(np.bincount(self.leaves(held), minlength=tree.node_count))
        asked = np.bincount(tree.feature[tree.splits], passing[tree.splits], len(tree.columns))
        return sorted((f for f in held if asked[f]), key=lambda f: -asked[f])[:TRIED_FEATURES]


def _improved(sample: _Sample, held: dict[int, float]) -> dict[int, float]:
    """Coordinate descent on the cost, for a fixed number of tries whatever the table's size."""
    cost = sample.cost(held)
    for _ in range(PASSES):
        before = held
        for feature in sample.most_asked(held):
            for value in _usual_values(sample.model.features[feature], sample.X[:, feature]):
                if cost < WORTH_MOVING:
                    return held
                tried = held | {feature: value}
                if (lower := sample.cost(tried)) <= cost - WORTH_MOVING:
                    held, cost = tried, lower
        if held is before:
            break
    return held


def _usual_values(column: Column, values: Floats) -> list[float]:
    """A few values that occur, the most typical first."""
    if column.kind == "category" and not column.ordered:
        codes, counts = np.unique(values, return_counts=True)
        return list(codes[np.argsort(-counts, kind="stable")[:TRIED_VALUES]].tolist())
    shares = sorted((np.arange(TRIED_VALUES) + 0.5) / TRIED_VALUES, key=lambda s: abs(s - 0.5))
    spread = np.sort(values)[(np.array(shares) * len(values)).astype(np.int64)]
    return list(dict.fromkeys(spread.tolist()))


def _shows_boundary(drawn: np.ndarray) -> bool:
    # An answer that nearly all points have is their median.
    middle = np.partition(drawn, len(drawn) // 2)[len(drawn) // 2]
    return bool(np.count_nonzero(drawn != middle) / len(drawn) >= BOUNDARY_SHARE)


def slice_through(run: Run, plotted: Plotted, node: int, rows: Ints | None) -> dict[int, float]:
    held = usual_slice(run, plotted) if rows is None else _typical_of(run, plotted, rows)
    return _moved_into(run, plotted, held, node)


def _typical_of(run: Run, plotted: Plotted, rows: Ints) -> dict[int, float]:
    return held_values(run.tree, plotted, run.dataset.X, thinned(rows, TYPICAL_OF))


def _moved_into(run: Run, plotted: Plotted, held: dict[int, float], node: int) -> dict[int, float]:
    """Move no further than it takes to reach the node, so that the picture holds still."""
    rule = rule_of(run.tree, node)
    barred = [f for f in held if f in rule and not rule[f].admits(held[f])]
    within = _typical_of(run, plotted, run.rows_through(node)) if barred else {}
    return held | {feature: within[feature] for feature in barred}
