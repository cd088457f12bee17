"""Prices in the millions, and long category names, stay readable."""

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from explorer.evaluation.choices import Validation
from explorer.experiments.tune import settings_map
from explorer.experiments.wording import score_text
from explorer.explain.wording import shown_threshold
from explorer.exports.text import to_text
from explorer.figures.common.axes import squeezed_axis
from explorer.figures.common.palette import scale_of
from explorer.figures.common.plots import score_axis
from explorer.figures.regions.plane import plane_of
from explorer.figures.splits.reasons import node_story
from explorer.figures.tree.cards import Style, card
from explorer.figures.tree.scene import Frame, tree_scene
from explorer.figures.tune.heat_map import heat_map
from explorer.quantities import typed_value
from explorer.schema import Column


@pytest.fixture(scope="module")
def houses(run_of):
    random = np.random.default_rng(0)
    area = random.gamma(2, 60, 400)
    columns = {
        "area": area,
        "district": [f"Administrative district {n % 3}" for n in range(400)],
        "price": area * 12_000 + random.normal(0, 2e5, 400),
    }
    return run_of(pd.DataFrame(columns))


def test_the_heat_map_gives_large_errors_in_thousands(houses):
    found = settings_map(
        houses.study, houses.settings, "min_samples_leaf", Validation(score="rmse")
    )
    page = BeautifulSoup(heat_map(found, None), "html.parser")
    cells = [[*button.strings][-1] for button in page.select("button")]
    assert "RMSE in 1,000s" in page.get_text()
    assert max(map(len, cells)) <= 5
    assert [float(cell) * 1000 for cell in cells] == pytest.approx(found.scores.mean, rel=1e-3)


def test_the_colour_key_says_when_leaves_lie_beyond_it(houses):
    scale = scale_of(houses.model)
    assert houses.model.answers.max() > scale.high
    assert scale.ends[1].startswith("≥")


def priced(run_of, write, **choices):
    prices = [25_000 + n**3 // 6 for n in range(100)]
    frame = pd.DataFrame({"area": range(100), "price": [write(price) for price in prices]})
    return run_of(frame, target="price", features=("area",), test_size=0, **choices), prices


def test_the_colour_key_stays_within_the_data_and_says_where_rows_lie_beyond_it(run_of):
    keys = set()
    for depth in (1, 6):
        run, prices = priced(run_of, "${:,}".format, max_depth=depth)
        keys.add(scale_of(run.model).ends)
    assert keys == {("$25,000", f"≥ ${np.mean(prices) + 2 * np.std(prices):,.0f}")}


def test_errors_of_money_and_time_carry_their_unit(run_of):
    def clock(seconds):
        return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"

    for write, unit in (("${:,}".format, "$"), (clock, "seconds")):
        run, prices = priced(run_of, write)
        spread = write(round(np.std(prices)))
        assert f"RMSE {spread}" in " ".join(
            card(run.model, 0, Style(shows=("impurity",)), None).notes
        )
        found = settings_map(run.study, run.settings, "min_samples_leaf", Validation(score="rmse"))
        assert score_text(found.scores.scorer, np.std(prices)) == spread
        assert f"RMSE in {unit}" in heat_map(found, None)
        assert f"RMSE in {unit}" in score_axis("RMSE", found.scores.scorer)["title"]["text"]


def test_a_squared_error_carries_the_square_of_its_unit(run_of):
    run, prices = priced(run_of, "${:,}".format)
    assert f"squared error {np.var(prices):,.0f} $²" in to_text(run)
    assert f"which gains {run.tree.gain[0]:,.0f} $²" in node_story(run, 0, None)
    assert ", squared." in to_text(priced(run_of, str)[0])


def test_categories_that_start_alike_get_different_ticks(houses):
    ticks = plane_of(houses.dataset, (0, 1)).y.layout()["ticktext"]
    assert len(set(ticks)) == 3
    assert max(map(len, ticks)) <= 18


def test_eight_leaves_of_prices_keep_their_rows_and_errors_on_a_laptop(run_of):
    run, _ = priced(run_of, lambda price: f"${price * 3:,}")
    scene = tree_scene(run.model, Frame(640, 560, shows=("impurity",)))
    leaves = [each for each in scene["nodes"] if each["leaf"]]
    assert len(leaves) == 8
    assert all("rows RMSE $" in " ".join(leaf["notes"]) for leaf in leaves)


def test_a_threshold_in_the_millions_has_separators_and_can_be_typed_back(run_of):
    frame = pd.DataFrame({"people": [1_200_000, 1_300_000], "y": ["a", "b"]})
    split = run_of(frame, target="y").tree.condition(0)
    assert shown_threshold(split) == "1,250,000"
    assert typed_value(split.column, shown_threshold(split)) == split.threshold


def test_a_squeezed_axis_has_short_ticks_too():
    values = np.r_[np.linspace(0, 3e8, 500), 9e9]
    ticks = squeezed_axis(Column("gross", unit="$"), values).layout()["ticktext"]
    assert {"$100M", "$200M", "more"} <= set(ticks)
