"""Grid search with scikit-learn's results, by cutting where that gives what a refit would."""

from collections import defaultdict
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
from explorer.cart.grow import Draw
from explorer.cart.kernels.presort import Presorted
from explorer.evaluation.choices import Metric
from explorer.evaluation.crossval import ParameterGroup, score_group
from explorer.evaluation.cut_scores import CUT_BY, cut_row
from explorer.evaluation.folds import Fold, Folds, group_folds, stratified_folds
from explorer.evaluation.scoring import Scorer
from explorer.evaluation.workers import WORTH_THREADS, run_all
from explorer.schema import ExplorerError

Cell = dict[str, Any]
Grid = Mapping[str, Iterable[Any]]
Scoring = str | Callable[[Any, Any, Any], float] | None

FOR_CLASSES: dict[str, Metric] = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced_accuracy",
    "f1": "f1",
    "f1_macro": "f1",
}
FOR_NUMBERS: dict[str, Metric] = {"r2": "r2", "neg_root_mean_squared_error": "rmse"}
COUNTED_IN_ROWS = ("min_samples_split", "min_samples_leaf")


@dataclass(frozen=True, eq=False)
class GridSearch:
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
        tasks = ((estimator, cell, X, y, fold, scorer) for cell in cells for fold in folds)
        flat = run_all(_refit, tasks, len(cells) * len(folds), WORTH_THREADS, n_jobs)
        scores = np.reshape(flat, (len(cells), len(folds)))
    results = _results(cells, scores)
    best = int(results["rank_test_score"].argmin())
    score, fit_best = results["mean_test_score"][best], partial(_fit, estimator, cells[best], X, y)
    return GridSearch(cells[best], float(score), best, len(folds), results, folds, fit_best)


def _cells(grid: Grid | Sequence[Grid]) -> list[Cell]:
    """In scikit-learn's order: names sorted, the last one changing fastest."""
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
    related = defaultdict(list)
    for position, cell in enumerate(cells):
        related[repr([item for item in cell.items() if item[0] not in CUT_BY])].append(position)
    # Only a limit given as a share of the rows depends on the size of the fold.
    kinds = {type(each.get(name)) for each in (vars(estimator), *cells) for name in COUNTED_IN_ROWS}
    has_shares = any(issubclass(kind, float | np.floating) for kind in kinds)

    def tasks() -> Iterator[tuple[Any, ...]]:
        for members in related.values():
            group_for = cache(partial(_parameter_group, estimator, [cells[i] for i in members]))
            for fold in folds:
                yield data, fold, group_for(len(fold.train) if has_shares else 1), scorer

    results = iter(run_all(score_group, tasks(), len(related) * len(folds), data.X.size, n_jobs))
    scores = np.empty((len(cells), len(folds)))
    for members in related.values():
        scores[members] = np.array([next(results).test for _ in range(len(folds))]).T
    return scores * scorer.sign


def _parameter_group(estimator: SingleTree, cells: list[Cell], rows: int) -> ParameterGroup:
    """The estimator checks each value, once however many cells share it."""
    probe = copy(estimator)
    vars(probe).update(cells[0])
    values = {name: [cell.get(name, vars(estimator)[name]) for cell in cells] for name in CUT_BY}
    # By identity, because True equals 1 and 1.0 (all the rows) does too.
    distinct = [list({id(value): value for value in each}.values()) for each in values.values()]
    meaning: list[dict[int, float]] = [{} for _ in CUT_BY]
    for turn in range(max(map(len, distinct))):
        trial = [each[turn % len(each)] for each in distinct]
        vars(probe).update(zip(CUT_BY, trial, strict=True))
        limits = probe.limits(rows)
        for known, value, meant in zip(meaning, trial, cut_row(limits), strict=True):
            known[id(value)] = meant
    columns = zip(meaning, values.values(), strict=True)
    cuts = np.column_stack([[known[id(value)] for value in each] for known, each in columns])
    features = probe.n_features_in_
    # A generator is copied, as a clone's is, so that every fit starts from the same state.
    probe.random_state = deepcopy(probe.random_state)
    weighs = getattr(probe, "class_weight", None) is not None
    drawn = probe.features_a_node(features)
    return ParameterGroup(
        probe.checked_criterion(),
        cuts,
        limits.min_samples_leaf,
        limits.min_weight_fraction_leaf,
        partial(probe.weights, sample_weight=None) if weighs else None,
        Draw(drawn, probe.seed() if drawn < features else 0),
    )


def _fit(estimator: Any, cell: Cell, X: Any, y: Any) -> Any:
    return deepcopy(estimator).set_params(**deepcopy(cell)).fit(X, y)


def _refit(estimator: Any, cell: Cell, X: Any, y: Any, fold: Fold, scorer: Any) -> float:
    fitted = _fit(estimator, cell, _take(X, fold.train), _take(y, fold.train))
    if not isinstance(scorer, Scorer):
        return float(scorer(fitted, _take(X, fold.test), _take(y, fold.test)))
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
    if name == "f1" and target.max() != 1:
        raise ExplorerError('scoring="f1" needs two classes. Use "f1_macro".')
    return Scorer(known[name], 1 if name == "f1" else None)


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
