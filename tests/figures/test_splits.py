"""The Splits page's figures, on tables with every kind of column."""

import json
import re
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from explorer.cart.edits import EMPTY_ROOT
from explorer.experiments.slices import useful_features
from explorer.explain.arithmetic import arithmetic
from explorer.explain.edits import edit_for
from explorer.explain.ranking import rank
from explorer.explain.trial import plain_edit, sides_along, trial_of
from explorer.figures.common.plots import to_json
from explorer.figures.common.sweeps import axis_for
from explorer.figures.regions.plane import plane_of
from explorer.figures.splits import reasons
from explorer.figures.splits.growth import MOST_STEPS, growth_film
from explorer.figures.splits.handle import handle_of
from explorer.figures.tree.scene import Frame
from explorer.number_format import percent
from tests.random_runs import random_run, run_on


def trials(run, node):
    node_rows = run.group(node)
    ranking = rank(node_rows)
    for split in ranking.splits:
        best = split.condition
        if edit := edit_for("", best) if best else plain_edit(node_rows, "", split.feature):
            yield trial_of(node_rows, edit), ranking


def film_of(run):
    return growth_film(run, plane_of(run.dataset, useful_features(run)), Frame())


@pytest.mark.parametrize("seed", range(8))
def test_the_sides_beside_the_handle_add_up_to_the_engines_gain(seed):
    run = random_run(seed, min_samples_leaf=1 + seed % 2 * 4)
    for node in (0, 1, run.tree.node_count - 1):
        for trial, ranking in trials(run, node):
            line, node_rows = trial.line, trial.line.node_rows
            yes, no = sides_along(line, line.stops())
            assert yes.rows.tolist() == line.rows_left.tolist()
            weights = [s.amounts.sum(axis=1) if run.model.classes else s.rows for s in (yes, no)]
            after = (weights[0] * yes.impurity + weights[1] * no.impurity) / node_rows.weight
            assert node_rows.impurity - after == pytest.approx(line.gain, abs=1e-9)

            made = handle_of(run.model, trial, ranking.best_gain, "bits")
            stops = json.loads(to_json(made.data))["stops"]
            assert all(0 <= stop["across"] <= 1 for stop in stops)
            if trial.candidate is not None:
                assert stops[made.data["index"]]["sides"] == made.data["chosen"]["sides"]


@pytest.mark.parametrize("seed", [2, 3])
def test_plotly_accepts_the_gain_figures(seed):
    run = random_run(seed, min_samples_leaf=5)
    for trial, ranking in trials(run, 0):
        figure = go.Figure(handle_of(run.model, trial, ranking.best_gain, "nats").figure)
        assert figure.layout.meta["alt"]


def test_the_winner_is_starred_in_nats(run_of):
    run = run_of("purchases", test_size=0, criterion="entropy")
    (income, ranking), (age, _) = trials(run, 0)
    marks = [
        next(t for t in handle_of(run.model, trial, ranking.best_gain, "nats").figure["data"]
             if t.get("name") == "Peak")
        for trial in (income, age)
    ]  # fmt: skip
    assert [(m["x"], m["y"], m["marker"]["symbol"]) for m in marks] == [
        ([67500], [0.42281], ["star"]),
        ([30.5], [0.38593], ["circle"]),
    ]


@pytest.mark.parametrize(("rare", "reach"), [(0.5, 20), (0.999, 1000)])
def test_a_long_tail_is_left_off_the_axis_unless_the_peak_is_in_it(rare, reach):
    x = np.random.default_rng(0).lognormal(size=4000)
    x[:8] = np.arange(1, 9) * 200
    run = run_on(pd.DataFrame({"x": x, "y": (x > np.quantile(x, rare)).astype(str)}))
    axis = axis_for(next(trials(run, 0))[0].line)
    assert run.tree.threshold[0] < axis.high < 2 * reach


def test_what_is_sent_does_not_grow_with_the_rows(run_of):
    def size(rows):
        run = run_of("moons", size=rows, max_depth=2)
        trial, ranking = next(trials(run, 0))
        made = handle_of(run.model, trial, ranking.best_gain, "bits")
        return len(to_json([made.data, made.figure, film_of(run)]))

    assert size(50_000) < 1.2 * size(5_000)


def test_a_hidden_answer_is_not_in_the_bench_or_the_story(run_of):
    run = run_of("purchases", test_size=0, edits=(EMPTY_ROOT,))
    node_rows = run.group(0)
    made = handle_of(
        run.model, trial_of(node_rows, plain_edit(node_rows, "", 1), True), 0, "bits", True
    )
    assert "best" not in to_json([made.data, made.figure])
    assert "yaxis" not in made.figure["layout"]
    assert "CART" not in reasons.node_story(run, 0, None)


@pytest.mark.parametrize(
    ("limit", "says"),
    [
        ({"max_depth": 0}, "max depth is 0"),
        ({"min_samples_split": 500}, "min samples to split is 500"),
        ({"min_samples_leaf": 200}, "min samples per leaf is 200"),
        ({"min_impurity_decrease": 0.9}, "min gain is 0.9"),
        ({"ccp_alpha": 0.9}, "pruned (pruning strength is 0.9)"),
    ],
)
def test_a_leaf_names_the_setting_that_stopped_it(run_of, limit, says):
    run = run_of("heart", **limit)
    assert says in reasons.node_story(run, 0, rank(run.group(0)))


@pytest.mark.parametrize(
    ("x", "y", "says"),
    [
        ([1, 2], "aa", "the same answer"),
        ([1, 1], "ab", "alike in every feature"),
        ([1, 1, 2, 2], "abab", "no question makes its rows less mixed"),
    ],
)
def test_a_leaf_says_what_in_its_rows_stopped_it(x, y, says):
    run = run_on(pd.DataFrame({"x": x, "y": list(y)}))
    assert says in reasons.node_story(run, 0, rank(run.group(0)))


def test_users_text_stays_text():
    name = "<img src=x> & 1/2"
    run = run_on(pd.DataFrame({name: ["<b>", "<i>"] * 3, "y": ["<u>", "<s>"] * 3}))
    node_rows = run.group(0)
    ranking = rank(node_rows)
    html = [
        reasons.node_story(run, 0, ranking),
        reasons.ranking_table(ranking, reasons.small_curves(node_rows, ranking), 0),
        film_of(run)["frames"][1]["story"],
    ]
    assert all(escape(name) in part and "<img" not in part for part in html)
    assert (
        "<u>"
        not in reasons.arithmetic_table(arithmetic(node_rows)) + film_of(run)["frames"][0]["story"]
    )


def test_a_wide_table_lists_its_leaders_and_the_chosen_feature():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(50, 200))).add_prefix("x")
    node_rows = run_on(frame.assign(y=np.where(frame["x77"] > 0, "a", "b"))).group(0)
    ranking = rank(node_rows)
    last = ranking.splits[-1].feature
    table = reasons.ranking_table(ranking, reasons.small_curves(node_rows, ranking), last)
    listed = re.findall(r'<tr data-pick="(\d+)"', table)
    assert (listed[0], listed[-1], len(listed)) == ("77", str(last), reasons.MOST_RANKED + 1)


@pytest.mark.parametrize("seed", range(4))
def test_the_film_adds_a_leaf_a_frame_and_shows_the_new_split(seed):
    run = random_run(seed, max_depth=4)
    film = json.loads(to_json(film_of(run)))
    assert len(film["frames"]) == run.tree.n_leaves
    for step, frame in enumerate(film["frames"][1:], 2):
        assert frame["scene"]["summary"].startswith(f"{step} leaves")
        paths = [film["cards"][card]["path"] for card, _, _ in frame["scene"]["nodes"]]
        assert frame["path"] + "L" in paths


def test_a_long_film_ends_on_the_whole_trees_scores(run_of):
    run = run_of("moons", size=2000, noise=0.9, max_depth=None)
    frames = film_of(run)["frames"]
    assert len(frames) == MOST_STEPS + 2 < run.tree.n_leaves
    assert re.findall("<b>(.*?)</b>", frames[-1]["scores"]) == [
        percent(run.scores.accuracy),
        "100%",
    ]


def test_the_film_tells_gains_and_impurities_in_the_chosen_unit(run_of):
    run = run_of("tennis", criterion="entropy", test_size=0)
    film = growth_film(run, plane_of(run.dataset, [0, 1]), Frame(unit="nats"))
    # The textbook's 0.940 bits at the root, and 0.226 for the best yes-or-no question.
    assert "entropy 0.652" in film["cards"][0]["about"]
    assert film["frames"][1]["story"].endswith("gains 0.157.")
