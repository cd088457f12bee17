from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer import run as runs
from explorer.cart import DecisionTreeClassifier


@pytest.mark.parametrize("small_cells", [0, 10**9])
def test_slider_moves_give_the_tree_of_a_fresh_fit(run_of, monkeypatch, small_cells):
    monkeypatch.setattr(runs, "SMALL_CELLS", small_cells)
    first = run_of("moons", size=3000, noise=0.8)
    X, y = first.dataset.X[first.train], first.dataset.y[first.train]
    for depth, leaf in [(2, 1), (9, 1), (14, 1), (4, 5), (None, 5), (3, 1)]:
        choices = {"max_depth": depth, "min_samples_leaf": leaf}
        moved = runs.fit(first.study, replace(first.settings, **choices))
        fresh = DecisionTreeClassifier(**choices).fit(X, y)
        assert moved.tree.threshold.tolist() == fresh.tree_.threshold.tolist()


def test_a_chain_is_grown_only_a_little_past_the_depth_asked_for(run_of):
    run = run_of(pd.DataFrame({"x": np.arange(500) / 2, "y": np.arange(500) % 2}), test_size=0)
    assert run.study.deep_tree(run.settings).max_depth == runs.DEPTHS_AHEAD[-1]
    for depth, reached in [(70, 70), (200, 200), (None, 499), (5, 5)]:
        assert runs.fit(run.study, replace(run.settings, max_depth=depth)).tree.max_depth == reached


def test_counts_are_rows_even_when_classes_are_weighted(run_of):
    run = run_of("churn", class_weight="balanced")
    assert run.model.shares[0] == pytest.approx([0.5, 0.5])
    assert run.model.rates == pytest.approx(run.train_counts / run.tree.n_node_samples[:, None])
    assert run.train_counts.sum(axis=1).tolist() == run.tree.n_node_samples.tolist()
    assert run.test_counts[0].tolist() == np.bincount(run.dataset.y[run.test]).tolist()


@pytest.mark.parametrize("cutoff", [None, 0.2])
def test_merging_leaves_changes_no_prediction(run_of, cutoff):
    choices = {"max_depth": 5, "positive_class": "left", "cutoff": cutoff}
    plain, merged = (run_of("churn", merge_leaves=merge, **choices) for merge in (False, True))
    assert merged.predicted.tolist() == plain.predicted.tolist()
    assert merged.tree.n_leaves < plain.tree.n_leaves
    tree, answers = merged.tree, merged.model.answers
    twigs = [n for n in tree.splits if tree.end[n] == n + 3]
    assert all(answers[n + 1] != answers[n + 2] for n in twigs)
