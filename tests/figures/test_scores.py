"""The words and numbers in the score figures and the node panel."""

import html
import re

import numpy as np
import pandas as pd
import pytest

from explorer.experiments.forest import GrowingForest
from explorer.exports.summary import score_sentences
from explorer.figures.compare.summary import side_by_side
from explorer.figures.explore import details, scores
from explorer.figures.forest.panels import forest_headline
from explorer.figures.regions.plane import plane_of
from explorer.figures.splits.growth import growth_film
from explorer.figures.tree.scene import Frame
from explorer.number_format import format_score
from tests.random_runs import random_run


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def test_the_headline_is_the_score_on_test_rows(run_of):
    run = run_of("wine")
    right = (run.predicted == run.dataset.y)[run.test]
    assert words(scores.headline(run)).startswith(f"{right.mean():.0%} correct on {len(right)} uns")


def test_with_no_test_rows_the_headline_is_cross_validated(run_of):
    run = run_of("wine", test_size=0, max_depth=None)
    [found] = run.estimates("accuracy")
    shown = words(scores.headline(run))
    assert shown.startswith(f"{found.value:.0%} correct in cross-validation likely")
    assert found.value < 0.97 and "100% on its 178 training rows" in shown
    assert score_sentences(run)[0].startswith(f"Cross-validated accuracy: {found.value:.1%}")


@pytest.mark.parametrize(
    ("kind", "said"), [("noise", 1), ("coin", 1), ("signal", 0), ("rare but ranked", 0)]
)
def test_the_headline_says_when_a_tree_is_no_better_than_guessing(run_of, kind, said):
    a, b, chance = np.random.default_rng(0).random((3, 2000))
    y = {"noise": chance, "coin": chance < 0.5, "signal": chance < a}.get(kind, chance < a**6 / 3)
    frame = pd.DataFrame({"a": a, "b": b, "y": y})
    assert words(scores.headline(run_of(frame))).count("better than guessing. Try") == said
    assert "better than guessing" not in words(scores.headline(run_of(frame, max_depth=0)))


def test_the_headline_says_when_there_are_too_few_leaves_for_the_classes(run_of):
    x = np.arange(1200) % 12
    frame = pd.DataFrame({"x": x + np.random.default_rng(0).normal(0, 0.3, 1200), "y": x})
    shallow, deep = (run_of(frame, target="y", task="classification", max_depth=d) for d in (2, 9))
    assert "Only 4 leaves for 12 classes. Try a greater depth." in words(scores.headline(shallow))
    assert "Try" not in words(scores.headline(deep))


def test_the_headline_says_when_every_leaf_has_one_answer(run_of):
    x, chance = np.random.default_rng(0).random((2, 4000))
    frame = pd.DataFrame({"x": x, "y": np.where(chance < x / 3, "yes", "no")})
    plain, balanced = (run_of(frame, max_depth=1, class_weight=w) for w in (None, "balanced"))
    assert "Every leaf says no . Try balancing the classes." in words(scores.headline(plain))
    assert "Every leaf" not in words(scores.headline(balanced))


def test_a_narrow_interval_has_ends_that_differ(run_of):
    x, noise = np.random.default_rng(0).random((2, 20_000))
    run = run_of(pd.DataFrame({"x": x, "y": x + noise / 20}))
    low, high = words(scores.headline(run)).split("likely ")[1].split()[:3:2]
    assert float(low) < float(high)


def test_the_headline_adds_the_chosen_score(run_of):
    run = run_of("concrete")
    assert f"{run.scores.rmse**2:.0f} MSE; guessing" in words(scores.headline(run, "mse"))
    assert "Log loss; guessing" in words(scores.headline(run_of("wine"), "log_loss"))


def test_the_matrix_has_actual_classes_in_rows(run_of):
    run = run_of("purchases", test_size=0, max_depth=1)
    assert words(scores.confusion_table(run)).endswith("no 4 0 ■ yes 1 5")
    assert words(scores.confusion_table(run, shares=True)).endswith("yes 17% 83%")
    assert words(scores.class_table(run)).endswith("no 4 100% 80% 0.89 ■ yes 6 83% 100% 0.91")
    assert run.rows_in_cell(1, 0).tolist() == [1]


def test_the_panel_gives_the_rule_and_the_reason_for_a_leaf(run_of):
    run = run_of("purchases", test_size=0)
    panel = words(details.node_panel(run, run.tree.find("LL")))
    assert panel.startswith("If income <= 67500 and age <= 41.5 , the tree predicts ● no")
    assert "4 training" in panel
    assert "same answer" in panel


@pytest.mark.parametrize("seed", range(4))
def test_no_name_becomes_markup(seed):
    run = random_run(seed)
    parts = [scores.headline(run), scores.importance_bars(run)]
    parts += [details.node_panel(run, node) for node in range(run.tree.node_count)]
    if run.model.classes:
        parts += [scores.confusion_table(run), scores.class_table(run)]
    assert not re.search("<x>|<=|R&D", "".join(parts))


@pytest.mark.parametrize(
    ("score", "is_share", "brief", "precise"),
    [
        (0.9137, True, "91%", "91.4%"),
        (0.9999, True, ">99%", ">99.9%"),
        (-0.256, False, "−0.26", "−0.256"),
        (-0.0001, False, "0.00", "0.000"),
        (-5.2e31, False, "−5.20e+31", "−5.200e+31"),
        (float("nan"), False, "n/a", "n/a"),
    ],
)
def test_how_a_score_is_written(score, is_share, brief, precise):
    assert format_score(score, is_share) == brief
    assert format_score(score, is_share, precise=True) == precise


def test_a_negative_score_has_a_true_minus_on_every_page_and_a_hyphen_in_text(run_of):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["x", "y"])
    run = run_of(noise, target="y", max_depth=None)
    r2 = f"{-run.scores.r2:.2f}"
    film = growth_film(run, plane_of(run.dataset, [0]), Frame())
    assert f"R² −{r2}" in scores.headline(run)
    assert f"<b>−{r2}</b>" in film["frames"][-1]["scores"]
    assert f"<b>−{r2}</b>" in forest_headline(GrowingForest(run, "sqrt").forest(2))
    assert f"<b>−{-run.scores.r2:.3f}</b>" in side_by_side({"A": run})
    assert score_sentences(run)[0].startswith(f"Test R²: {run.scores.r2:.3f}")
