import numpy as np
import pytest

from explorer.experiments.forest import GrowingForest
from explorer.figures.common import palette
from explorer.figures.forest.regions import MOST_CUTS, regions_pair
from explorer.figures.regions.plane import plane_of
from tests.random_runs import with_far_values


def class_under(shading, x, y):
    z = shading["z"][np.searchsorted(shading["y"], y) - 1][np.searchsorted(shading["x"], x) - 1]
    colour = shading["colorscale"][2 * z][1]
    tints = [palette.translucent(palette.class_colour(code), 0) for code in range(5)]
    return [tint.rpartition(",")[0] for tint in tints].index(colour.rpartition(",")[0])


def test_with_few_thresholds_the_regions_are_exact(run_of):
    run = run_of("moons", max_depth=3)
    forest, plane = GrowingForest(run, "sqrt").forest(15), plane_of(run.dataset, (0, 1))
    figure = regions_pair(forest, plane)[1]
    spots = np.random.default_rng(0).uniform(
        *np.transpose([plane.x.range, plane.y.range]), (500, 2)
    )
    expected = run.model.decide(forest.votes(spots)).tolist()
    assert [class_under(figure["data"][0], *spot) for spot in spots] == expected
    assert figure["layout"]["meta"]["caption"].startswith("The whole forest")
    assert "sampled" not in figure["layout"]["meta"]["caption"]


def test_far_values_keep_their_own_answer_under_them(run_of):
    run = run_of(with_far_values(), test_size=0, max_depth=None)
    forest, plane = GrowingForest(run, "sqrt").forest(3), plane_of(run.dataset, (0, 1))
    figure = regions_pair(forest, plane)[1]
    dots = next(part for part in figure["data"] if part.get("name") == "Rows")
    spots = zip(dots["x"], dots["y"], strict=True)
    expected = run.model.decide(forest.votes(run.dataset.X)).tolist()
    assert [class_under(figure["data"][0], *spot) for spot in spots] == expected


def test_with_many_they_are_sampled_and_say_so(run_of):
    run = run_of("moons", size=3000, noise=0.5, max_depth=None)
    figure = regions_pair(GrowingForest(run, "sqrt").forest(5), plane_of(run.dataset, (0, 1)))[1]
    assert np.shape(figure["data"][0]["z"]) == (MOST_CUTS, MOST_CUTS)
    assert "sampled" in figure["layout"]["meta"]["caption"]


@pytest.mark.parametrize("names", [("island", "sex"), ("sex", "body mass")])
def test_a_slice_through_a_row_has_that_rows_answer_under_it(run_of, names):
    run = run_of("penguins")
    columns = [column.name for column in run.dataset.features]
    features = [next(f for f, c in enumerate(columns) if c.startswith(name)) for name in names]
    forest, plane = GrowingForest(run, "sqrt").forest(10), plane_of(run.dataset, features)
    incomplete = np.flatnonzero(np.isnan(run.dataset.X).any(axis=1)).tolist()
    for row in [*incomplete[:6], *range(0, 340, 40)]:
        figure = regions_pair(forest, plane, row)[1]
        ring = figure["data"][-1]
        assert (
            class_under(figure["data"][0], ring["x"][0], ring["y"][0])
            == forest.row_votes(row).answer
        )
        assert figure["layout"]["meta"]["caption"].startswith("A slice of this forest")
