"""Brute force: the best split of a node, found by trying every one. It shares no engine code."""

from itertools import combinations

import numpy as np

from explorer.schema import Column


def impurity(y, w, criterion):
    """Subtracts no sums, so it holds for weights that are far apart."""
    w = w / w.sum()
    if criterion == "squared_error":
        y = y - y[w.argmax()]
        return w @ (y - w @ y) ** 2
    shares = np.bincount(y, w)
    shares = shares[shares > 0]
    others = (1 - np.eye(len(shares))) @ shares
    if criterion == "gini":
        return shares @ others
    return shares @ np.logaddexp2(0, np.log2(np.maximum(others, 1e-320)) - np.log2(shares))


def impurity_after(left, y, w, criterion):
    return sum(w[s].sum() / w.sum() * impurity(y[s], w[s], criterion) for s in (left, ~left))


def gain(left, y, w, criterion):
    return impurity(y, w, criterion) - impurity_after(left, y, w, criterion)


def partitions(x, column):
    """Every split of a feature as a mask, in the order that wins a tie."""
    missing = np.isnan(x)
    values = np.unique(x[~missing])
    if column.kind == "category" and not column.ordered:
        subsets = (s for size in range(1, len(values)) for s in combinations(values, size))
        masks = [np.isin(x, subset) for subset in subsets]
    else:
        masks = [x <= value for value in values[:-1]]
    for mask in masks:
        yield mask
        if missing.any():
            yield mask | missing
    if missing.any() and len(values):
        yield missing


def best_split(X, columns, y, w, criterion, min_leaf=1, min_weight=0.0):
    """(gain, feature, mask) of the first split that ties with the best; None if there is none."""
    before = impurity(y, w, criterion)
    found = [
        (before - impurity_after(left, y, w, criterion), feature, left)
        for feature, column in enumerate(columns)
        for left in partitions(X[:, feature], column)
        if min(left.sum(), (~left).sum()) >= min_leaf
        and min(w[left].sum(), w[~left].sum()) >= min_weight
    ]
    if not found:
        return None
    enough = max(split[0] for split in found) - 1e-10 * before
    return next(split for split in found if split[0] >= enough)


def random_feature(rng, rows, name):
    style = rng.integers(8)
    column = Column(name)
    if style < 2:
        x = rng.normal(size=rows)
    elif style == 2:
        x = rng.integers(0, rng.integers(1, 6), rows).astype(float)
    elif style == 3:
        x = np.round(rng.normal(size=rows), 1) * (rng.random(rows) < 0.6)
    elif style == 4:
        x = rng.choice([-np.inf, -0.0, 0.0, 1e-300, 1, np.nextafter(1, 2), 1e308, np.inf], rows)
    elif style == 5:
        x = 1e15 + rng.integers(0, rows, rows)
    else:
        levels = rng.integers(1, 7)
        x = rng.integers(0, levels, rows).astype(float)
        column = Column(name, "category", tuple("abcdefg"[:levels]), ordered=rng.random() < 0.25)
    if rng.random() < 0.35:
        x[rng.random(rows) < rng.choice([0.05, 0.4, 1.0], p=[0.45, 0.45, 0.1])] = np.nan
    return x, column


def random_problem(seed, rows=None):
    """(X, columns, y, classes, weights, criterion), with some signal and many ties."""
    rng = np.random.default_rng(seed)
    rows = rows or int(rng.choice([2, 9, 40, 130]))
    cells, columns = zip(
        *(random_feature(rng, rows, f"x{i}") for i in range(rng.integers(1, 5))), strict=True
    )
    X = np.column_stack(cells)
    signal = X[:, rng.integers(X.shape[1])].argsort().argsort() / rows
    noisy = signal + rng.normal(size=rows) * rng.choice([0.05, 0.5, 5])
    criterion = ("gini", "entropy", "squared_error")[seed % 3]
    classes = 0 if criterion == "squared_error" else int(rng.choice([2, 2, 3, 5, 11]))
    y = np.floor(noisy * classes).astype(int) % classes if classes else noisy.round(rng.integers(3))
    weights = [None, None, rng.integers(1, 4, rows) * 1.0, rng.lognormal(size=rows)]
    return X, columns, y, classes, weights[rng.integers(4)], criterion
