"""Searching for a good tree: by depth, by leaves, along the pruning path, or over a grid."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.cart.prune import PruningPath, pruning_path
from explorer.cart.tree import Tree
from explorer.evaluation.choices import MOST_CELLS, SizeLimit, Validation
from explorer.evaluation.crossval import SAME_SCORE, Validated
from explorer.evaluation.folds import Folds
from explorer.evaluation.intervals import corrected_reach
from explorer.evaluation.workers import Progress, quietly
from explorer.experiments.validate import USUAL, folds_of, guess_scores, score_name, validate
from explorer.run import Run, Study, fit
from explorer.schema import ExplorerError, criteria_for
from explorer.settings import NO_LIMITS, Settings

Axes = Mapping[str, Sequence[Any]]
"""The values to try, by the name of their setting."""

CURVE_DEPTHS = (*range(1, 21), None)
MAP_DEPTHS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, None)
MAP_SIZES = 7
LEAF_COUNTS = (*range(2, 11), 12, 14, 16, 20, 24, 32, 48, 64, 128, 256, None)
FIRST_DEPTH, COSTLY_CELLS = 16, 5_000_000
"""With more training rows times classes or features, the depth curve may stop at this depth."""
LUCKIEST = 2.8
"""How many standard errors the best of a search may gain on guessing by luck alone."""
CHECKED_STEPS = 200
"""A longer pruning path is scored at this many steps, most closely where the trees are small."""


@dataclass(frozen=True, eq=False)
class Search:
    """Every combination of the axes, cross-validated. The last axis changes fastest."""

    axes: dict[str, tuple[Any, ...]]
    scores: Validated
    score_name: str
    folds: Folds
    guess: Floats
    """Each fold's score by ignoring the features."""
    chance_error: float
    """As `Scorer.chance_error` gives it for all the training rows."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes.values()))

    @cached_property
    def beats_guessing(self) -> Bools:
        """The cells that are better than guessing by more than luck explains.

        Among many cells some look steady by chance, so none counts as steadier than the median.
        Folds also share the table's own accidents, which only `chance_error` allows for.
        """
        ahead = (self.scores.test - self.guess) * self.scores.scorer.sign
        ratio = self.folds.test_to_train
        reach = np.array([corrected_reach(each, ratio) for each in ahead])
        rounding = SAME_SCORE * np.abs(self.guess).max()
        least = max(np.median(reach), LUCKIEST * self.chance_error, rounding)
        return np.asarray(ahead.mean(axis=1) > np.maximum(reach, least))

    def choices(self, cell: int) -> dict[str, Any]:
        """The settings that make a cell what it is."""
        places = zip(self.axes.items(), np.unravel_index(cell, self.shape), strict=True)
        return {name: values[place] for (name, values), place in places}

    def cell_of(self, settings: Settings) -> int | None:
        try:
            places = [values.index(getattr(settings, name)) for name, values in self.axes.items()]
        except ValueError:
            return None
        return int(np.ravel_multi_index(places, self.shape))


@dataclass(frozen=True, eq=False)
class Pruning:
    """A tree's pruning path, with cross-validated scores of its steps."""

    path: PruningPath
    steps: Ints
    """The step of the path that each cell of `search` stands for."""
    search: Search

    @property
    def best(self) -> int:
        """The best cell; on a tie the last, which is the smallest of the trees on show."""
        return int(self.search.scores.within(0).max())

    @property
    def simplest(self) -> int:
        scores = self.search.scores
        return int(scores.within(scores.error[self.best]).max())

    @property
    def leaves(self) -> Ints:
        """The size of each cell's tree."""
        return self.path.n_leaves[self.steps]

    def cell_at(self, alpha: float) -> int:
        """The cell of the step that `alpha` gives or, if that was not scored, the one before."""
        return int(np.searchsorted(self.steps, self.path.step_of(alpha), side="right")) - 1

    def branches(self, tree: Tree, alpha: float) -> tuple[Ints, Ints]:
        """The splits of the whole tree that `alpha` turns into leaves, and the nodes that fall."""
        closed = self.path.falls_at <= self.path.step_of(alpha)
        fallen = closed[tree.parent] & (tree.parent >= 0)
        return np.flatnonzero(closed & ~tree.is_leaf & ~fallen), np.flatnonzero(fallen)


def search(
    study: Study,
    settings: Settings,
    axes: Axes,
    validation: Validation = USUAL,
    progress: Progress = quietly,
    on_train: bool = False,
) -> Search:
    """Cross-validate every combination of the axes. Other settings stay as they are."""
    return search_grids(study, settings, [axes], validation, progress, on_train)[0]


def search_grids(
    study: Study,
    settings: Settings,
    grids: Sequence[Axes],
    validation: Validation = USUAL,
    progress: Progress = quietly,
    on_train: bool = False,
) -> list[Search]:
    """A `search` of each grid, cut from the same trees."""
    sizes = [math.prod(map(len, axes.values())) for axes in grids]
    if sum(sizes) > MOST_CELLS:
        raise ExplorerError(
            f"The grid has {sum(sizes):,} cells, and the limit is {MOST_CELLS:,}. Try fewer values."
        )
    candidates = [
        replace(settings, **dict(zip(axes, values, strict=True)))
        for axes in grids
        for values in product(*axes.values())
    ]
    scores = validate(study, candidates, validation, progress, on_train)
    folds = folds_of(study, settings, validation)
    scorer = scores.scorer
    guessing = guess_scores(study, folds, scorer), scorer.chance_error(study.training.labels)
    shared = score_name(study, scorer), folds, *guessing
    cells = np.split(np.arange(len(candidates)), np.cumsum(sizes)[:-1])
    return [
        Search({name: tuple(values) for name, values in axes.items()}, scores.only(own), *shared)
        for axes, own in zip(grids, cells, strict=True)
    ]


def depth_curve(
    study: Study,
    settings: Settings,
    validation: Validation = USUAL,
    progress: Progress = quietly,
    may_stop: bool = False,
) -> Search:
    """Scores by max depth. With `may_stop`, a costly curve ends once it is clearly falling."""
    data = study.training
    if may_stop and len(data.X) * max(data.n_classes, len(data.columns)) > COSTLY_CELLS:
        axes = {"max_depth": CURVE_DEPTHS[:FIRST_DEPTH]}
        found = search(study, settings, axes, validation, progress, on_train=True)
        scores = found.scores
        falling = (np.diff(scores.mean[-3:]) * scores.scorer.sign < 0).all()
        if falling and scores.within(scores.error[scores.best]).max() < FIRST_DEPTH - 1:
            return found
    axes = {"max_depth": CURVE_DEPTHS}
    return without_idle_limits(search(study, settings, axes, validation, progress, on_train=True))


def leaves_curve(
    study: Study, settings: Settings, validation: Validation = USUAL, progress: Progress = quietly
) -> Search:
    """Scores of trees of any depth, grown best first to each number of leaves."""
    axes = {"max_depth": (None,), "max_leaf_nodes": LEAF_COUNTS}
    return without_idle_limits(search(study, settings, axes, validation, progress, on_train=True))


def settings_map(
    study: Study,
    settings: Settings,
    size_limit: SizeLimit,
    validation: Validation = USUAL,
    progress: Progress = quietly,
) -> Search:
    """Search a grid of criterion by one limit on size by depth."""
    axes = usual_axes(study, size_limit)
    return without_idle_limits(search(study, settings, axes, validation, progress))


def usual_axes(study: Study, size_limit: SizeLimit) -> dict[str, Sequence[Any]]:
    """The default grid. Sizes run in round numbers, from no limit to a likely underfit."""
    least, rows = NO_LIMITS[size_limit], len(study.training.X)
    round_numbers = [digit * 10**power for power in range(8) for digit in (1, 2, 5)]
    largest = least * max(min(rows / 6, 4 * math.sqrt(rows)), 2.5)
    sizes = [size for size in round_numbers if least <= size <= largest]
    spread = np.unique(np.linspace(0, len(sizes) - 1, MAP_SIZES).round().astype(int))
    return {
        "criterion": criteria_for(study.problem.dataset.task),
        size_limit: [sizes[place] for place in spread],
        "max_depth": MAP_DEPTHS,
    }


def without_idle_limits(found: Search) -> Search:
    """Drop the values of the last axis past the first that limits no tree. None comes last."""
    name, values = list(found.axes.items())[-1]
    facts = np.reshape(
        [found.scores.leaves, found.scores.test], (-1, len(values), len(found.folds))
    )
    limiting = np.flatnonzero((facts != facts[:, -1:]).any(axis=(0, 2)))
    kept = sorted({*range(limiting.max(initial=-1) + 2), len(values) - 1})
    cells = np.arange(len(found.scores.test)).reshape(-1, len(values))[:, kept].ravel()
    axes = found.axes | {name: tuple(values[place] for place in kept)}
    return replace(found, axes=axes, scores=found.scores.only(cells))


def limits_in_force(settings: Settings, besides: Sequence[str] = ()) -> dict[str, Any]:
    """The settings that hold a tree back, other than those named."""
    chosen = ((name, getattr(settings, name)) for name in NO_LIMITS if name not in besides)
    return {name: value for name, value in chosen if value != NO_LIMITS[name]}


def unpruned(settings: Settings) -> Settings:
    return replace(settings, ccp_alpha=0.0, merge_leaves=False)


def pruning(whole: Run, validation: Validation = USUAL, progress: Progress = quietly) -> Pruning:
    """The path of a tree fitted with `unpruned` settings, and how its steps score."""
    path = pruning_path(whole.tree)
    count = len(path.n_leaves)
    steps = np.arange(count)
    if count > CHECKED_STEPS:
        steps = np.unique(count - np.geomspace(1, count, CHECKED_STEPS).round().astype(np.int64))
    axes = {"ccp_alpha": [alpha_for(path, step) for step in steps.tolist()]}
    found = search(whole.study, whole.settings, axes, validation, progress, on_train=True)
    return Pruning(path, steps, found)


def pruned_test_scores(whole: Run, pruning: Pruning, progress: Progress = quietly) -> Floats:
    """Each cell's score on the test rows. It is to look at: nothing is chosen by it."""
    X, actual = np.ascontiguousarray(whole.dataset.X[whole.test]), whole.dataset.y[whole.test]
    scorer, scores = pruning.search.scores.scorer, np.empty(len(pruning.steps))
    for cell in range(len(scores)):
        model = fit(whole.study, replace(whole.settings, **pruning.search.choices(cell))).model
        scores[cell] = scorer.of_model(model, model.tree.apply(X), actual)
        progress((cell + 1) / len(scores))
    return scores


def alpha_for(path: PruningPath, step: int) -> float:
    """A short number near the geometric middle of the alphas that give this step's tree.

    The middle, as in Breiman's CART, because a fold's tree has slightly different steps.
    """
    if step == 0:
        return 0.0
    low = float(path.ccp_alphas[step])
    high = float(path.ccp_alphas[step + 1]) if step + 1 < len(path.ccp_alphas) else 4 * low
    middle = math.sqrt(low) * math.sqrt(high)
    short = (float(f"{middle:.{digits}g}") for digits in range(2, 17))
    return next((alpha for alpha in short if path.step_of(alpha) == step), low)
