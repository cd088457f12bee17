from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer.evaluation.choices import METRICS, Validation
from explorer.experiments import tune
from explorer.experiments.recommend import search_sizes
from explorer.experiments.validate import tuning_score, validate
from explorer.settings import NO_LIMITS

GRID = {"criterion": ["gini"], "max_depth": [1, 2, 3, 4, None]}


def loans(risk, rows=1500):
    """One loan in 25 is bad, and `risk` more of those with a high rate."""
    rate, amount, luck = np.random.default_rng(0).random((3, rows)).round(2)
    bad = luck < 0.04 + risk * (rate > 0.8)
    return pd.DataFrame({"rate": rate, "amount": amount, "loan": np.where(bad, "bad", "good")})


def recommended(run, score=None):
    settings = replace(run.settings, **NO_LIMITS)
    return search_sizes(run.study, settings, GRID, Validation(score=score))


@pytest.mark.parametrize(
    ("counts", "score"),
    [
        ((50, 50), "accuracy"),
        ((70, 30), "accuracy"),
        ((80, 20), "auc"),
        ((97, 3), "brier"),
        ((48, 48, 4), "brier"),
        ((100,), "accuracy"),
    ],
)
def test_a_rare_class_is_tuned_on_probabilities(run_of, counts, score):
    frame = pd.DataFrame({"x": np.arange(100) % 7, "y": np.repeat([*"abc"[: len(counts)]], counts)})
    assert tuning_score(run_of(frame, target="y", test_size=0).study) == score


@pytest.mark.slow
def test_accuracy_endorses_nothing_where_auc_finds_the_risk(run_of):
    run = run_of(loans(0.3), target="loan")
    assert recommended(run, "accuracy").chosen is None
    found = recommended(run, "auc")
    assert found.scores.size[found.chosen] == 2


@pytest.mark.parametrize("task", METRICS)
def test_no_score_endorses_a_tree_of_noise(run_of, task):
    run = run_of(loans(0, rows=400), target="loan" if task == "classification" else "amount")
    assert [score for score in METRICS[task] if recommended(run, score).chosen is not None] == []


def test_a_lopsided_tree_is_found_by_its_leaves(run_of):
    # Three steps down one side. A depth of 3 also splits the noise on the other.
    x, noise, luck = np.random.default_rng(0).random((3, 900))
    y = np.select([x < 0.5, x < 0.75, x < 0.88], [0, 30, 38], 41) + 3 * luck
    run = run_of(pd.DataFrame({"x": x, "noise": noise, "y": y}), target="y")
    found = recommended(run)
    choices = found.choices(found.chosen)
    assert (choices["max_leaf_nodes"], choices["max_depth"]) == (4, None)
    alone = validate(run.study, [replace(run.settings, **choices)])
    assert found.scores.test[found.chosen] == pytest.approx(alone.test[0])


def test_a_costly_depth_curve_stops_only_once_it_is_falling(run_of, monkeypatch):
    monkeypatch.setattr(tune, "COSTLY_CELLS", 0)
    monkeypatch.setattr(tune, "FIRST_DEPTH", 4)
    for run, stops in ((run_of(loans(0.3), target="loan"), True), (run_of("concrete"), False)):
        score = Validation(score="brier" if stops else "r2")
        whole = tune.depth_curve(run.study, run.settings, score)
        found = tune.depth_curve(run.study, run.settings, score, may_stop=True)
        assert (None not in found.axes["max_depth"]) == stops
        assert found.choices(found.scores.best) == whole.choices(whole.scores.best)
