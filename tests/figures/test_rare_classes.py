"""Under class weights a leaf may answer a rare class. Figures show it, and at its true rate."""

import pandas as pd
import pytest

from explorer.figures.common.palette import class_colour
from explorer.figures.explore.details import node_panel
from explorer.figures.predict.prediction import prediction_panel
from explorer.figures.tree.cards import description
from explorer.figures.tree.sketches import subtree_sketch
from tests.random_runs import run_on

COMMON = ["drizzle", "fog", "rain", "sleet", "snow", "sun"]


@pytest.fixture(scope="module")
def run():
    frame = pd.DataFrame({"x": [0] * 31 + [1] * 60, "y": ["hail", *COMMON * 15]})
    return run_on(frame, target="y", class_weight="balanced", test_size=0)


def test_every_list_of_a_leafs_classes_has_its_answer(run):
    model = run.model
    assert model.classes[model.answers[1]] == "hail"
    for panel in (prediction_panel(model, run.dataset.X[0], 1), node_panel(run, 1)):
        assert "hail" in panel.partition("<table")[2].partition("</table")[0]
    assert "3% hail" in description(model, 1)


def test_classes_too_many_for_a_line_are_listed_downwards(run):
    assert node_panel(run, 0).count('scope="col"') == 2


def test_a_folded_subtree_shows_a_class_at_its_share_of_the_rows(run):
    blocks = subtree_sketch(run.model, 0, None)
    hail = class_colour(run.model.classes.index("hail"))
    share = sum(b.width for b in blocks if b.colour == hail) / sum(b.width for b in blocks)
    assert share == pytest.approx(1 / 91, abs=0.002)
