"""A cut tree's scores from its deep tree's tallies are those that its rows give."""

from dataclasses import astuple, replace

import numpy as np
import pytest

from explorer import run as runs
from explorer.run import Run, fit, study_of


def figures(run):
    estimates = run.estimates("accuracy", "auc", "brier")
    return *astuple(run.scores), run.train_counts, run.test_counts, estimates


@pytest.mark.parametrize(
    ("dataset", "choices"),
    [
        ("churn", {"class_weight": "balanced", "min_samples_leaf": 50}),
        ("churn", {"positive_class": "left", "cutoff": 0.1, "min_samples_leaf": 50}),
        ("penguins", {"merge_leaves": True}),
        ("wifi", {"test_size": 0, "min_samples_leaf": 20, "max_leaf_nodes": 5}),
    ],
)
def test_tallies_give_what_the_rows_do(run_of, monkeypatch, dataset, choices):
    first = run_of(dataset, **choices)
    monkeypatch.setattr(runs, "SMALL_CELLS", 0)
    study = study_of(first.study.problem)
    for depth in 0, 2, 5:
        settings = replace(first.settings, max_depth=depth)
        tallied, counted = fit(study, settings), fit(first.study, settings)
        assert tallied.scores.rows and "leaves" not in vars(tallied)
        np.testing.assert_equal(figures(tallied), figures(counted))


def test_another_tree_under_the_same_settings_is_counted_afresh(run_of, monkeypatch):
    monkeypatch.setattr(runs, "SMALL_CELLS", 0)
    run = run_of("churn", max_depth=3)
    other = fit(run.study, replace(run.settings, min_samples_leaf=300))
    assert run.study.tallies(run.tree, run.settings)
    np.testing.assert_equal(
        Run(run.study, run.settings, other.model).test_counts, other.test_counts
    )
    assert run.study.tallies(other.tree, run.settings) is None


def test_the_leaves_of_a_few_rows_take_no_pass_over_the_rest(run_of):
    run, rows = run_of("churn"), np.array([3, 500, 41])
    few = run.leaves_of(rows)
    assert "leaves" not in vars(run)
    np.testing.assert_equal(few, run.leaves[rows])
