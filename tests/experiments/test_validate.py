from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from explorer.cart.edits import LEAF
from explorer.evaluation.choices import OF_PROBABILITIES, Validation
from explorer.experiments.validate import folds_of, validate
from explorer.run import fit, study_of
from explorer.schema import ExplorerError


def fold_scores(study, settings, *validation):
    return validate(study, [settings], *validation).test[0]


def refit_scores(run, settings, measure, of_rates=False):
    rows = run.train
    for train, test in folds_of(run.study, settings):
        problem = replace(run.study.problem, train=rows[train], test=rows[test])
        refit = fit(study_of(problem), settings)
        predicted = refit.model.rates[refit.leaves, 1] if of_rates else refit.predicted
        yield measure(refit.dataset.y[refit.test], predicted[refit.test])


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"max_depth": 0},
        {"max_depth": None, "ccp_alpha": 0.003, "class_weight": "balanced"},
        {"max_depth": 6, "positive_class": "left", "cutoff": 0.15, "merge_leaves": True},
        {"max_depth": None, "max_leaf_nodes": 9, "criterion": "entropy", "min_samples_leaf": 7},
    ],
)
def test_fold_scores_are_those_of_fitting_the_settings_on_each_fold(run_of, choices):
    run = run_of("churn", **choices)
    left = run.model.classes.index("left")
    measures = {
        "accuracy": metrics.accuracy_score,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "f1": lambda actual, predicted: metrics.f1_score(actual, predicted, pos_label=left),
        "auc": metrics.roc_auc_score,
        "log_loss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
    }
    for name, measure in measures.items():
        expected = list(refit_scores(run, run.settings, measure, name in OF_PROBABILITIES))
        assert fold_scores(run.study, run.settings, Validation(score=name)) == pytest.approx(
            expected
        )


def test_regression_is_scored_by_r2_or_rmse(run_of):
    run = run_of("concrete")
    asked = replace(run.settings, criterion="gini")
    for name, measure in {
        None: metrics.r2_score,
        "rmse": metrics.root_mean_squared_error,
        "mse": metrics.mean_squared_error,
    }.items():
        expected = list(refit_scores(run, asked, measure))
        assert fold_scores(run.study, asked, Validation(score=name)) == pytest.approx(expected)
    with pytest.raises(ExplorerError, match="does not suit regression"):
        fold_scores(run.study, asked, Validation(score="f1"))


def test_candidates_keep_their_order_across_parameter_groups(run_of):
    run = run_of("heart")
    candidates = [
        replace(run.settings, max_depth=depth, criterion=criterion)
        for depth in (1, 4, None)
        for criterion in ("gini", "entropy")
    ]
    together = validate(run.study, candidates).test
    assert together.tolist() == [fold_scores(run.study, each).tolist() for each in candidates]


def test_the_test_rows_have_no_influence(run_of):
    run = run_of("heart")
    X, y = run.dataset.X.copy(), run.dataset.y.copy()
    X[run.test], y[run.test] = np.nan, 1 - y[run.test]
    spoilt = study_of(replace(run.study.problem, dataset=replace(run.dataset, X=X, y=y)))
    assert (
        fold_scores(spoilt, run.settings).tolist() == fold_scores(run.study, run.settings).tolist()
    )


def test_edits_are_part_of_what_is_scored(run_of):
    run = run_of("iris", edits=(("R", LEAF, "", ()),))
    expected = list(refit_scores(run, run.settings, metrics.accuracy_score))
    assert fold_scores(run.study, run.settings) == pytest.approx(expected)
    assert max(expected) < 0.7


@pytest.fixture
def visits():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 90, 400), unit="D")
    shops = [f"shop {number}" for number in rng.integers(0, 30, 400)]
    return pd.DataFrame({"day": days, "shop": shops, "x": rng.random(400), "y": rng.random(400)})


def test_folds_keep_groups_whole_when_the_test_rows_do(run_of, visits):
    run = run_of(visits, target="y", holdout="groups", holdout_column="shop")
    shops = visits["shop"].to_numpy()[run.train]
    for train, test in folds_of(run.study, run.settings):
        assert not set(shops[train]) & set(shops[test])


def test_folds_look_forward_when_the_test_rows_are_the_latest(run_of, visits):
    run = run_of(visits, target="y", holdout="latest", holdout_column="day")
    days = visits["day"].to_numpy()[run.train]
    for train, test in folds_of(run.study, run.settings):
        assert days[train].max() < days[test].min()


@pytest.mark.parametrize("score", ["accuracy", "balanced_accuracy", "f1"])
def test_a_class_with_one_row_still_gives_every_fold_a_score(run_of, score):
    frame = pd.DataFrame({"x": range(41), "y": ["a"] * 20 + ["b"] * 20 + ["c"]})
    run = run_of(frame, target="y", features=("x",), test_size=0, class_weight="balanced")
    assert (fold_scores(run.study, run.settings, Validation(score=score)) > 0.5).all()
