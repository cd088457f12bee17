"""The default slice against the tree's own predictions for the points on it."""

import numpy as np
import pandas as pd
import pytest

from explorer.experiments.slices import useful_features, usual_slice
from explorer.explain.regions import held_values


def drawn_under(run, held):
    X = run.dataset.X.copy(order="F")
    X[:, list(held)] = list(held.values())
    return run.model.predict(X)


@pytest.mark.parametrize("depth", [2, 3, 5, 10, None])
@pytest.mark.parametrize("sample", ["iris", "wine", "breast_cancer", "penguins", "heart", "churn"])
@pytest.mark.slow
def test_most_points_lie_on_the_colour_of_their_prediction(run_of, sample, depth):
    run = run_of(sample, max_depth=depth)
    drawn = drawn_under(run, usual_slice(run, useful_features(run)))
    assert np.mean(drawn == run.predicted) > 2 / 3
    assert len(set(drawn)) > 1


@pytest.mark.parametrize("depth", [3, 5, 10, None])
def test_drawn_numbers_are_no_further_off_than_at_typical_values(run_of, depth):
    run = run_of("concrete", max_depth=depth)
    plotted = useful_features(run)
    slices = usual_slice(run, plotted), held_values(run.tree, plotted, run.dataset.X, run.train)
    ours, typical = ((drawn_under(run, held) - run.predicted) ** 2 for held in slices)
    assert ours.mean() <= typical.mean()
    assert np.mean(ours < (run.predicted.mean() - run.predicted) ** 2) > 1 / 2


def test_customers_who_call_often_are_drawn_as_leaving(run_of):
    run = run_of("churn", max_depth=10)
    often = run.dataset.X[:, [c.name for c in run.model.features].index("support calls")] > 3.5
    drawn = drawn_under(run, usual_slice(run, useful_features(run)))
    assert np.mean(drawn[often] == run.predicted[often]) > 2 / 3


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_rare_leaf_at_the_typical_values_does_not_colour_the_plane(run_of, task):
    a, b, c = np.random.default_rng(0).random((3, 3000))
    y = 1.0 * (a > 0.5) * (abs(c - 0.5) > 0.04) + 2 * (b > 0.8)
    run = run_of(pd.DataFrame({"a": a, "b": b, "c": c, "y": y}), task=task, max_depth=None)
    assert np.mean(drawn_under(run, usual_slice(run, (0, 1))) == run.predicted) > 0.9
