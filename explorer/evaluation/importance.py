"""Permutation importance: how much a score suffers when one feature's values are shuffled."""

from collections.abc import Callable
from itertools import product

import numpy as np

from explorer.arrays import Floats
from explorer.cart.forest import Decide, batches, votes_with_changes
from explorer.cart.voter import Voter
from explorer.evaluation.workers import Progress, quietly, run_all

FEWEST_TASKS = 8
"""Few rows are also shared out by feature, so that there is progress to show."""
MANY_CELLS = 100_000
"""With more cells than this, fewer shuffles are as steady, and each costs more."""


def permutation_losses(
    trees: list[Voter],
    X: Floats,
    decide: Decide,
    merit: Callable[[np.ndarray], float],
    seed: int,
    n_jobs: int | None = None,
    progress: Progress = quietly,
) -> Floats:
    """Shape (features, shuffles): the drop in `merit` of the answers that the trees' vote gives."""
    shuffles = 2 if X.size > MANY_CELLS else 5
    uses = np.array([np.bincount(t.features, minlength=X.shape[1]) > 0 for t in trees])
    used, losses = np.flatnonzero(uses.any(axis=0)), np.zeros((X.shape[1], shuffles))
    if not len(used):
        return losses
    shuffled = {
        f: np.random.default_rng([seed, f]).permuted(np.tile(X[:, f], (shuffles, 1)), axis=1)
        for f in used.tolist()
    }
    # A task also holds each row's leaf in every tree.
    runs = batches(0, len(X), trees[0].value.shape[2] * shuffles + len(trees) // 8)
    parts = np.array_split(used, min(len(used), -(-FEWEST_TASKS // len(runs))))
    tasks = (
        (trees, uses, X[rows], {f: shuffled[f][:, rows] for f in part.tolist()}, decide)
        for part, rows in product(parts, runs)
    )
    count, cells = len(parts) * len(runs), len(X) * len(trees)
    done = iter(run_all(_answers, tasks, count, cells, n_jobs, progress))
    for part in parts:
        plain, *changed = map(np.hstack, zip(*(next(done) for _ in runs), strict=True))
        losses[part] = merit(plain) - np.array([list(map(merit, each)) for each in changed])
    return losses


def _answers(
    trees: list[Voter], uses: np.ndarray, X: Floats, changes: dict[int, Floats], decide: Decide
) -> list[np.ndarray]:
    """The answers for `X` and then, with shape (shuffles, rows), for each changed feature."""
    plain, *changed = map(decide, votes_with_changes(trees, uses, X, changes))
    return [plain, *(answers.reshape(-1, len(X)) for answers in changed)]
