"""The rates on cards and in the grid, against pandas and SciPy."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explorer.evaluation.intervals import mean_interval
from explorer.figures.common.palette import scale_of
from explorer.figures.regions.figure import regions_figure
from explorer.figures.regions.plane import plane_of
from explorer.figures.tree import cards
from explorer.figures.tree.dot import tree_dot
from explorer.figures.tree.scene import Frame, tree_scene
from tests.random_runs import run_on

EVERYTHING = ("interval", "counts", "share", "impurity")
CHURN = pd.DataFrame(
    {"tenure": [1] * 100 + [2] * 300, "churn": ["Yes"] * 47 + ["No"] * 347 + ["Yes"] * 6}
)


def card(model, node, **style):
    return cards.card(model, node, cards.Style(**style), scale_of(model))


def test_leaves_with_one_answer_differ_by_their_rate_and_its_colour():
    model = run_on(CHURN).model
    root, high, low = (card(model, node) for node in range(3))
    assert root.notes == ["13% churn · 400 rows"]
    assert (high.title, high.notes) == (["47% churn"], ["100 rows", "says No"])
    assert low.title == ["2% churn"]
    assert high.tint > 2 * root.tint > 4 * low.tint
    assert all(text in tree_dot(model) for text in ("tenure ≤ 1<", root.notes[0], "47% churn"))


def test_a_card_shows_what_is_asked_for_unless_an_exercise_hides_it():
    model = run_on(CHURN).model
    low, high = stats.binomtest(47, 100).proportion_ci(method="wilson")
    assert card(model, 1, shows=EVERYTHING).notes == [
        f"({low:.0%} to {high:.0%})",
        *("100 rows", "25% of all", "No: 53", "Yes: 47", "gini 0.498", "says No"),
    ]
    secret = card(model, 1, shows=EVERYTHING, hidden=frozenset({"mix", "impurity"}))
    assert (secret.title, secret.notes, secret.tint) == (["No"], ["100 rows", "25% of all"], 0.3)


def test_many_classes_give_the_commonest_and_numbers_their_mean(run_of):
    iris = run_of("iris", test_size=0, max_depth=2).model
    assert card(iris, 2).notes == ["50% versicolor · 100 rows"]
    assert (card(iris, 3).title, card(iris, 3).notes) == (["versicolor"], ["91%", "54 rows"])
    numbers = run_on(pd.DataFrame({"x": [1, 2, 3, 4], "y": [1.0, 1, 5, 5]})).model
    assert card(numbers, 0).notes == ["mean 3 · 4 rows"]


def test_a_tree_folds_before_it_drops_what_was_asked_for(run_of):
    nodes = tree_scene(run_of("churn", max_depth=6).model, Frame(shows=("share",)))["nodes"]
    assert all("of all" in " ".join(node["notes"]) for node in nodes if not node["folded"])


@pytest.mark.parametrize("rows", [2, 5, 6, 40])
def test_a_means_interval_is_students(rows):
    values = np.random.default_rng(rows).normal(size=rows)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values.mean(), values.var(), rows) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("regression", [False, True])
def test_two_axes_of_few_values_give_each_pairs_rate_among_the_training_rows(regression):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"plan": rng.choice(list("abc"), 500), "old": rng.integers(0, 2, 500)})
    frame["plan"] = frame.plan.mask(rng.random(500) < 0.1)
    left = (rng.random(500) < 0.1 + 0.4 * frame.old) * 1.0
    run = run_on(frame.assign(left=left if regression else left.map({0: "no", 1: "yes"})), 100)
    traces = regions_figure(run, plane_of(run.dataset, (0, 1)))["data"]
    assert not any(trace["mode"] == "markers" for trace in traces)
    (labels,) = [trace for trace in traces if trace["mode"] == "text"]
    groups = left[:400].groupby([frame.plan.fillna("missing"), frame.old])
    assert len(labels["text"]) == len(groups) == 8
    for *_, about in labels["customdata"]:
        pattern = r"(?:mean )?([\d.]+)(?:% left)? · (\d+) rows<br>plan: (\w+)<br>old: (\d)"
        value, rows, plan, old = re.fullmatch(pattern, about).groups()
        group = groups.get_group((plan, int(old)))
        assert int(rows) == len(group)
        assert float(value) / (1 if regression else 100) == pytest.approx(group.mean(), abs=0.0051)


def test_a_bare_rate_under_the_name_of_a_class_is_of_that_class():
    names = {"Yes": "came back within a year", "No": "was never seen again"}
    model = run_on(CHURN.replace({"churn": names})).model
    root, high, low = (
        card(model, node, notes=False, leaf_wrap_at=70, wrap_at=70) for node in range(3)
    )
    assert " ".join(low.title) == names["No"]
    assert [root.notes, high.notes, low.notes] == [["13%"], ["53%"], ["98%"]]
