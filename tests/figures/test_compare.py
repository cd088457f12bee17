import re
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from explorer.experiments import compare
from explorer.figures.common.plots import to_json
from explorer.figures.compare import summary
from explorer.figures.compare.gain_curves import impurity_curves, rival_gains
from explorer.figures.compare.regions import compared_regions, disagreement, telling_features
from explorer.figures.regions.plane import plane_of
from explorer.run import fit
from tests.random_runs import random_run, run_on


def compared(run, settings):
    return compare.Comparison(run, fit(run.study, settings))


def beside(run, **choices):
    return compared(run, replace(run.settings, **choices))


def story_of(pair, which):
    return summary.divergence_story(pair, which, compare.cause_of(pair, which))


def test_the_hatched_area_is_exactly_where_predictions_differ(run_of):
    pair = beside(run_of("circles", max_depth=4), criterion="entropy")
    plane = plane_of(pair.a.dataset, (0, 1))
    patches = disagreement(pair, plane, {})
    low, high = np.transpose([plane.x.range, plane.y.range])
    points = np.random.default_rng(0).uniform(low, high, (5000, 2))
    inside = (patches[:, :2] < points[:, None]) & (points[:, None] <= patches[:, 2:])
    differ = pair.a.model.predict(points) != pair.b.model.predict(points)
    assert differ.any()
    assert inside.all(axis=2).sum(axis=1).tolist() == differ.astype(int).tolist()


@pytest.mark.parametrize("sample", ["wine", "heart", "churn", "penguins", "breast_cancer"])
def test_both_plots_share_axes_and_a_slice_that_shows_the_disagreement(run_of, sample):
    pair = beside(run_of(sample), criterion="entropy")
    a, b = compared_regions(pair, plane_of(pair.a.dataset, telling_features(pair)))
    assert (a["layout"]["xaxis"], a["layout"]["yaxis"]) == (
        b["layout"]["xaxis"],
        b["layout"]["yaxis"],
    )
    hatches = [[t for t in figure["data"] if "fillpattern" in t] for figure in (a, b)]
    assert hatches[0] == hatches[1] != []


def test_each_criterions_curve_peaks_at_its_own_choice(run_of):
    pair = beside(run_of("wine"), criterion="entropy")
    figure = go.Figure(rival_gains(pair, 0, summary.names_of(pair)))
    for name, run, panel in (("A: Gini", pair.a, "x"), ("B: entropy", pair.b, "x2")):
        curves = {t.xaxis: t for t in figure.data if t.name == name}
        peak = int(np.argmax(curves[panel].y))
        assert curves[panel].x[peak] == pytest.approx(run.tree.threshold[0])
        assert curves[panel].y[peak] == pytest.approx(1)
        assert max(curves["x2" if panel == "x" else "x"].y) < 1


def test_the_impurity_curves_peak_at_an_even_mix():
    gini, entropy, _ = go.Figure(impurity_curves(0.3, "<=50K")).data
    assert (gini.x[40], gini.y[40], entropy.y[40]) == (0.5, 0.5, 1)
    assert gini.y[0] == entropy.y[0] == entropy.y[-1] == 0


@pytest.mark.parametrize("seed", range(8))
def test_any_setting_can_be_compared_on_any_kind_of_column(seed):
    run = random_run(seed, max_depth=3)
    for name in ("criterion", "max_depth", "min_samples_leaf", "class_weight", "ccp_alpha"):
        pair = compared(run, compare.changed(run.settings, [compare.suggestion(run, name)])[0])
        assert ("identical" in summary.summary(pair)) == (len(pair.divergences) == 0)
        plane, names = plane_of(run.dataset, telling_features(pair)), summary.names_of(pair)
        assert to_json(compared_regions(pair, plane))
        for which in range(min(len(pair.divergences), 2)):
            story, figure = story_of(pair, which), rival_gains(pair, which, names)
            assert ("asks" in story) == (figure is not None)
            caption = figure["layout"]["meta"]["caption"] if figure else ""
            assert all(float(share) < 100 for share in re.findall(r"([\d.]+)% of the", caption))


def test_class_weights_and_not_the_depth_limit_are_blamed_for_another_answer():
    x = np.repeat([0.0, 1.0], [80, 20])
    y = np.repeat(["common", "rare"], [94, 6])
    pair = beside(
        run_on(pd.DataFrame({"x": x, "y": y}), max_depth=1), class_weight="balanced", max_depth=2
    )
    story = story_of(pair, 0)
    assert "The cause is the change in <b>class weights</b>." in story
    assert "depth" not in story


def test_a_forbidden_question_is_not_rated():
    y = ["a"] * 3 + ["b"] * 17
    pair = beside(run_on(pd.DataFrame({"x": np.arange(20.0), "y": y})), min_samples_leaf=5)
    caption = unescape(rival_gains(pair, 0, summary.names_of(pair))["layout"]["meta"]["caption"])
    assert "B may not ask A's question: it leaves 3 rows on one side" in caption
    assert "By A's measure, B's question gains 52.9% of the best" in caption
    assert "By B's measure" not in caption


def test_identical_trees_with_other_fold_scores_are_explained(run_of):
    pair = beside(run_of("iris"), criterion="entropy")
    assert "identical" in summary.summary(pair)
    scores = np.array([0.9, 0.9, 0.8])
    for other, explained in ((scores, False), (np.array([0.9, 1, 0.8]), True)):
        panel = summary.difference_panel(pair, compare.Difference("Accuracy", scores, other, 0.1))
        assert ("its own pair on fewer rows, and in 1 fold those differ" in panel) == explained
