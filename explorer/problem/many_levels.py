"""Decides by cross-validation on the training rows which many-level categories a tree may use.

Given enough levels, some subset always fits the training rows, so such a column can push better
ones out of a tree even when it does carry some signal.
"""

import numpy as np

from explorer.arrays import Ints
from explorer.problem.dataset import Dataset
from explorer.problem.guards import has_many_levels
from explorer.schema import criteria_for
from explorer.settings import Settings

UNHELPFUL = "has many levels and does not help on unseen rows"

SAFE_ROWS_A_LEVEL = 500
"""With this many rows behind the average level, a shallow tree cannot fit its noise."""
READABLE_LEVELS = 50
LEAST_GAIN = 0.01
"""A category with more than `READABLE_LEVELS` must cut the error by this share to be used."""
MOST_TRIALS = 6
"""After this many, the remaining categories are tried as one group."""
FOLDS = 5

_SAMPLED_ROWS = 10_000
_SAMPLED_ROWS_A_LEVEL = 50
_MOST_CELLS = 2_000_000


def unhelpful_categories(data: Dataset, train: Ints, dropped: set[str]) -> list[str]:
    """The many-level categories with which a default tree does worse on rows it has not seen.

    Each is added in turn, fewest levels first, to the features that are not `dropped`, and stays
    if the error does not rise.
    """
    sizes = {j: len(c.levels) for j, c in enumerate(data.features) if c.name not in dropped}
    doubtful = [
        j
        for j in sorted(sizes, key=lambda j: (sizes[j], data.features[j].name))
        if has_many_levels(data.features[j]) and len(train) < SAFE_ROWS_A_LEVEL * sizes[j]
    ]
    kept = [j for j in sizes if j not in doubtful]
    if not doubtful or not kept:
        return []
    wanted = max(_SAMPLED_ROWS, _SAMPLED_ROWS_A_LEVEL * sizes[doubtful[-1]])
    count = min(len(train), wanted, max(_MOST_CELLS // len(sizes), _SAMPLED_ROWS // 5))
    rows = np.random.default_rng(0).choice(train, count, replace=False)

    trials = [[j] for j in doubtful[:MOST_TRIALS]]
    trials[-1] += doubtful[MOST_TRIALS:]
    error = _unseen_error(data, rows, kept)
    for group in trials:
        with_group = _unseen_error(data, rows, sorted(kept + group))
        margin = LEAST_GAIN if sizes[group[-1]] > READABLE_LEVELS else -1e-9
        if with_group <= (1 - margin) * error:
            kept, error = sorted(kept + group), with_group
    return [data.features[j].name for j in sorted(doubtful) if j not in kept]


def _unseen_error(data: Dataset, rows: Ints, features: list[int]) -> float:
    """The cross-validated squared error of a default tree; for classes, of its probabilities."""
    # Imported here so that a table with no such category is inspected without loading Numba.
    from explorer.cart.cut import Limits
    from explorer.cart.grow import grow
    from explorer.cart.presorted import presort

    X, y = data.X[rows[:, None], features], data.y[rows]
    classes = len(data.target.levels)
    if not classes:
        y = y / (np.abs(y).max() or 1)
    training = presort(X, tuple(data.features[j] for j in features), y, classes)
    criterion, limits = criteria_for(data.task)[0], Limits(max_depth=Settings().max_depth)
    fold_of, error = np.arange(len(rows)) % FOLDS, 0.0
    # One fold of a large sample already holds enough rows to judge by.
    for fold in range(FOLDS if len(rows) <= _SAMPLED_ROWS else 1):
        unseen = fold_of == fold
        tree = grow(training, criterion, limits, rows=np.flatnonzero(~unseen))
        guesses = tree.values_for(X[unseen])
        truth = np.eye(classes)[y[unseen]] if classes else y[unseen, None]
        error += float(((guesses - truth) ** 2).sum())
    return error
