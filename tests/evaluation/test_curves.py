import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from explorer.evaluation.curves import Outcome, curves, cutoff_for_cost
from explorer.run import fit
from explorer.schema import ExplorerError
from tests.random_runs import random_run, run_on


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 5, 6])
def test_curves_agree_with_flagging_row_by_row_and_with_scikit_learn(seed):
    run = random_run(seed, rows=400, max_depth=4)
    actual = run.dataset.y[run.test] == 1
    rates = run.model.shares[run.leaves[run.test], 1]
    found = curves(run.model, run.test_counts, 1)
    assert found.auc == pytest.approx(roc_auc_score(actual, rates))
    assert found.average_precision == pytest.approx(average_precision_score(actual, rates))
    for cutoff, recall, lift in zip(found.cutoffs, found.recall, found.lift, strict=True):
        flagged = rates >= cutoff
        assert recall == pytest.approx(flagged[actual].mean())
        assert lift == pytest.approx(actual[flagged].mean() / actual.mean())


def test_there_are_no_curves_without_rows_of_the_class():
    run = run_on(pd.DataFrame({"x": [1, 2, 3, 4], "y": list("abbb")}), test_rows=2)
    assert not curves(run.model, run.test_counts, 0).defined
    assert curves(run.model, run.train_counts, 0).defined


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("miss_cost", [0.5, 1, 3, 10])
def test_the_cutoff_from_costs_labels_the_leaves_at_the_least_cost(miss_cost, class_weight):
    rng = np.random.default_rng(3)
    x = rng.random(600)
    frame = pd.DataFrame({"x": x, "y": np.where(rng.random(600) < x**3, "left", "stayed")})
    run = run_on(frame, max_depth=3, class_weight=class_weight, positive_class="left")
    cutoff = cutoff_for_cost(run.model, miss_cost)
    cut = fit(run.study, replace(run.settings, cutoff=cutoff))
    outcome = Outcome.of(cut.scores.confusion, 0)
    costs = run.train_counts[run.tree.is_leaf] * [miss_cost, 1]
    least = min(map(sum, itertools.product(*costs)))
    assert outcome.misses * miss_cost + outcome.false_alarms == least


@pytest.mark.parametrize("cost", [0, -1, np.nan, np.inf])
def test_a_cost_must_be_positive(cost):
    run = random_run(1)
    with pytest.raises(ExplorerError, match="above 0"):
        cutoff_for_cost(run.model, cost)
