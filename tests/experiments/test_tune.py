from dataclasses import replace

import numpy as np
import pytest

from explorer.evaluation.choices import Validation
from explorer.evaluation.crossval import Validated
from explorer.evaluation.scorer import Scorer
from explorer.experiments import tune
from explorer.experiments.validate import validate
from explorer.figures.tune.curves import pruning_figure
from explorer.run import fit
from explorer.schema import ExplorerError


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("rmse", -1)])
def test_the_simplest_is_the_smallest_within_one_standard_error_of_the_best(metric, sign):
    # The best has mean 0.9 and standard error 0.05.
    test = np.array([[0.84, 0.84], [0.85, 0.95], [0.86, 0.86], [0.87, 0.87], [0.89, 0.89]])
    leaves = np.array([[2, 2], [20, 20], [5, 5], [5, 5], [9, 9]])
    scores = Validated(Scorer(metric), 2 + sign * test, test, leaves)
    assert (scores.best, scores.simplest) == (1, 3)


def test_noisy_data_underfits_then_overfits(run_of):
    run = run_of("moons", size=600, noise=0.4)
    found = tune.depth_curve(run.study, run.settings)
    scores, training = found.scores, found.scores.train.mean(axis=1)
    assert (np.diff(training) >= 0).all()
    assert training[-1] == 1
    assert max(scores.mean[0], scores.mean[-1]) < scores.mean[scores.best]


def test_depths_that_limit_nothing_are_left_out(run_of):
    run = run_of("iris")
    found = tune.depth_curve(run.study, run.settings)
    sizes = found.scores.size
    assert found.axes["max_depth"] == (*range(1, len(sizes)), None)
    assert sizes[-3] < sizes[-2] == sizes[-1]


@pytest.mark.parametrize("size_limit", ["min_samples_split", "min_samples_leaf"])
def test_each_cell_of_the_map_scores_as_its_settings_do(run_of, size_limit):
    run, validation = run_of("penguins", ccp_alpha=0.005), Validation(3, "f1")
    found = tune.settings_map(run.study, run.settings, size_limit, validation)
    for cell in range(0, len(found.scores.test), 5):
        settings = replace(run.settings, **found.choices(cell))
        assert found.cell_of(settings) == cell
        alone = validate(run.study, [settings], validation).test[0]
        assert found.scores.test[cell] == pytest.approx(alone)


@pytest.mark.parametrize("dataset", ["heart", "concrete"])
def test_each_step_of_pruning_shows_the_tree_that_its_alpha_gives(run_of, dataset):
    whole = run_of(dataset, max_depth=None)
    pruning = tune.pruning(whole)
    alphas = pruning.search.axes["ccp_alpha"]
    assert len(alphas) <= tune.CHECKED_STEPS
    assert pruning.steps[[0, -1]].tolist() == [0, len(pruning.path.n_leaves) - 1]
    assert pruning.simplest >= pruning.best
    for cell, alpha in enumerate(alphas):
        pruned = fit(whole.study, replace(whole.settings, ccp_alpha=alpha)).tree
        cut_at, fallen = pruning.branches(whole.tree, alpha)
        standing = np.delete(np.arange(whole.tree.node_count), fallen)
        assert pruning.cell_at(alpha) == cell
        assert whole.tree.impurity[standing].tolist() == pruned.impurity.tolist()
        assert pruned.is_leaf[np.searchsorted(standing, cut_at)].all()


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        ({"max_depth": []}, "no settings to try"),
        ({"max_depth": range(200), "min_samples_leaf": range(1, 201)}, "40,000 cells"),
    ],
)
def test_an_impossible_grid_is_refused(run_of, axes, message):
    run = run_of("iris")
    with pytest.raises(ExplorerError, match=message):
        tune.search(run.study, run.settings, axes)


def test_the_pruning_plot_by_leaves_has_each_trees_test_mse(run_of):
    choices = {"features": ("cement", "water"), "max_depth": 4}
    whole = run_of("concrete", **choices)
    pruning = tune.pruning(whole, Validation(score="mse"))
    test = tune.pruned_test_scores(whole, pruning)
    refits = [run_of("concrete", **choices, ccp_alpha=a) for a in pruning.search.axes["ccp_alpha"]]
    assert test == pytest.approx([run.scores.rmse**2 for run in refits])
    assert pruning.search.scores.mean.argmin() == pruning.best

    figure = pruning_figure(pruning, 0, by_leaves=True, test=test)
    [drawn] = [trace for trace in figure["data"] if trace["y"] is test]
    assert drawn["x"].tolist() == [run.tree.n_leaves for run in refits]
    assert "underfits" in figure["layout"]["annotations"][0]["text"]
    assert "underfits" in pruning_figure(pruning, 0)["layout"]["annotations"][1]["text"]
