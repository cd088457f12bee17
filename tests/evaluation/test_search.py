import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from explorer.cart import DecisionTreeClassifier, DecisionTreeRegressor, RandomForestClassifier
from explorer.evaluation import grid_search
from explorer.schema import ExplorerError
from tests.cart.oracle import random_problem

WINE = load_wine(return_X_y=True)
DEPTHS = {"max_depth": [1, 2, None]}
VALUES = {
    "max_depth": [1, 2, 3, 5, None],
    "min_samples_split": [2, 3, 7, 20, 0.1, 0.33],
    "min_samples_leaf": [1, 2, 5, 0.06],
    "min_weight_fraction_leaf": [0.0, 0.08],
    "max_leaf_nodes": [None, 2, 3, 6, 15],
    "min_impurity_decrease": [0.0, 0.001, 0.01, 0.04],
    "ccp_alpha": [0.0, 0.002, 0.01, 0.05],
    "max_features": [None, 1, 0.7],
}
FOR_CLASSES = {"criterion": ["gini", "entropy"], "class_weight": [None, "balanced"]}


def assert_as_refit(estimator, X, y, grid, cv, scoring=None):
    found = grid_search(estimator, X, y, grid, cv, scoring=scoring)
    folds = list(found.folds_)
    refit = GridSearchCV(estimator, grid, cv=folds, scoring=scoring, error_score="raise").fit(X, y)
    assert found.cv_results_["params"] == refit.cv_results_["params"]
    splits = [f"split{fold}_test_score" for fold in range(len(folds))]
    for name in [*splits, "mean_test_score", "std_test_score"]:
        assert found.cv_results_[name] == pytest.approx(refit.cv_results_[name], abs=1e-9)
    assert found.best_score_ == pytest.approx(refit.best_score_)
    return found, refit


@pytest.mark.parametrize(
    ("scoring", "classes"),
    [("roc_auc", 2), ("roc_auc_ovr", 3), ("neg_log_loss", 3), ("neg_brier_score", 2)],
)
def test_probability_scores_are_scikit_learns(scoring, classes):
    X, y = WINE[0][:, 2:5], WINE[1] % classes
    grid = DEPTHS | {"max_leaf_nodes": [None, 5], "class_weight": ["balanced"]}
    assert_as_refit(DecisionTreeClassifier(), X, y, grid, 3, scoring)
    assert_as_refit(RandomForestClassifier(3, random_state=0), X, y, {"max_depth": [2]}, 3, scoring)


@pytest.mark.filterwarnings("ignore:y_pred contains classes", "ignore:A single label")
@pytest.mark.parametrize("seed", range(45))
@pytest.mark.slow
def test_cutting_scores_every_cell_as_a_refit_would(seed):
    rng = np.random.default_rng(seed)
    X, columns, y, classes, _, _ = random_problem(seed, rows=int(rng.choice([23, 61, 140])))
    frame = pd.DataFrame(X, columns=[column.name for column in columns])
    for column in columns:
        if column.levels:
            codes = frame[column.name].fillna(-1).astype(int)
            frame[column.name] = pd.Categorical.from_codes(codes, column.levels, column.ordered)
    values = VALUES | (FOR_CLASSES if classes else {})

    def some(name, count):
        return [values[name][i] for i in rng.permutation(len(values[name]))[:count]]

    def names(count):
        return rng.permutation(list(values))[:count].tolist()

    kind = DecisionTreeClassifier if classes else DecisionTreeRegressor
    estimator = kind(random_state=seed, **{name: some(name, 1)[0] for name in names(2)})
    grid = [{name: some(name, 2) for name in names(count)} for count in (3, 2)]
    scores = ["balanced_accuracy", "f1_macro"] if classes else ["neg_root_mean_squared_error"]
    assert_as_refit(estimator, frame, y, grid, 3, rng.choice([None, *scores]))


def test_alphas_taken_from_the_path_prune_as_a_refit_does():
    X, y = WINE
    train, test = next(KFold(3, shuffle=True, random_state=0).split(X))
    alphas = DecisionTreeClassifier().cost_complexity_pruning_path(X[train], y[train]).ccp_alphas
    grid = {"ccp_alpha": alphas, "max_depth": np.arange(1, 4)}
    assert_as_refit(DecisionTreeClassifier(), X, y, grid, [(train, test)])


def test_the_best_cell_and_ranks_are_scikit_learns():
    found, refit = assert_as_refit(DecisionTreeClassifier(), *WINE, {"max_depth": range(1, 9)}, 5)
    assert found.best_params_ == refit.best_params_
    ranks = pd.DataFrame(found.cv_results_)["rank_test_score"]
    assert ranks.tolist() == refit.cv_results_["rank_test_score"].tolist()
    assert found.best_estimator_.predict(WINE[0]).tolist() == refit.predict(WINE[0]).tolist()


def test_f1_of_two_classes_is_that_of_the_second():
    estimator = DecisionTreeClassifier(class_weight={0: 1, 1: 5})
    assert_as_refit(estimator, WINE[0], (WINE[1] == 1) * 1, DEPTHS, 4, "f1")


def test_a_target_far_from_zero_loses_no_digits():
    X, y = load_diabetes(return_X_y=True)
    near, far = (grid_search(DecisionTreeRegressor(), X, y + shift, DEPTHS) for shift in (0, 1e9))
    assert far.cv_results_["mean_test_score"] == pytest.approx(near.cv_results_["mean_test_score"])


def test_what_cannot_be_cut_is_refitted():
    X, y = WINE[0], np.array(["a", "b", "c"])[WINE[1]]
    forest = RandomForestClassifier(random_state=0)
    assert_as_refit(forest, X, y, {"n_estimators": [2, 5], **DEPTHS}, 3, "f1_macro")
    pipeline = make_pipeline(StandardScaler(), DecisionTreeClassifier())
    assert_as_refit(pipeline, X, y, {"decisiontreeclassifier__max_depth": [1, 3]}, 3)
    resampled = [(np.random.default_rng(0).integers(0, 178, 178), np.arange(178))]
    assert_as_refit(DecisionTreeClassifier(), X, y, {"min_samples_leaf": [4, 9]}, resampled)
    assert_as_refit(DecisionTreeClassifier(), X, y, DEPTHS, KFold(3), lambda t, *_: t.get_depth())


def test_groups_stay_on_one_side():
    groups = np.array([f"g{row % 11}" for row in range(178)])
    for train, test in grid_search(DecisionTreeClassifier(), *WINE, DEPTHS, groups=groups).folds_:
        assert not set(groups[train]) & set(groups[test])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grid": {}}, "grid is empty"),
        ({"grid": []}, "grid is empty"),
        ({"grid": {"max_depth": []}}, "no values for max_depth"),
        ({"grid": {"max_depth": 3}}, "list of values for max_depth"),
        ({"grid": {"depth": [3]}}, "Invalid parameter 'depth'"),
        ({"grid": {"max_depth": [1, True]}}, "max_depth cannot be True"),
        ({"grid": {"max_depth": [2, 0]}}, "max_depth cannot be 0"),
        ({"cv": 179}, "Use 178 folds or fewer"),
        ({"cv": 1}, "at least 2 folds"),
        ({"cv": 2.5}, "cv must be"),
        ({"cv": []}, "cv must be"),
        ({"cv": [([0, 1], [])]}, "cv must be"),
        ({"cv": [([0, 1], [500])]}, "below 178"),
        ({"scoring": "r2"}, "scoring cannot be 'r2'"),
        ({"scoring": "f1"}, "needs two classes"),
    ],
)
def test_an_impossible_request_gets_a_plain_message(change, message):
    with pytest.raises(ExplorerError, match=message):
        grid_search(DecisionTreeClassifier(), *WINE, **{"grid": DEPTHS} | change)


def test_importing_the_package_does_not_load_the_engine():
    code = "import sys, explorer.evaluation.choices; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
