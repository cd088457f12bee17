"""The library beside scikit-learn: single trees, grids, forests and prediction."""

import pickle
import tracemalloc
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets, ensemble, model_selection, tree

from benchmarks import data
from benchmarks.harness import Result, agree, race
from explorer import cart
from explorer.cart.threads import thread_limit

CORES = 2


def _fit(
    work: str,
    target: float,
    X: Any,
    y: Any,
    weights: Any = None,
    their_X: Any = None,
    threads: int = 1,
    **params: Any,
) -> Result:
    name = "DecisionTreeRegressor" if y.dtype.kind == "f" else "DecisionTreeClassifier"
    ours, theirs = getattr(cart, name)(**params), getattr(tree, name)(random_state=0, **params)
    ours.fit(X[:50], y[:50]).predict(X[:50])
    plain = X if their_X is None else their_X
    with thread_limit(threads):
        times, _ = race(lambda: ours.fit(X, y, weights), lambda: theirs.fit(plain, y, weights))
    # Ties are broken differently, and subsets of categories fit a little closer than their codes.
    within = 0.005 if their_X is None else 0.03
    agree(work, ours.score(X, y, weights), theirs.score(plain, y, weights), within)
    return Result(work, "scikit-learn", *times, target)


def continuous() -> Iterator[Result]:
    for rows, features in (100_000, 20), (1_000_000, 10):
        X, y = data.continuous(rows, features)
        for depth in 4, 10, None:
            work = f"One tree, {rows:,} × {features}, depth {depth or 'unlimited'}"
            yield _fit(work, 20, X, y, max_depth=depth)


def on_every_core() -> Iterator[Result]:
    work = f"One tree, 130,000 × 17, depth 10, {CORES} cores"
    yield _fit(work, 50, *data.continuous(130_000, 17), threads=CORES, max_depth=10)


def varied() -> Iterator[Result]:
    """All at depth 10, and 100,000 × 20 unless stated."""
    X, y = data.continuous(100_000, 20)
    few = data.few_valued(X)
    categories = pd.DataFrame(few.astype(int)).astype("category")
    weights = np.random.default_rng(0).uniform(0.1, 2, len(y))
    yield _fit("Entropy", 8, X, y, max_depth=10, criterion="entropy")
    yield _fit("Few-valued columns (2 to 21 values)", 8, few, y, max_depth=10)
    yield _fit("The same as categories", 8, categories, y, their_X=few, max_depth=10)
    yield _fit("50 classes", 8, *data.continuous(100_000, 20, classes=50), max_depth=10)
    yield _fit("Wide, 2,000 × 1,000", 8, *data.continuous(2000, 1000), max_depth=10)
    yield _fit("Row weights", 8, X, y, weights, max_depth=10)
    yield _fit("10% of cells missing", 8, data.with_holes(X, 0.1), y, max_depth=10)
    yield _fit("Regression", 8, X, data.numbers(X), max_depth=10)


def small_tables() -> Iterator[Result]:
    X, y = data.continuous(2000, 8, classes=4)
    tables = {
        "iris": datasets.load_iris(return_X_y=True, as_frame=True),
        "breast cancer": datasets.load_breast_cancer(return_X_y=True, as_frame=True),
        "four classes": (pd.DataFrame(X, columns=list("abcdefgh")), pd.Series(y)),
    }
    for name, (frame, labels) in tables.items():
        yield _fit(f"DataFrame, {name}, {len(frame):,} × {frame.shape[1]}", 5, frame, labels)


def _grid(rows: int) -> Result:
    from explorer.evaluation import grid_search

    X, y = data.continuous(rows, 13)
    grid = {"max_depth": list(range(3, 10)), "min_samples_split": list(range(2, 10))}
    folds = list(model_selection.StratifiedKFold(5).split(X, y))
    search = model_selection.GridSearchCV(
        tree.DecisionTreeClassifier(random_state=0), grid, cv=folds, refit=False
    )
    grid_search(cart.DecisionTreeClassifier(), X[:50], y[:50], grid, 2)
    times, (ours, theirs) = race(
        lambda: grid_search(cart.DecisionTreeClassifier(), X, y, grid, folds, n_jobs=1),
        lambda: search.fit(X, y),
    )
    agree("Grid", ours.best_score_, theirs.best_score_, 0.5 / rows**0.5)
    return Result(f"Grid of 56 settings × 5 folds, {rows:,} × 13", "`GridSearchCV`", *times, 200)


def grids() -> Iterator[Result]:
    return map(_grid, (300, 20_000))


def forest() -> Iterator[Result]:
    X, y = data.continuous(70_000, 20)
    train, test = (X[:50_000], y[:50_000]), (X[50_000:], y[50_000:])
    ours = cart.RandomForestClassifier(n_jobs=CORES, random_state=0).fit(X[:50], y[:50])
    theirs = ensemble.RandomForestClassifier(n_jobs=CORES, random_state=0)
    times, _ = race(lambda: ours.fit(*train), lambda: theirs.fit(*train))
    agree("Forest", ours.score(*test), theirs.score(*test), 0.004)
    yield Result(f"Forest of 100 trees, 50,000 × 20, {CORES} cores", "scikit-learn", *times, 5)
    times, _ = race(*(lambda m=m: pickle.loads(pickle.dumps(m)) for m in (ours, theirs)))
    sizes = " against ".join(f"{len(pickle.dumps(m)) / 1e6:.0f} MB" for m in (ours, theirs))
    yield Result(f"Pickle and reload that forest, {sizes}", "scikit-learn", *times, 1)


def predict() -> Iterator[Result]:
    X, y = data.continuous(1_000_000, 20)
    ours = cart.DecisionTreeClassifier(max_depth=10).fit(X[:100_000], y[:100_000])
    theirs = tree.DecisionTreeClassifier(max_depth=10, random_state=0).fit(X[:100_000], y[:100_000])
    ours.predict(X[:50])
    times, answers = race(lambda: ours.predict(X), lambda: theirs.predict(X))
    agree("Share of rows predicted alike", np.mean(answers[0] == answers[1]), 1, 0.005)
    yield Result("Predict 1,000,000 × 20, depth 10", "scikit-learn", *times, 2)


def predict_by_levels() -> Iterator[Result]:
    """scikit-learn gets the levels numbered in order of their mean, to grow as good a tree."""
    random = np.random.default_rng(0)
    codes, X = random.integers(3000, size=500_000), random.normal(size=(500_000, 5))
    y = codes / 1000 + X[:, 0]
    shuffled = pd.Categorical(random.permutation(3000)[codes])
    frames = [pd.DataFrame(X).add_prefix("x").assign(model=each) for each in (shuffled, codes)]
    models = [
        module.DecisionTreeRegressor(max_depth=10).fit(frame, y)
        for module, frame in zip((cart, tree), frames, strict=True)
    ]
    times, answers = race(*map(partial, (model.predict for model in models), frames))
    agree("R²", *(1 - np.var(y - answer) / np.var(y) for answer in answers), 0.005)
    yield Result("Predict 500,000 rows by 3,000 categories, depth 10", "scikit-learn", *times, 1)


def predict_one_row() -> Iterator[Result]:
    """Each round is 100 rows, one by one, since a single call is too short to time."""
    X, y = data.continuous(10_000, 20)
    rows = X[:100, None]
    for work, module, name, params in (
        ("a full tree", tree, "DecisionTreeClassifier", {}),
        ("a forest of 50", ensemble, "RandomForestClassifier", {"n_estimators": 50}),
    ):
        models = [getattr(m, name)(random_state=0, **params).fit(X, y) for m in (cart, module)]
        times, answers = race(*(lambda m=m: list(map(m.predict, rows)) for m in models))
        agree("Share of rows predicted alike", np.equal(*answers).mean(), 1, 0.02)
        ours, theirs = (time / len(rows) for time in times)
        yield Result(f"Predict one row, {work}", "scikit-learn", ours, theirs, 2)


def fit_memory() -> Iterator[str]:
    """Every array is NumPy's, since kernels never allocate, so tracemalloc sees them all."""
    for rows, features in (100_000, 20), (1_000_000, 10):
        X, y = data.continuous(rows, features)
        for model in cart.DecisionTreeClassifier(), cart.RandomForestClassifier(4, n_jobs=CORES):
            model.fit(X[:50], y[:50])
            tracemalloc.start()
            model.fit(X, y)
            trees, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            yield (
                f"Peak memory of `{model!r}` on {rows:,} × {features}: "
                f"{(peak - trees) / X.nbytes:.1f}× the float64 data, plus {trees / X.nbytes:.1f}× "
                "for the trees (target 4× plus the trees)."
            )
