"""Grid search with scikit-learn's results, by cutting where that gives what a refit would."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.cart.estimators import inputs
from explorer.cart.estimators.base import Classifier, Estimator
from explorer.cart.estimators.tree import DecisionTreeClassifier, DecisionTreeRegressor, SingleTree
from explorer.cart.presorted import Presorted
from explorer.evaluation.choices import Metric
from explorer.evaluation.crossval import FoldScores, ParameterGroup, cross_validate, score_group
from explorer.evaluation.cut_scores import CUT_BY, cut_row
from explorer.evaluation.folds import Fold, Folds, group_folds, stratified_folds
from explorer.evaluation.scorer import Scorer
from explorer.evaluation.workers import WORTH_THREADS
from explorer.schema import ExplorerError

Cell = dict[str, Any]
Grid = Mapping[str, Iterable[Any]]
Scoring = str | Callable[[Any, Any, Any], float] | None

FOR_CLASSES: dict[str, Metric] = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced_accuracy",
    "f1": "f1",
    "f1_macro": "f1",
    "roc_auc": "auc",
    "roc_auc_ovr": "auc",
    "neg_log_loss": "log_loss",
    "neg_brier_score": "brier",
}
FOR_NUMBERS: dict[str, Metric] = {
    "r2": "r2",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_squared_error": "mse",
}
OF_TWO_CLASSES = {"f1": "f1_macro", "roc_auc": "roc_auc_ovr"}
"""The scores of the second of two classes, each with its name for more."""
COUNTED_IN_ROWS = ("min_samples_split", "min_samples_leaf")


@dataclass(frozen=True, eq=False)
class GridSearch:
    """What `grid_search` found, under the names that `GridSearchCV` uses."""

    best_params_: Cell
    best_score_: float
    best_index_: int = field(repr=False)
    n_splits_: int = field(repr=False)
    cv_results_: dict[str, Any] = field(repr=False)
    folds_: Folds | list[Fold] = field(repr=False)
    _fit_best: Callable[[], Any] = field(repr=False)

    @cached_property
    def best_estimator_(self) -> Any:
        """The best cell, fitted on all the rows when it is first asked for."""
        return self._fit_best()


def grid_search(
    estimator: Any,
    X: Any,
    y: Any,
    grid: Grid | Sequence[Grid],
    cv: Any = 5,
    *,
    scoring: Scoring = None,
    groups: Any = None,
    n_jobs: int | None = None,
    random_state: int = 0,
) -> GridSearch:
    """Cross-validate every cell of `grid`. The scores are those of refitting each cell.

    `cv` is a count of stratified folds, shuffled by `random_state` and keeping `groups` whole;
    or a list of (train, test) positions; or a scikit-learn splitter.

    `scoring` is a function of `(estimator, X, y)` or one of accuracy, balanced_accuracy, f1,
    f1_macro, roc_auc, roc_auc_ovr, neg_log_loss, neg_brier_score, r2, neg_mean_squared_error and
    neg_root_mean_squared_error. `n_jobs` counts threads, each with a copy of its fold. A bad value
    in any cell raises an error.
    """
    cells = _cells(grid)
    is_tree = type(estimator) in (DecisionTreeClassifier, DecisionTreeRegressor)
    classifies = _classifies(estimator)
    if isinstance(estimator, Estimator):
        estimator = type(estimator)(**estimator.get_params())
        for cell in {tuple(cell): cell for cell in cells}.values():
            copy(estimator).set_params(**cell)
    if is_tree:
        learnt = copy(estimator)
        data = learnt.learn(X, y)
        target = data.labels if classifies else data.targets
    else:
        target = inputs.learn_classes(y, len(X))[0] if classifies else inputs.numbers(y, len(X))
    folds = _folds(cv, X, y, target, classifies, groups, random_state)
    scorer = scoring if callable(scoring) else _scorer(scoring, target, classifies)

    # A tree is grown on a set of rows, so a fold that repeats rows needs a refit.
    repeats = isinstance(folds, list) and any(np.bincount(f.train).max() > 1 for f in folds)
    if is_tree and isinstance(scorer, Scorer) and not repeats:
        scores = _by_cutting(learnt, data, cells, folds, scorer, n_jobs)
    else:
        scores = _by_refitting(estimator, X, y, cells, folds, scorer, n_jobs)
    results = _results(cells, scores)
    best = int(results["rank_test_score"].argmin())
    score, fit_best = results["mean_test_score"][best], partial(_fit, estimator, cells[best], X, y)
    return GridSearch(cells[best], float(score), best, len(folds), results, folds, fit_best)


def _cells(grid: Grid | Sequence[Grid]) -> list[Cell]:
    """The grid's cells in scikit-learn's order: names sorted, the last changing fastest."""
    parts = [grid] if isinstance(grid, Mapping) else grid
    if not isinstance(parts, Sequence) or not all(isinstance(part, Mapping) for part in parts):
        raise ExplorerError('The grid must be a dict, such as {"max_depth": [2, 3]}, or a list.')
    if not any(parts):
        raise ExplorerError('The grid is empty. Give values to try, such as {"max_depth": [2, 3]}.')
    cells: list[Cell] = []
    for part in parts:
        names = sorted(part)
        choices = [_choices(name, part[name]) for name in names]
        cells += (dict(zip(names, values, strict=True)) for values in product(*choices))
    return cells


def _choices(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise ExplorerError(f"The grid needs a list of values for {name}, such as [{values!r}].")
    if not (listed := list(values)):
        raise ExplorerError(f"The grid is empty: it has no values for {name}. Give at least one.")
    return listed


def _by_cutting(
    estimator: SingleTree,
    data: Presorted,
    cells: list[Cell],
    folds: Folds | list[Fold],
    scorer: Scorer,
    n_jobs: int | None,
) -> Floats:
    """Test scores of shape (cells, folds), from one deep tree for each group and fold."""
    # Only a limit given as a share of the rows depends on the size of the fold.
    kinds = {type(each.get(name)) for each in (vars(estimator), *cells) for name in COUNTED_IN_ROWS}
    has_shares = any(issubclass(kind, float | np.floating) for kind in kinds)

    def tasks_for(members: list[int]) -> Iterator[tuple[Any, ...]]:
        group_for = cache(partial(_parameter_group, estimator, data, [cells[i] for i in members]))
        for fold in folds:
            yield data, fold, group_for(len(fold.train) if has_shares else 1), scorer

    keys = (repr([item for item in cell.items() if item[0] not in CUT_BY]) for cell in cells)
    test, _, _ = cross_validate(score_group, keys, tasks_for, len(folds), data.X.size, n_jobs)
    return test * scorer.sign


def _by_refitting(
    estimator: Any,
    X: Any,
    y: Any,
    cells: list[Cell],
    folds: Folds | list[Fold],
    scorer: Any,
    n_jobs: int | None,
) -> Floats:
    """Test scores of shape (cells, folds), from a fit of each cell on each fold."""

    def tasks_for(members: list[int]) -> Iterator[tuple[Any, ...]]:
        return ((estimator, cells[members[0]], X, y, fold, scorer) for fold in folds)

    keys = range(len(cells))
    test, _, _ = cross_validate(_refit, keys, tasks_for, len(folds), WORTH_THREADS, n_jobs)
    return test


def _parameter_group(
    estimator: SingleTree, data: Presorted, cells: list[Cell], rows: int
) -> ParameterGroup:
    """Cells that differ only by a cut, checked by the estimator for a fit on this many rows."""
    probe = copy(estimator)
    vars(probe).update(cells[0])
    limits = probe.limits(rows)
    cuts = np.full((len(cells), len(CUT_BY)), cut_row(limits))
    for column, name in enumerate(CUT_BY):
        if any(name in cell for cell in cells):
            values = [cell.get(name, getattr(estimator, name)) for cell in cells]
            cuts[:, column] = _cut_column(probe, name, values, rows)
    features = probe.n_features_in_
    # A generator is copied, as a clone's is, so that every fit starts from the same state.
    probe.random_state = deepcopy(probe.random_state)
    weighs = getattr(probe, "class_weight", None) is not None
    return ParameterGroup(
        probe.checked_criterion(),
        cuts,
        limits,
        partial(_class_weights, probe, data.labels) if weighs else None,
        probe.draw(features),
    )


def _class_weights(estimator: SingleTree, labels: Ints, rows: Ints) -> Floats | None:
    return estimator.weights(labels[rows], sample_weight=None)


def _cut_column(estimator: SingleTree, name: str, values: list[Any], rows: int) -> list[float]:
    """One limit's column of the table of cuts. Each distinct value is checked once."""
    probe, column = copy(estimator), CUT_BY.index(name)
    # Keyed by identity, as 1 (one row), 1.0 (all the rows) and True (a mistake) compare equal.
    keys, checked = list(map(id, values)), {}
    for key, value in dict(zip(keys, values, strict=True)).items():
        setattr(probe, name, value)
        checked[key] = cut_row(probe.limits(rows))[column]
    return [checked[key] for key in keys]


def _fit(estimator: Any, cell: Cell, X: Any, y: Any) -> Any:
    return deepcopy(estimator).set_params(**deepcopy(cell)).fit(X, y)


def _refit(estimator: Any, cell: Cell, X: Any, y: Any, fold: Fold, scorer: Any) -> FoldScores:
    fitted = _fit(estimator, cell, _take(X, fold.train), _take(y, fold.train))
    unmeasured = np.full(1, np.nan)
    return FoldScores(np.full(1, _test_score(fitted, X, y, fold, scorer)), unmeasured, unmeasured)


def _test_score(fitted: Any, X: Any, y: Any, fold: Fold, scorer: Any) -> float:
    if not isinstance(scorer, Scorer):
        return float(scorer(fitted, _take(X, fold.test), _take(y, fold.test)))
    if scorer.needs_probabilities:
        labels, classes = inputs.learn_classes(y, len(X))
        rates, rows = np.zeros((len(fold.test), len(classes))), np.arange(len(fold.test))
        rates[:, classes.searchsorted(fitted.classes_)] = fitted.predict_proba(_take(X, fold.test))
        return scorer.of_probabilities(rates, rows, labels[fold.test]) * scorer.sign
    predicted = fitted.predict(_take(X, fold.test))
    if not scorer.classifies:
        return scorer.of_predictions(predicted, inputs.numbers(y, len(X))[fold.test]) * scorer.sign
    labels, classes = inputs.learn_classes(y, len(X))
    return scorer.of_predictions(classes.searchsorted(predicted), labels[fold.test])


def _take(values: Any, rows: Ints) -> Any:
    return values.iloc[rows] if hasattr(values, "iloc") else np.asarray(values)[rows]


def _classifies(estimator: Any) -> bool:
    if isinstance(estimator, Estimator):
        return isinstance(estimator, Classifier)
    if not hasattr(estimator, "__sklearn_tags__") or isinstance(estimator, type):
        raise ExplorerError("The estimator must be one such as DecisionTreeClassifier().")
    return estimator.__sklearn_tags__().estimator_type == "classifier"


def _scorer(scoring: str | None, target: np.ndarray, classifies: bool) -> Scorer:
    known = FOR_CLASSES if classifies else FOR_NUMBERS
    name = next(iter(known)) if scoring is None else scoring
    if not isinstance(name, str) or name not in known:
        raise ExplorerError(f"scoring cannot be {name!r}. Use one of {list(known)}, or a function.")
    if name in OF_TWO_CLASSES and target.max() != 1:
        raise ExplorerError(f'scoring="{name}" needs two classes. Use "{OF_TWO_CLASSES[name]}".')
    return Scorer(known[name], 1 if name in OF_TWO_CLASSES else None)


def _folds(
    cv: Any, X: Any, y: Any, target: np.ndarray, classifies: bool, groups: Any, seed: int
) -> Folds | list[Fold]:
    if cv is None or isinstance(cv, Integral):
        count = None if cv is None else int(cv)
        if groups is None:
            return stratified_folds(target, classifies, count, seed)
        if np.shape(groups) != target.shape:
            raise ExplorerError(f"groups needs one value for each of the {len(target)} rows of X.")
        labels = target if classifies else np.zeros(len(target), dtype=np.int64)
        return group_folds(np.asarray(groups), labels, count, seed)
    if hasattr(cv, "get_n_splits"):
        cv = cv.split(X, y, groups)
    everything = np.arange(len(target))
    try:
        folds = [Fold(*(everything[np.asarray(rows)] for rows in pair)) for pair in cv]
    except (TypeError, IndexError):
        folds = []
    if not folds or not all(rows.ndim == 1 and len(rows) for fold in folds for rows in fold):
        raise ExplorerError(
            "cv must be a count of folds, or a list of (train, test) pairs that each hold "
            f"at least one row position below {len(target):,}."
        )
    return folds


def _results(cells: list[Cell], scores: Floats) -> dict[str, Any]:
    mean = scores.mean(axis=1)
    # NaN sorts last, so a cell that a scoring function cannot score ranks lowest.
    beaten_by = np.sort(-mean).searchsorted(-mean)
    names = dict.fromkeys(name for cell in cells for name in cell)
    return {
        **{f"param_{name}": [cell.get(name) for cell in cells] for name in names},
        "params": cells,
        **{f"split{fold}_test_score": column for fold, column in enumerate(scores.T)},
        "mean_test_score": mean,
        "std_test_score": scores.std(axis=1),
        "rank_test_score": beaten_by + 1,
    }
