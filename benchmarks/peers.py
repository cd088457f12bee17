"""The fastest libraries found: boosters for one tree of depth 10, and Intel's for a forest.

Squared error on a 0/1 target ranks splits as Gini does, so each booster grows the nearest
tree that it can. All start from the raw array.
"""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

import lightgbm
import numpy as np
import xgboost
import ydf

from benchmarks import data
from benchmarks.engine import CORES
from benchmarks.harness import Result, agree, race
from explorer.cart import DecisionTreeClassifier, RandomForestClassifier
from explorer.cart.threads import thread_limit

DEPTH = 10
Predict = Callable[[], np.ndarray]


def _ours(X: np.ndarray, y: np.ndarray, threads: int) -> Predict:
    with thread_limit(threads):
        model = DecisionTreeClassifier(max_depth=DEPTH).fit(X, y)
    return lambda: model.predict(X)


def _lightgbm(X: np.ndarray, y: np.ndarray, threads: int) -> Predict:
    params = {"objective": "l2", "learning_rate": 1, "max_depth": DEPTH, "num_leaves": 2**DEPTH}
    params |= {"min_data_in_leaf": 1, "num_threads": threads, "verbose": -1}
    model = lightgbm.train(params, lightgbm.Dataset(X, y, params=params), num_boost_round=1)
    return lambda: np.asarray(model.predict(X)) > 0.5


def _xgboost(method: str) -> Callable[[np.ndarray, np.ndarray, int], Predict]:
    def fit(X: np.ndarray, y: np.ndarray, threads: int) -> Predict:
        model = xgboost.XGBRegressor(
            n_estimators=1,
            learning_rate=1,
            max_depth=DEPTH,
            reg_lambda=0,
            tree_method=method,
            n_jobs=threads,
        ).fit(X, y)
        return lambda: model.predict(X) > 0.5

    return fit


def _ydf(X: np.ndarray, y: np.ndarray, threads: int) -> Predict:
    columns = {f"x{i}": x for i, x in enumerate(X.T)}
    # YDF counts the root as depth 1.
    model = ydf.CartLearner(
        label="y", max_depth=DEPTH + 1, min_examples=1, validation_ratio=0.0, num_threads=threads
    ).train(columns | {"y": y}, verbose=0)
    return lambda: model.predict(columns) > 0.5


PEERS = {
    "LightGBM": _lightgbm,
    "XGBoost hist": _xgboost("hist"),
    "XGBoost exact": _xgboost("exact"),
    "YDF": _ydf,
}


def _beside_fastest(
    work: str, target: float, X: np.ndarray, y: np.ndarray, threads: int, names: list[str]
) -> Result:
    _ours(X[:50], y[:50], threads)
    fits = [_ours, *(PEERS[name] for name in names)]
    times, models = race(*(partial(fit, X, y, threads) for fit in fits))
    accuracies = [float(np.mean(predict() == y)) for predict in models]
    for name, accuracy in zip(names, accuracies[1:], strict=True):
        agree(f"Training accuracy beside {name}", accuracies[0], accuracy, 0.01)
    fastest, name = min(zip(times[1:], names, strict=True))
    return Result(work, f"{name}, fastest of {len(names)}", times[0], fastest, target)


def peers() -> Iterator[Result]:
    for rows, features in (100_000, 20), (1_000_000, 10):
        work = f"One tree, {rows:,} × {features}, depth {DEPTH}"
        yield _beside_fastest(work, 2, *data.continuous(rows, features), 1, list(PEERS))


def peers_on_every_core() -> Iterator[Result]:
    X, y = data.continuous(1_200_000, 12)
    work = f"One tree, 1,200,000 × 12, depth {DEPTH}, {CORES} cores"
    quickest = ["LightGBM", "XGBoost hist"]
    yield _beside_fastest(work, 3, X, y, CORES, quickest)
    few = data.few_valued(X, 20)
    yield _beside_fastest("The same with 20 values a column", 2, few, y, CORES, quickest)


def intel_forest() -> Iterator[Result | str]:
    peer = "scikit-learn-intelex"
    if not find_spec("sklearnex"):
        yield f"The forest was not timed beside {peer}, which runs only on x86 Linux and Windows."
        return
    from sklearnex import ensemble

    X, y = data.continuous(70_000, 20)
    train, test = (X[:50_000], y[:50_000]), (X[50_000:], y[50_000:])
    kinds = RandomForestClassifier, ensemble.RandomForestClassifier
    models = [kind(n_jobs=CORES, random_state=0).fit(X[:50], y[:50]) for kind in kinds]
    times, _ = race(*(partial(model.fit, *train) for model in models))
    agree("Forest", *(model.score(*test) for model in models), 0.004)
    yield Result(f"Forest of 100 trees, 50,000 × 20, {CORES} cores", peer, *times, 2)
    times, _ = race(*(partial(model.predict, test[0]) for model in models))
    yield Result("That forest predicting 20,000 rows", peer, *times, 1.5)
