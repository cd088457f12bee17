"""Cross-validation by cutting: one deep tree a fold serves every cut of it."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.cut import Limits, cut
from explorer.cart.grow import Draw, grow
from explorer.cart.model import Model
from explorer.cart.presorted import Presorted
from explorer.evaluation.cut_scores import ALPHA, DEPTH, LEAVES, limits_at, score_cuts
from explorer.evaluation.folds import Fold
from explorer.evaluation.scorer import Scorer
from explorer.evaluation.workers import Progress, quietly, run_all
from explorer.schema import Column, Criterion

SAME_SCORE = 1e-12
"""Mean scores this close, relative to their size, differ only by rounding."""


@dataclass(frozen=True, eq=False)
class ParameterGroup:
    """Trees that can all be cut from one."""

    criterion: Criterion
    cuts: Floats
    """A row for each tree (see `cut_scores.CUT_BY`)."""
    limits: Limits
    """What the trees share. Those that `cuts` has are not read."""
    weigh: Callable[[Ints], Floats | None] | None = None
    """From a fold's training rows to their weights."""
    draw: Draw = field(default_factory=Draw)
    positive: int | None = None
    cutoff: float | None = None
    """As in `Model`."""
    count_classes: bool = False
    """Whether probabilities are shares of the rows, as on the page, and not of the weight."""


class FoldScores(NamedTuple):
    """One fold's results, with a value for each tree of a group."""

    test: Floats
    train: Floats
    """NaN unless asked for."""
    leaves: Floats


@dataclass(frozen=True, eq=False)
class Validated:
    """Cross-validation results, as arrays of shape (candidates, folds)."""

    scorer: Scorer
    test: Floats
    train: Floats
    leaves: Floats

    @property
    def mean(self) -> Floats:
        return self.test.mean(axis=1)

    @property
    def error(self) -> Floats:
        """The standard error of each mean."""
        return self.test.std(axis=1, ddof=1) / math.sqrt(self.test.shape[1])

    @property
    def size(self) -> Floats:
        return self.leaves.mean(axis=1)

    @property
    def best(self) -> int:
        """The candidate with the best mean; on a tie the smallest, then the first."""
        return self.smallest_of(self.within(0.0))

    @property
    def simplest(self) -> int:
        """The candidate with fewest leaves among those within one standard error of the best."""
        return self.smallest_of(self.within(self.error[self.best]))

    def only(self, kept: Ints) -> "Validated":
        return Validated(self.scorer, self.test[kept], self.train[kept], self.leaves[kept])

    def within(self, slack: float) -> Ints:
        """The candidates whose mean is no further than this from the best."""
        merit = self.mean * self.scorer.sign
        return np.flatnonzero(merit >= merit.max() - slack - abs(merit.max()) * SAME_SCORE)

    def smallest_of(self, good: Ints) -> int:
        """The candidate with fewest leaves among these; on a tie the better, then the first."""
        return int(good[np.lexsort((-self.mean[good] * self.scorer.sign, self.size[good]))[0]])


def cross_validate(
    score_fold: Callable[..., FoldScores],
    keys: Iterable[Hashable],
    tasks_for: Callable[[list[int]], Iterable[tuple[Any, ...]]],
    n_folds: int,
    cells: int,
    n_jobs: int | None = None,
    progress: Progress = quietly,
) -> Floats:
    """Score every candidate on every fold: the fields of `FoldScores` by candidates by folds.

    Candidates with equal `keys` are scored together. Given their positions, `tasks_for` yields
    the arguments of `score_fold` for each fold in turn. The rest is as in `run_all`.
    """
    groups = defaultdict(list)
    for position, key in enumerate(keys):
        groups[key].append(position)
    tasks = (task for members in groups.values() for task in tasks_for(members))
    results = iter(run_all(score_fold, tasks, len(groups) * n_folds, cells, n_jobs, progress))
    table = np.empty((len(FoldScores._fields), sum(map(len, groups.values())), n_folds))
    for members in groups.values():
        table[:, members] = np.stack([next(results) for _ in range(n_folds)], axis=-1)
    return table


def score_group(
    data: Presorted,
    fold: Fold,
    group: ParameterGroup,
    scorer: Scorer,
    on_train: bool = False,
) -> FoldScores:
    """Score a group on one fold, by cutting one tree. The scores are those of refitting each."""
    cuts, y = group.cuts, data.labels if data.n_classes else data.targets
    weights = None
    if group.weigh and (of_train := group.weigh(fold.train)) is not None:
        weights = np.zeros(len(y))
        weights[fold.train] = of_train
    loosest = cuts.min(axis=0)
    loosest[DEPTH], loosest[LEAVES] = np.minimum(cuts[:, DEPTH], cuts[:, LEAVES] - 1).max(), np.inf
    limits = limits_at(loosest, group.limits)
    deep = grow(data, group.criterion, limits, weights, fold.train, group.draw)
    if group.count_classes and scorer.needs_probabilities:
        deep = deep.with_class_counts(data.X, data.labels, weights)

    scores = FoldScores(*np.full((3, len(cuts)), np.nan))
    scored = [(data.X[fold.test], y[fold.test], scores.test)]
    if on_train:
        scored.append((data.X[fold.train], y[fold.train], scores.train))
    for members, first_cut in _by_leaf_limit(cuts):
        tree = deep
        if first_cut is not None:
            tree = cut(deep, replace(limits_at(first_cut, group.limits), ccp_alpha=0))
        model = Model(tree, Column(""), group.positive, group.cutoff)
        predictions = model.rates if scorer.needs_probabilities else model.answers
        for X, actual, out in scored:
            found = score_cuts(tree, predictions, X, actual, cuts[members], scorer)
            out[members], scores.leaves[members] = found
    return scores


def _by_leaf_limit(cuts: Floats) -> list[tuple[Ints | slice, Floats | None]]:
    """The cuts in sets, each with the real cut to make first, if any.

    Best-first growth is no sum over nodes, so a limit on leaves needs a real cut.
    """
    limited = cuts[:, LEAVES] < np.inf
    if not limited.any():
        return [(slice(None), None)]
    before_pruning = np.where(limited[:, None], cuts[:, :ALPHA], 0)
    _, first, kind = np.unique(before_pruning, axis=0, return_index=True, return_inverse=True)
    return [
        (np.flatnonzero(kind == number), cuts[row] if limited[row] else None)
        for number, row in enumerate(first)
    ]
