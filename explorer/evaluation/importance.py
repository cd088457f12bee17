"""Permutation importance: how much a score suffers when one feature's values are shuffled."""

from collections.abc import Callable

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.forest import vote
from explorer.cart.tree import Tree
from explorer.evaluation.workers import Progress, quietly, run_all

MOST_TASKS = 40
MANY_CELLS = 100_000
"""With more cells than this, fewer shuffles are as steady, and each costs more."""


def permutation_losses(
    trees: list[Tree],
    X: Floats,
    merit: Callable[[Floats], float],
    seed: int,
    n_jobs: int | None = None,
    progress: Progress = quietly,
) -> Floats:
    """Shape (features, shuffles): the drop in `merit`, which scores the trees' vote on `X`."""
    shuffles = 2 if X.size > MANY_CELLS else 5
    uses = np.array([np.bincount(t.feature[t.splits], minlength=X.shape[1]) > 0 for t in trees])
    used, losses = np.flatnonzero(uses.any(axis=0)), np.zeros((X.shape[1], shuffles))
    if len(used):
        votes, parts = vote(trees, X), np.array_split(used, min(len(used), MOST_TASKS))
        tasks = ((trees, uses, X, votes, merit, part, shuffles, seed) for part in parts)
        done = run_all(_merits, tasks, len(parts), len(X) * len(trees), n_jobs, progress)
        losses[used] = merit(votes) - np.concatenate(done)
    return losses


def _merits(
    trees: list[Tree],
    uses: np.ndarray,
    X: Floats,
    votes: Floats,
    merit: Callable[[Floats], float],
    features: Ints,
    shuffles: int,
    seed: int,
) -> Floats:
    """Only trees that ask about a feature vote again, and once on all its shuffles stacked."""
    merits = np.empty((len(features), shuffles))
    stacked = np.tile(np.ascontiguousarray(X), (shuffles, 1))
    for place, feature in enumerate(features.tolist()):
        rng, column = np.random.default_rng([seed, feature]), X[:, feature]
        stacked[:, feature] = rng.permuted(np.tile(column, (shuffles, 1)), axis=1).ravel()
        askers = [trees[member] for member in np.flatnonzero(uses[:, feature])]
        before = votes if len(askers) == len(trees) else vote(askers, X, n_jobs=1)
        after = np.split(vote(askers, stacked, n_jobs=1), shuffles)
        share = len(askers) / len(trees)
        merits[place] = [merit(votes + (shuffled - before) * share) for shuffled in after]
        stacked[:, feature] = np.tile(column, shuffles)
    return merits
