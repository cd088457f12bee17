"""A forest on a study's training rows, grown a few trees at a time and scored as it grows."""

import math
import threading
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.cut import Limits
from explorer.cart.forest import (
    MEMBERS_AT_ONCE,
    ForestParameters,
    RunningVote,
    grow_member,
    grow_voter,
    mean_importances,
    vote,
)
from explorer.cart.model import Model
from explorer.cart.r_squared import r_squared
from explorer.cart.voter import Voter
from explorer.evaluation.choices import METRICS, Metric
from explorer.evaluation.importance import permutation_losses
from explorer.evaluation.metrics import score
from explorer.evaluation.scorer import Scorer
from explorer.evaluation.workers import Progress, quietly, run_all
from explorer.experiments.stability import RESAMPLES
from explorer.experiments.validate import WORKERS, scorer_of
from explorer.run import Run, limits_of
from explorer.settings import Settings

Features = Literal["sqrt", "all"] | int
"""How many features each split may choose from. All of them makes plain bagging."""

MOST_BYTES = 250_000_000
"""A forest stops growing when its trees take up this much."""
QUICK_EFFORT = 2_500_000_000
"""A few seconds of `Voter.effort`. A hurried forest pauses there, alike on any machine."""
LOOKED_AT = 200


def features_a_split(features: Features, count: int) -> int:
    """How many of `count` features a split may choose from."""
    if isinstance(features, int):
        return min(features, count)
    return math.isqrt(count) if features == "sqrt" else count


def compared_features(count: int, chosen: int) -> list[int]:
    """The features a split of the forests worth comparing: all, half, the root and the chosen."""
    return sorted({count, max(count // 2, 1), math.isqrt(count), chosen}, reverse=True)


def forest_parameters(
    run: Run, features: Features, limits: Limits | None = None
) -> ForestParameters:
    """A forest with `limits` or else the run's, on resamples as large as the training rows."""
    settings, (rows, columns) = run.settings, run.study.training.X.shape
    return ForestParameters(
        settings.criterion,
        limits or limits_of(settings),
        features_a_split(features, columns),
        settings.seed,
        rows,
        run.study.weights(settings),
    )


class GrowingForest:
    """The members grown so far. More trees only add to it, and abandoned work is not lost."""

    def __init__(
        self, run: Run, features: Features, limits: Limits | None = None, hurried: bool = False
    ) -> None:
        self.run, self.features, self.hurried = run, features, hurried
        self.parameters = forest_parameters(run, features, limits)
        self.scorer: Scorer = scorer_of(run.study, run.settings)
        self.trees: list[Voter] = []
        self.scores: list[list[tuple[float, float]]] = []
        """After each member: `_score` out of bag, on the test rows, and of that member alone."""
        self.nbytes = self.effort = 0
        by_most = self.scorer.classifies and run.model.cutoff is None
        rule = run.tree.value.shape[2], run.model.decide, by_most
        self._out_of_bag = RunningVote(run.study.training.X, *rule)
        self._on_test = RunningVote(np.ascontiguousarray(run.dataset.X[run.test]), *rule)
        self._lock = threading.Lock()
        self._last: Forest | None = None

    @property
    def spent(self) -> float:
        """The share used of its memory or, if it is hurried and that is more, of its effort."""
        return max(self.nbytes / MOST_BYTES, self.effort / QUICK_EFFORT if self.hurried else 0)

    def forest(self, count: int, progress: Progress = quietly) -> "Forest":
        """The first `count` members, or as many as it takes to be `spent`."""
        data, first = self.run.study.training, len(self.trees)
        while (start := len(self.trees)) < count and self.spent < 1:
            members = range(start, min(start + self._batch_size(), count))
            tasks = ((data, self.parameters, member) for member in members)
            grown = run_all(grow_voter, tasks, len(members), data.X.size, WORKERS)
            # A rerun's thread may overlap the last one's: whichever is first adds each member.
            with self._lock:
                self._add(grown[len(self.trees) - start :])
            progress(min(max((members.stop - first) / (count - first), self.spent), 1))
        with self._lock:
            trees = self.trees[:count]
            if self._last is None or len(self._last.trees) != len(trees):
                scores, errors = np.array(self.scores[:count]).T
                bags, test, alone = scores
                self._last = Forest(
                    self.run, self.parameters, self.scorer, trees, bags, test, alone, errors
                )
            return self._last

    def _batch_size(self) -> int:
        """How many members to grow at once: no more than are likely to fit."""
        if not self.trees:
            return WORKERS
        room = len(self.trees) * (1 / self.spent - 1)
        return min(MEMBERS_AT_ONCE, max(math.ceil(room), 1))

    def _add(self, grown: list[Voter]) -> None:
        run, bags, test = self.run, self._out_of_bag, self._on_test
        first = len(self.trees)
        for tree in grown:
            if self.spent < 1:
                self.trees.append(tree)
                self.nbytes += tree.nbytes
                self.effort += tree.effort
        if not (trees := self.trees[first:]):
            return
        unseen = self.parameters.unseen(len(bags.X), range(first, len(self.trees)))
        out_of_bag = bags.add(trees, unseen)
        on_test = test.add(trees, np.ones((len(trees), len(test.X)), dtype=bool))
        for tree, bagged, tested in zip(trees, out_of_bag, on_test, strict=True):
            voted = np.flatnonzero(~np.isnan(bagged))
            alone = run.model.decide(tree.value[:, 0])[tree.apply(test.X)]
            pairs = (bagged[voted], run.train[voted]), (tested, run.test), (alone, run.test)
            self.scores.append([self._score(*pair) for pair in pairs])

    def _score(self, answers: np.ndarray, rows: Ints) -> tuple[float, float]:
        """The accuracy or R² and, for regression, the mean squared error."""
        if not len(rows):
            return math.nan, math.nan
        actual = self.run.dataset.y[rows]
        predicted = answers.astype(actual.dtype)
        if self.scorer.classifies:
            return self.scorer.of_predictions(predicted, actual), math.nan
        return r_squared(actual, predicted), Scorer("mse").of_predictions(predicted, actual)


@dataclass(frozen=True, eq=False)
class Forest:
    """A grown forest, with its scores after each member."""

    run: Run
    """The single tree, with the same settings unless the forest has limits of its own."""
    parameters: ForestParameters
    scorer: Scorer
    trees: list[Voter]
    out_of_bag: Floats
    on_test: Floats
    """The score of the first 1, 2, 3… members together. NaN where the rows give no score."""
    alone: Floats
    """Each member's own score on the test rows."""
    squared_errors: Floats
    """For regression, the three above as mean squared errors. Shape (3, trees)."""
    _last_member: dict[int, Model] = field(default_factory=dict)

    def scored_by(self, metric: Metric | None) -> "Forest":
        """The forest with its scores as MSE or RMSE, if that is asked of a regression."""
        if self.scorer.classifies or metric is None or metric not in ("mse", "rmse"):
            return self
        bags, test, alone = self.squared_errors ** (1 if metric == "mse" else 0.5)
        scorer = replace(self.scorer, metric=metric)
        return replace(self, scorer=scorer, out_of_bag=bags, on_test=test, alone=alone)

    @property
    def is_tested(self) -> bool:
        """Whether the test rows give a score."""
        return not np.isnan(self.on_test[-1])

    def unseen_curves(self) -> dict[Metric, Floats]:
        """By metric, the scores on the test rows or else out of bag. They outlast the trees."""
        scored = map(self.scored_by, METRICS[self.run.model.task])
        return {f.scorer.metric: f.on_test if f.is_tested else f.out_of_bag for f in scored}

    @property
    def single(self) -> float:
        """The score of the run's own tree on the test rows."""
        run = self.run
        if not self.is_tested:
            return math.nan
        return self.scorer.of_predictions(run.predicted[run.test], run.dataset.y[run.test])

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the score on the test rows, of which there must be some."""
        run, predicted = self.run, self.run.predicted.copy()
        predicted[run.test] = run.model.decide(self.votes(run.dataset.X[run.test]))
        return score(run.dataset, predicted, run.train, run.test).interval

    @cached_property
    def importances(self) -> Floats:
        return mean_importances(self.trees)

    def votes(self, X: Floats) -> Floats:
        return vote(self.trees, X, WORKERS)

    def member(self, number: int) -> Model:
        """One member in full. Only its vote is kept, so it is grown again."""
        last = self._last_member.get(number) or _member_model(self.run, self.parameters, number)
        self._last_member.clear()
        self._last_member[number] = last
        return last

    @cached_property
    def disputed_row(self) -> int:
        """Of the first test rows (or training rows), the one on which members differ most."""
        run = self.run
        rows = (run.test if len(run.test) else run.train)[:LOOKED_AT]
        X = np.ascontiguousarray(run.dataset.X[rows])
        spread = np.var([tree.values_for(X) for tree in self.trees], axis=0)
        return int(rows[spread.sum(axis=1).argmax()])

    def row_votes(self, row: int) -> "RowVotes":
        """How each member votes on one row of the dataset."""
        run, X = self.run, self.run.dataset.X[[row]]
        shares = np.concatenate([tree.values_for(X) for tree in self.trees])
        together = self.votes(X)
        return RowVotes(row, run.model.decide(shares), together[0], run.model.decide(together)[0])

    def permutation_losses(self, progress: Progress = quietly) -> Floats | None:
        """Shape (features, shuffles): score lost on the test rows. None if they are too few."""
        run = self.run
        if len(run.test) < 2:
            return None
        merit = partial(self.scorer.of_predictions, actual=run.dataset.y[run.test])
        X, seed = run.dataset.X[run.test], run.settings.seed
        return permutation_losses(self.trees, X, run.model.decide, merit, seed, WORKERS, progress)


@dataclass(frozen=True, eq=False)
class RowVotes:
    """How a forest's members vote on one row, and what they answer together."""

    row: int
    answers: np.ndarray
    """Each member's own answer."""
    shares: Floats
    """The members' mean class shares, or their mean number."""
    answer: float


def resampled(run: Run, number: int) -> Model:
    """The run's tree as it would be on a resample of its rows, with every feature to choose."""
    return _member_model(run, forest_parameters(run, "all"), number)


def _member_model(run: Run, parameters: ForestParameters, number: int) -> Model:
    """A member to draw. Its rates count each row once, as its row counts do."""
    data = run.study.training
    tree = grow_member(data, parameters, number)
    drawn = parameters.times_drawn(len(data.X), number).astype(np.float64)
    return replace(run.model, tree=tree.with_class_counts(data.X, data.labels, drawn))


def root_settings(settings: Settings) -> Settings:
    """Only what decides the question at the root, and so the cache key of `resampled_roots`."""
    kept = settings.up_to("grow")
    return replace(kept, edits=(), max_depth=1, min_samples_split=settings.min_samples_split)


def resampled_roots(run: Run, progress: Progress = quietly) -> Floats:
    """For each feature, the share of `RESAMPLES` resamples on which it is the root."""
    data, parameters = run.study.training, forest_parameters(run, "all")
    stump = limits_of(root_settings(run.settings))
    tasks = ((data, replace(parameters, limits=stump), number) for number in range(RESAMPLES))
    return root_shares(run_all(grow_voter, tasks, RESAMPLES, data.X.size, WORKERS, progress))


def root_shares(trees: list[Voter]) -> Floats:
    roots = np.concatenate([tree.features[:1] for tree in trees])
    return np.bincount(roots, minlength=len(trees[0].importances)) / len(trees)
