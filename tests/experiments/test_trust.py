from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.tree import DecisionTreeRegressor

from explorer.experiments import trust
from explorer.experiments.forest import forest_parameters, resampled_roots
from explorer.experiments.stability import RESAMPLES, stability
from explorer.figures.common.plots import to_json
from explorer.figures.explore import trust as figures
from explorer.run import fit
from tests.random_runs import random_run


def test_a_split_recurs_as_it_does_in_scikit_learns_stumps_on_its_rows(run_of):
    X = np.random.default_rng(0).random((300, 4)).round(3)
    frame = pd.DataFrame(X, columns=[*"abcy"]).assign(y=X @ [3, 1, 1, 2])
    run = run_of(frame, target="y", max_depth=2)
    found, at = stability(run), run.group(1)
    draws, thresholds = replace(forest_parameters(run, "all"), draws=len(at.rows)), []
    for number in range(RESAMPLES):
        times = draws.times_drawn(len(at.rows), number)
        stump = DecisionTreeRegressor(max_depth=1).fit(at.data.X[at.rows], at.y, times).tree_
        if stump.feature[0] == run.tree.feature[1]:
            thresholds.append(stump.threshold[0])
    assert found[1].wins == len(thresholds) < RESAMPLES
    middle = np.quantile(thresholds, [0.05, 0.95], method="nearest")
    assert found[1].thresholds == pytest.approx(middle)


def test_the_root_recurs_as_forest_says_and_every_cut_shares_the_work(run_of):
    run, known = run_of("wine", max_depth=2), {}
    root = stability(run, known=known)[0]
    assert root.wins == round(resampled_roots(run)[run.tree.feature[0]] * RESAMPLES)
    assert stability(fit(run.study, replace(run.settings, max_depth=1)), known=known)[0] is root


def test_a_category_that_always_wins_says_that_its_groups_change(run_of):
    shop = np.arange(400) % 4
    y = np.array([0, 5, 5, 10])[shop] + np.random.default_rng(0).normal(size=400)
    frame = pd.DataFrame({"shop": np.array([*"abcd"])[shop], "y": y})
    [root] = stability(run_of(frame, target="y", max_depth=1)).values()
    assert root.same_groups < 90 < root.wins


def test_calibration_is_scikit_learns_with_a_bin_for_each_leaf(run_of):
    run = run_of("churn", max_depth=2, class_weight="balanced")
    code, leaves = run.model.interest, run.leaves[run.test]
    pair = run.dataset.y[run.test] == code, run.model.rates[leaves, code]
    observed, predicted = calibration_curve(*pair, n_bins=10_000)
    bands = trust.bands_of(run)
    assert [band.observed for band in bands] == pytest.approx(observed)
    assert [band.predicted for band in bands] == pytest.approx(predicted)


@pytest.mark.parametrize("dataset", ["wine", "concrete"])
def test_bands_count_each_row_once_and_show_an_overfitted_tree(run_of, dataset):
    run = run_of(dataset, test_size=0, max_depth=None)
    bands = trust.bands_of(run)
    assert sum(band.rows for band in bands) == pytest.approx(len(run.train))
    assert bands[-1].predicted > bands[-1].high


@pytest.mark.parametrize("seed", range(8))
def test_any_tree_gets_its_tables_and_plot(seed):
    run = random_run(seed)
    run = fit(run.study, replace(run.settings, max_depth=2))
    shown = figures.score_table(run) + figures.stability_table(run, stability(run))
    assert "nan" not in shown and "<x>" not in shown + to_json(figures.calibration_figure(run))
