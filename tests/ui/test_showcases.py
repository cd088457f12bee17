"""Each sample's one click leads to a page and settings that really make its point."""

from urllib.parse import parse_qsl

import pytest

from explorer.experiments.forest import GrowingForest
from explorer.experiments.tune import depth_curve
from explorer.explain.rules import asked_features
from explorer.explain.wording import question
from explorer.settings import encode
from explorer.tables.samples import SAMPLES
from explorer.ui.data.showcases import SHOWCASES, showcased
from explorer.ui.session.address import query_of
from explorer.ui.session.work import Work
from tests.ui.visitor import again, open_link, url


@pytest.fixture(scope="module")
def shown(run_of):
    """The run that a sample's showcase opens, with any changes."""
    return lambda key, **changes: run_of(**vars(showcased(Work(), key).settings) | changes)


def questions(run):
    return [question(run.tree.condition(node)) for node in run.tree.splits]


@pytest.mark.parametrize("key", SAMPLES)
def test_every_parameter_of_a_showcase_takes_effect(key):
    showcase = SHOWCASES[key]
    link = query_of(showcased(Work().changed(min_samples_leaf=9), key), showcase.page)
    assert (link["dataset"], link["min_samples_leaf"]) == (key, encode(1))
    for name, value in parse_qsl(showcase.query):
        assert link[name] in (value, f"{value}.0")


def test_one_click_opens_the_page_with_its_settings():
    app = again(open_link("/?dataset=heart&max_depth=9").button(key="showcase").click())
    assert (url(app)["seed"], url(app)["max_depth"]) == ("2", "3")
    assert app.button(key="tune_Best")


def test_small_trees_do_well(shown):
    iris, wine, wifi, circles = map(shown, ("iris", "wine", "wifi", "circles"))
    assert ["petal" in asked for asked in questions(iris)] == [True, True]
    assert len(asked_features(wine.tree)) < len(wine.model.features) / 2
    assert set(wifi.model.answers[wifi.tree.is_leaf]) == {0, 1, 2, 3}
    assert sorted(circles.tree.feature[circles.tree.splits]) == [0, 0, 1, 1]
    assert min(run.scores.accuracy for run in (iris, wine, wifi, circles)) > 0.88


def test_penguins_ask_about_a_category_and_place_blanks(shown):
    asked = " ".join(questions(shown("penguins")))
    assert "island is" in asked
    assert "or missing" in asked


@pytest.mark.parametrize(
    ("key", "plain"), [("breast_cancer", {"cutoff": None}), ("churn", {"class_weight": None})]
)
def test_more_of_the_class_that_matters_is_found_at_a_cost_in_accuracy(shown, key, plain):
    run, before = shown(key), shown(key, **plain).scores
    assert run.scores.recall[run.model.positive] > before.recall[run.model.positive] + 0.04
    assert run.scores.accuracy < before.accuracy


@pytest.mark.parametrize(("key", "depth"), [("heart", 3), ("blobs", 2)])
def test_a_deep_tree_overfits(shown, key, depth):
    full = shown(key, max_depth=None)
    curve = depth_curve(full.study, full.settings).scores
    assert curve.simplest + 1 == depth
    assert curve.mean[-1] < curve.mean[curve.best] - curve.error[curve.best]
    assert full.scores.train_accuracy == 1
    assert full.scores.accuracy < shown(key, max_depth=depth).scores.accuracy


def test_the_worked_examples_give_their_gains(shown):
    assert shown("purchases").tree.gain[0] == pytest.approx(0.609987)
    assert shown("tennis").tree.gain[0] == pytest.approx(0.226, abs=5e-4)


def test_concrete_rises_in_steps(shown):
    run = shown("concrete")
    means = run.model.answers[run.tree.is_leaf].tolist()
    assert (len(run.model.features), len(means), means) == (1, 4, sorted(means))


def test_a_forest_beats_one_tree_on_moons(shown):
    forest = GrowingForest(shown("moons"), "sqrt").forest(Work().forest.n_estimators)
    assert forest.on_test[-1] > forest.single + 0.02


def test_the_weak_spots_show(shown):
    xor, diagonal = shown("xor"), shown("diagonal")
    assert (xor.tree.gain[0] < 0.01, xor.scores.accuracy) == (True, 1)
    assert diagonal.tree.n_leaves > 10
    assert diagonal.scores.accuracy < diagonal.scores.train_accuracy
