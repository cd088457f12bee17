from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from explorer.evaluation.intervals import auc_interval, loss_interval
from explorer.run import fit, study_of


def scikit_learns(run):
    """A run's scores on its test rows."""
    actual, rates = run.dataset.y[run.test], run.model.rates[run.leaves[run.test]]
    pair, labels = (actual, run.predicted[run.test]), range(rates.shape[1])
    if run.model.task == "regression":
        return {"mse": metrics.mean_squared_error(*pair), "mae": metrics.mean_absolute_error(*pair)}
    return {
        "accuracy": metrics.accuracy_score(*pair),
        "auc": np.mean([metrics.roc_auc_score(actual == k, rates[:, k]) for k in labels]),
        "log_loss": metrics.log_loss(actual, rates, labels=labels),
        "brier": metrics.brier_score_loss(actual, rates, labels=labels),
    }


@pytest.mark.parametrize("dataset", ["heart", "wine", "concrete"])
@pytest.mark.parametrize("depth", [0, 2, None])
def test_scores_on_test_rows_agree_with_scikit_learn(run_of, dataset, depth):
    run = run_of(dataset, max_depth=depth)
    expected, guessed = scikit_learns(run), scikit_learns(run_of(dataset, max_depth=0))
    found = run.estimates(*expected)
    assert [each.value for each in found] == pytest.approx([*expected.values()])
    assert [each.guess for each in found] == pytest.approx([*guessed.values()])
    assert all(each.low <= each.value <= each.high for each in found)


@pytest.mark.parametrize(
    ("dataset", "choices"),
    [
        ("iris", {"max_depth": 2, "edits": (("R", "leaf", "", ()),)}),
        ("moons", {"class_weight": "balanced", "max_leaf_nodes": 6, "merge_leaves": True}),
        ("concrete", {"max_depth": None, "ccp_alpha": 2.0}),
    ],
)
def test_with_no_test_rows_scores_are_those_of_refitting_on_each_fold(run_of, dataset, choices):
    run = run_of(dataset, test_size=0, **choices)
    problem = run.study.problem
    folds = [fold for deal in run.deals for fold in deal]
    refits = (fit(study_of(replace(problem, **fold._asdict())), run.settings) for fold in folds)
    expected = pd.DataFrame(map(scikit_learns, refits)).mean()
    found = [each.value for each in run.estimates(*expected.index)]
    assert found == pytest.approx(expected.tolist())


@pytest.mark.parametrize(("dataset", "share"), [("purchases", 6 / 10), ("iris", 1 / 3)])
def test_always_guessing_one_class_scores_its_share_in_cross_validation(run_of, dataset, share):
    (found,) = run_of(dataset, test_size=0).estimates("accuracy")
    assert found.guess == pytest.approx(share)


def test_cross_validation_does_not_flatter_a_tree_of_noise(run_of):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(200), "y": rng.choice(["a", "b"], 200)})
    run = run_of(frame, target="y", test_size=0, max_depth=None)
    assert run.scores.train_accuracy == 1
    assert all(each.low < 0.5 < each.high for each in run.estimates("accuracy", "auc"))


def test_a_cut_grows_no_fold_again(run_of):
    run = run_of("heart", test_size=0)
    deeper = replace(run.settings, max_depth=9)
    assert run.study.fold_trees(run.settings) is run.study.fold_trees(deeper)


def test_intervals_cover_the_truth_about_95_times_in_100():
    rng = np.random.default_rng(0)
    cases, others = rng.normal(1, size=(1000, 30, 1)), rng.normal(size=(1000, 1, 90))
    areas = (auc_interval(a, np.array([30]), 120) for a in (cases > others).mean(axis=(1, 2)))
    assert 930 <= sum(low <= 0.7602 <= high for low, high in areas) <= 975
    losses = map(loss_interval, rng.normal(size=(1000, 200)) ** 2)
    assert 930 <= sum(low <= 1 <= high for low, high in losses) <= 970
