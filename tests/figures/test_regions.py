"""The regions plot against the tree's own predictions."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from explorer.experiments.slices import useful_features
from explorer.explain.regions import MOST_POINTS, held_values, regions, short_paths
from explorer.explain.rules import leaf_rules
from explorer.figures.common import plots
from explorer.figures.common.palette import class_colour, class_glyph, translucent
from explorer.figures.regions.figure import bare_regions_figure, regions_figure
from explorer.figures.regions.plane import plane_of
from explorer.quantities import statistic
from explorer.run import fit, study_on
from tests.random_runs import random_run, run_on, with_far_values


def trace(figure, name):
    return next(part for part in figure["data"] if part.get("name") == name)


def fills_at(figure, x, y):
    return [
        part["fillcolor"]
        for part in figure["data"]
        if part.get("fill")
        for at in range(0, len(part["x"]), 6)
        if part["x"][at] < x <= part["x"][at + 1] and part["y"][at] < y <= part["y"][at + 2]
    ]


@pytest.mark.parametrize("seed", range(8))
def test_each_row_moved_into_the_slice_lies_in_the_region_of_its_leaf(seed):
    run = random_run(seed)
    for plane in list(combinations(range(8), 2))[seed::8]:
        held = held_values(run.tree, plane, run.dataset.X, run.train)
        X = run.dataset.X.copy(order="F")
        for feature, value in held.items():
            X[:, feature] = value
        found, leaves = regions(run.tree, held), run.tree.apply(X)
        for region in found:
            inside = np.ones(len(X), dtype=bool)
            for feature, bounds in region.rule.items():
                inside &= bounds.admits(X[:, feature])
            assert (inside == (leaves == region.node)).all()
        assert set(leaves) <= {region.node for region in found}


@pytest.mark.parametrize("dataset", ["iris", "penguins", "heart", "moons"])
def test_a_solid_point_is_ringed_just_when_the_region_under_it_is_another_class(run_of, dataset):
    run = run_of(dataset, max_depth=4)
    # Heart's own axes are two categories, which get a grid. These are age and a category.
    figure = regions_figure(run, plane_of(run.dataset, (0, 2)) if dataset == "heart" else None)
    dots, rings = trace(figure, "Rows"), trace(figure, "Mistake")
    wrong = []
    for x, y, opacity, (row, *_) in zip(
        dots["x"], dots["y"], dots["marker"]["opacity"], dots["customdata"], strict=True
    ):
        if opacity == 1:
            assert fills_at(figure, x, y) == [translucent(class_colour(run.predicted[row]), 0.2)]
            wrong += [(x, y)] * int(run.predicted[row] != run.dataset.y[row])
    assert wrong == list(zip(rings["x"], rings["y"], strict=True))
    assert wrong


def test_far_values_leave_room_for_the_rest_and_stay_in_their_regions(run_of):
    run = run_of(with_far_values(), test_size=0, max_depth=None)
    figure = regions_figure(run)
    dots, layout = trace(figure, "Rows"), figure["layout"]
    for side in "xy":
        usual, axis = np.array(dots[side][12:]), layout[f"{side}axis"]
        assert np.ptp(usual) > 0.6 * np.ptp(axis["range"])
        for tick, text in zip(axis["tickvals"], axis["ticktext"], strict=True):
            assert text in ("less", "more") or float(text) == pytest.approx(tick)
    assert layout["xaxis"]["ticktext"][-1] == "more" and layout["yaxis"]["ticktext"][0] == "less"
    assert dots["x"][12:] == pytest.approx(run.dataset.X[12:, 0], abs=1e-5)
    for x, y, answer in zip(dots["x"], dots["y"], run.predicted, strict=True):
        assert fills_at(figure, x, y) == [translucent(class_colour(answer), 0.2)]
    assert "squeezed" in layout["meta"]["caption"]
    go.Figure(json.loads(plots.to_json(figure)))


@pytest.mark.parametrize("seed", range(4))
def test_the_slice_passes_through_the_selected_leaf(seed):
    run = random_run(seed)
    for leaf in np.flatnonzero(run.tree.is_leaf):
        dots = trace(regions_figure(run, plane_of(run.dataset, (0, 3)), node=leaf), "Rows")
        shown = zip(dots["customdata"], dots["marker"]["opacity"], strict=True)
        assert [row for (row, *_), opacity in shown if opacity == 1] == run.rows_through(
            leaf
        ).tolist()


def test_the_caption_says_what_the_picture_is(run_of):
    def caption(*arguments, **choices):
        return regions_figure(*arguments, **choices)["layout"]["meta"]["caption"]

    assert caption(run_of("moons")).startswith("The whole tree")
    run = run_of("wine", max_depth=None)
    assert caption(run).startswith("A slice of this tree, where")
    plane = plane_of(run.dataset, useful_features(run))
    narrow = fit(study_on(run.study, plane.features), run.settings)
    assert caption(narrow, plane.alone(), stands_in_for=run).startswith("A separate tree")
    large = caption(run_of("moons", size=10_000, noise=1.0, max_depth=None))
    assert "smallest regions are merged" in large
    assert f"{MOST_POINTS:,} of 10,000 rows" in large


@pytest.mark.parametrize("seed", range(4))
def test_every_kind_of_axis_makes_a_figure_that_plotly_accepts(seed):
    run = random_run(seed)
    for features in [(0, 1), (2, 3), (5, 6), (7, 4), (seed,), (seed + 4,)]:
        figure = regions_figure(run, plane_of(run.dataset, features), node=1, row=0, legend=True)
        go.Figure(json.loads(plots.to_json(figure)))
        low, high = figure["layout"]["xaxis"]["range"]
        assert all(low <= x <= high for x in trace(figure, "Rows")["x"])


def test_close_values_fall_on_either_side_of_their_threshold(run_of):
    frame = pd.DataFrame({"t": [1_700_000_001.5, 1_700_000_002.5] * 2, "y": ["a", "b"] * 2})
    figure = regions_figure(run_of(frame, test_size=0))
    dots = trace(figure, "Rows")
    fills = [fills_at(figure, x, y) for x, y in zip(dots["x"], dots["y"], strict=True)]
    assert fills == [[translucent(class_colour(code), 0.2)] for code in (0, 1, 0, 1)]


def test_short_paths_are_the_trees_paths():
    tree = random_run(0).tree
    nodes = np.arange(tree.node_count)
    assert short_paths(tree, nodes) == [tree.path(node) for node in nodes]
    assert short_paths(tree, nodes, 2) == [tree.path(node)[:2] for node in nodes]


def test_the_first_slice_shows_a_boundary_when_typical_values_would_hide_it(run_of):
    a, b, c = np.random.default_rng(0).random((3, 2000))
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "y": (a > 0.5) & (b > 0.5) & (c > 0.7)})
    run = run_of(frame, test_size=0)
    figure = regions_figure(run, plane_of(run.dataset, (0, 1)))
    assert fills_at(figure, 0.9, 0.9) == [translucent(class_colour(1), 0.2)]
    assert fills_at(figure, 0.1, 0.9) == [translucent(class_colour(0), 0.2)]


@pytest.mark.parametrize("seed", range(8))
def test_regions_without_rows_say_their_answers_in_words(seed):
    run = random_run(seed)
    figure = bare_regions_figure(run)
    (labels,) = (part for part in figure["data"] if part.get("mode") == "text")
    assert labels["text"]
    for x, y, text in zip(labels["x"], labels["y"], labels["text"], strict=True):
        (fill,) = fills_at(figure, x, y)
        if run.model.task == "classification":
            codes = range(len(run.model.classes))
            (code,) = (code for code in codes if translucent(class_colour(code), 0.2) == fill)
            glyph, name = class_glyph(code), plots.label(run.model.classes[code])
            assert text in (glyph, f"{glyph} {name}")
        else:
            assert text in {statistic(run.model.target, mean, 3) for mean in run.model.answers}


def test_a_fine_grid_keeps_weekdays_in_order_and_marks_each_class_by_its_shape():
    days = ["Mon", "Tue", "Wed", "Thurs", "Fri", "Sat", "Sun"]
    rows = [(shop, day, "abc"[at % 3]) for shop in "ABCDEFGHIJ" for at, day in enumerate(days)]
    run = run_on(pd.DataFrame(rows, columns=["shop", "day", "kind"]))
    figure = regions_figure(run, plane_of(run.dataset, (0, 1)))
    assert figure["layout"]["yaxis"]["ticktext"] == days
    (cells,) = (part for part in figure["data"] if part.get("mode") == "text")
    assert cells["text"] == [class_glyph(round(up) % 3) for up in cells["y"]]
    for up, (*_, about) in zip(cells["y"], cells["customdata"], strict=True):
        assert f"day: {days[round(up)]}" in about


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_many_levels_are_sorted_so_that_a_leaf_is_one_stretch(classes):
    effect = np.random.default_rng(0).permutation(30)
    code = np.arange(600) % 30
    y = [f"class {k}" for k in effect[code] * classes // 30] if classes else effect[code] * 1.5
    run = run_on(pd.DataFrame({"shop": [f"shop {k}" for k in code], "y": y}), max_depth=3)
    plane = plane_of(run.dataset, (0,))
    assert run.tree.n_leaves > 1
    assert {len(plane.x.spans(rule[0])) for _, rule in leaf_rules(run.tree)} == {1}


def test_the_roots_feature_is_plotted_though_others_gain_more():
    frame = pd.DataFrame(np.random.default_rng(0).random((4000, 3)), columns=list("abc"))
    y = (frame.c > 0.5) * 1.2 + np.where(frame.c > 0.5, 1, -1) * (frame.a + frame.b - 1) * 5
    run = run_on(frame.assign(y=y), max_depth=5)
    assert run.tree.feature[0] == run.tree.importances.argmin() == 2
    assert 2 in useful_features(run)
