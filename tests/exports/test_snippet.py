from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer.explain.wording import question
from explorer.exports.snippet import to_snippet
from explorer.run import fit, prepare
from explorer.settings import Settings
from explorer.tables.read import read_table
from tests.random_runs import random_frame


def assert_rebuilds(run, from_sample):
    names = {}
    exec(to_snippet(run, from_sample), names)
    model = names.get("model") or names["tree"].model_
    for name in ("feature", "threshold", "children_right", "n_node_samples"):
        np.testing.assert_array_equal(getattr(model.tree, name), getattr(run.tree, name))
    missing_left = (tree.missing_go_to_left[tree.splits] for tree in (model.tree, run.tree))
    np.testing.assert_array_equal(*missing_left)
    np.testing.assert_allclose(model.answers, run.model.answers)
    np.testing.assert_array_equal(*(tree.gap[tree.splits] for tree in (model.tree, run.tree)))
    # With no gap every digit is shown. An estimator has no test rows to round a threshold by.
    ours, theirs = (replace(tree, gap=np.zeros_like(tree.gap)) for tree in (model.tree, run.tree))
    for node in run.tree.splits:
        assert question(ours.condition(node)) == question(theirs.condition(node))


@pytest.mark.parametrize(
    ("dataset", "choices"),
    [
        ("iris", {}),
        ("iris", {"max_depth": 0}),
        ("penguins", {"criterion": "entropy", "max_depth": None, "seed": 7, "test_size": 0.5}),
        ("heart", {"max_depth": 6, "ccp_alpha": 0.01, "min_samples_leaf": 4, "merge_leaves": True}),
        ("churn", {"class_weight": "balanced", "positive_class": "left", "cutoff": 0.7}),
        ("concrete", {"max_depth": None, "max_leaf_nodes": 20, "min_impurity_decrease": 0.5}),
        ("moons", {"size": 500, "noise": 0.4, "max_depth": 8, "min_samples_split": 9}),
    ],
)
def test_the_snippet_rebuilds_a_sample_tree(run_of, dataset, choices):
    assert_rebuilds(run_of(dataset, **choices), from_sample=True)


@pytest.mark.parametrize("seed", range(6))
def test_the_snippet_rebuilds_a_tree_from_a_file(run_of, tmp_path, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    frame = random_frame(rng, 200)
    # Classes whose natural order is not their order as text.
    frame[frame.columns[-1]] = rng.choice(["k2", "k10", "K3"], 200)
    frame.to_csv(path := tmp_path / "it's here.csv", index=False)
    monkeypatch.chdir(tmp_path)
    assert_rebuilds(run_of(path, max_depth=None, target=frame.columns[-1]), from_sample=False)


def test_a_tree_tested_on_a_second_file_needs_only_the_first(tmp_path, monkeypatch):
    data = (
        pd.DataFrame({"x": np.arange(30) % 7, "y": list("aab") * 10}).to_csv(index=False).encode()
    )
    (tmp_path / "t.csv").write_bytes(data)
    monkeypatch.chdir(tmp_path)
    settings = Settings(holdout="file")
    study = prepare(read_table(data, "t.csv"), settings, read_table(b"x,y\n1,a\n9,b\n", "u.csv"))
    assert_rebuilds(fit(study, settings), from_sample=False)


def test_changes_made_by_hand_are_replayed(run_of):
    run = run_of("iris", edits=(("R", "leaf", "", ()),))
    assert run.tree.node_count == 3
    assert_rebuilds(run, from_sample=True)
