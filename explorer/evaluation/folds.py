"""Dividing rows into folds, so that each part in turn checks a tree grown on others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.kernels.jit import kernel
from explorer.schema import ExplorerError

if TYPE_CHECKING:
    from explorer.problem.prepare import Problem

USUAL_FOLDS = 5
STEADY_ROWS, MOST_REPEATS = 1000, 5
"""A small table's score depends on the deal, so it is dealt again until this many are scored."""


class Fold(NamedTuple):
    """The positions of one fold's training and test rows."""

    train: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Folds:
    """A division of rows into folds. It yields each `Fold` only when it is needed."""

    part: Ints
    """The fold that checks each row; -1 for a row that only ever trains."""
    total: int
    kind: Literal["random", "groups", "latest"] = "random"

    def __len__(self) -> int:
        return self.total

    def __iter__(self) -> Iterator[Fold]:
        for fold in range(self.total):
            learns = self.part < fold if self.kind == "latest" else self.part != fold
            yield Fold(learns.nonzero()[0], (self.part == fold).nonzero()[0])

    @property
    def test_to_train(self) -> float:
        """The size of a fold's test rows, relative to its training rows."""
        tested, trained = np.sum([(len(fold.test), len(fold.train)) for fold in self], axis=0)
        return float(tested / trained)


def training_folds(problem: "Problem", count: int | None, seed: int) -> Folds:
    """Folds of the training rows, kept apart in the way that the test rows are."""
    y, classifies = problem.dataset.y[problem.train], problem.dataset.task == "classification"
    if problem.times is not None:
        return time_folds(problem.times[problem.train], count)
    if problem.groups is not None:
        labels = y if classifies else np.zeros(len(y), dtype=np.int64)
        return group_folds(problem.groups[problem.train], labels, count, seed)
    if count is None and not classifies and 4 <= len(y) < 10:
        count = len(y) // 2  # R² needs two rows in a fold.
    return stratified_folds(y, classifies, count, seed)


def repeated_folds(problem: "Problem", seed: int) -> list[Folds]:
    """The deals that a score is cross-validated on. There are none if the rows are too few."""
    repeats = min(-(-STEADY_ROWS // len(problem.train)), MOST_REPEATS)
    seeds = range(seed, seed + (repeats if problem.times is None else 1))
    try:
        return [training_folds(problem, None, each) for each in seeds]
    except ExplorerError:
        return []


def stratified_folds(y: np.ndarray, classifies: bool, count: int | None, seed: int) -> Folds:
    """Folds that each get their share of every class, or of every stretch of a number's range.

    Rows are dealt like cards, so a class with fewer rows than folds just misses some folds.
    """
    count = _checked(count, len(y), "rows")
    shuffled = np.random.default_rng(seed).permutation(len(y))
    order = shuffled[y[shuffled].argsort(kind="stable")]
    turn = np.arange(len(y)) % count
    if not classifies:
        # Dealing in a fixed order would ignore the seed, and give the first fold the low values.
        turn = turn[np.lexsort((shuffled, np.arange(len(y)) // count))]
    part = np.empty(len(y), dtype=np.int64)
    part[order] = turn
    return Folds(part, count)


def group_folds(groups: Ints, labels: Ints, count: int | None, seed: int) -> Folds:
    """Folds that keep groups whole, and spread them by the rarest class that each holds."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    count = _checked(count, len(sizes), "groups")
    rarity = np.bincount(labels).argsort(kind="stable").argsort()
    rarest = np.full(len(sizes), len(rarity))
    np.minimum.at(rarest, group, rarity[labels])
    order = np.lexsort((np.random.default_rng(seed).permutation(len(sizes)), -sizes))
    dealt = np.empty(len(sizes), dtype=np.int64)
    loads = np.zeros((len(rarity) + 1, count), dtype=np.int64)
    _deal_to_lightest(order, sizes.astype(np.int64), rarest, loads, dealt)
    return Folds(dealt[group], count, "groups")


def time_folds(times: Floats, count: int | None) -> Folds:
    """Folds that each test one stretch of time, and train on earlier and undated rows."""
    dated = ~np.isnan(times)
    _, moment, sizes = np.unique(times[dated], return_inverse=True, return_counts=True)
    count = _checked(count, max(len(sizes) - 1, 0), "dates after the first")
    steps = np.arange(1, count + 1)
    starts = np.searchsorted(sizes.cumsum(), steps * dated.sum() / (count + 1), side="right")
    # Rows of one date stay together, yet every stretch needs a date of its own.
    starts = np.maximum.accumulate((starts - steps).clip(0, len(sizes) - 1 - count)) + steps
    part = np.full(len(times), -1)
    part[dated] = np.searchsorted(starts, moment, side="right") - 1
    return Folds(part, count, "latest")


def _checked(count: int | None, available: int, what: str) -> int:
    """The count of folds, checked. None gives the usual one, or as many as there can be."""
    if available < 2:
        raise ExplorerError(
            f"Cross-validation needs at least 2 {what} to train on, but there are {available}."
        )
    if count is None:
        return min(USUAL_FOLDS, available)
    if count < 2:
        raise ExplorerError(f"Cross-validation needs at least 2 folds, not {count}.")
    if count > available:
        raise ExplorerError(
            f"{count:,} folds need at least {count:,} {what} to train on, but there are "
            f"{available:,}. Use {available:,} folds or fewer."
        )
    return count


@kernel
def _deal_to_lightest(order: Ints, sizes: Ints, kinds: Ints, loads: Ints, dealt: Ints) -> None:
    """Give each group to the fold with least of its kind, then least of all (the last row)."""
    everything = loads[-1]
    for group in order:
        load, best = loads[kinds[group]], 0
        for fold in range(1, len(load)):
            if (load[fold], everything[fold]) < (load[best], everything[best]):
                best = fold
        load[best] += sizes[group]
        everything[best] += sizes[group]
        dealt[group] = best
