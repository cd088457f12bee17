"""With row weights, every view gives the tree's own means, and a class's rate both ways."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explorer.evaluation.intervals import wilson_interval
from explorer.experiments.finding import finding
from explorer.experiments.segments import segments_of
from explorer.experiments.trust import bands_of
from explorer.exports.interactive.runs import show_of_run
from explorer.exports.rule_table import rule_table
from explorer.exports.segments import segments_frame, to_segments
from explorer.figures.explore.details import node_panel
from explorer.figures.explore.scores import headline
from explorer.figures.regions.grid import grid_of
from explorer.figures.regions.plane import plane_of
from explorer.figures.segments.table import segments_html
from explorer.figures.tree.facts import interval_text
from explorer.run import fit, prepare
from explorer.settings import Settings
from explorer.tables.read import table_from_frame
from tests.experiments.test_segments import grown

SURVEY = pd.DataFrame(
    {
        "area": ["town"] * 40 + ["farm"] * 40,
        "sex": ["f", "f", "m", "m"] * 20,
        "people": [9, 1, 1, 1] * 20,
        "pay": [50.0, 10, 10, 10] * 10 + [8.0, 4, 4, 4] * 10,
    }
)
ILL = SURVEY.drop(columns="pay").assign(ill=np.where(SURVEY.pay == 50, "yes", "no"))


def by_area(frame, **choices):
    return grown(frame, weight="people", features=("area",), max_depth=1, **choices)


def cells(frame, **choices):
    run = grown(frame, weight="people", features=("area", "sex"), **choices)
    return grid_of(run, plane_of(run.dataset, (0, 1)), run.train).cells


def test_every_mean_is_the_weighted_one():
    run = by_area(SURVEY, task="regression")
    segments = segments_of(run)
    assert segments.train.rate == pytest.approx([40, 7])
    assert sorted(rule_table(run).train_mean) == pytest.approx([7, 40])
    assert "weighted mean pay of 40, against 23.5" in finding(run, segments).headline
    assert "Weighted mean" in node_panel(run, 0) and ">23.5<" in node_panel(run, 0)


def test_a_weighted_mean_has_the_interval_of_a_ratio():
    town = SURVEY[:40]
    error = stats.sem(town.people * (town.pay - 40)) / town.people.mean()
    train = segments_of(by_area(SURVEY, task="regression")).train
    assert (train.low[0], train.high[0]) == pytest.approx(
        stats.t.interval(0.95, 39, 40, error), 1e-4
    )


def test_weights_that_average_one_give_no_card_an_unweighted_interval():
    run = by_area(SURVEY.assign(people=[4.5, 0.5, 0.5, 0.5] * 10 + [0.5] * 40), task="regression")
    assert run.tree.weighted_n_node_samples[0] == 80
    assert interval_text(run.model, 0) == ""


def test_a_test_files_means_are_not_called_weighted():
    settings = Settings(
        target="pay", features=("area",), weight="people", task="regression", holdout="file"
    )
    table, later = (table_from_frame(SURVEY, name, settings) for name in ("now", "later"))
    run = fit(prepare(table, settings, later), settings)
    top = segments_frame(segments_of(run)).iloc[0]
    assert (top["training weighted mean"], top["test mean"]) == pytest.approx((40, 20))
    assert segments_html(segments_of(run), 5).count("Weighted mean") == 1
    assert "weighted mean 40" in to_segments(run) and "), mean 20" in to_segments(run)
    assert "80 test, unweighted" in node_panel(run, 0)


def test_a_file_without_rows_says_which_rows_the_weights_left_out():
    show = show_of_run(by_area(ILL.assign(people=[9, 1, 1, 0] * 20)))
    assert not show.holds_rows
    assert any('Left out 20 rows where "people" is 0' in text for text in show.lead)


def test_a_rate_is_given_by_rows_and_by_weight():
    run = by_area(ILL)
    segments = segments_of(run)
    top = segments_frame(segments).iloc[0]
    assert (top["training rate"], top["training rate by weight"]) == pytest.approx((0.25, 0.75))
    worth = 120**2 / 840
    assert top["training rate by weight low"] == pytest.approx(
        wilson_interval(0.75 * worth, worth)[0]
    )
    assert "By weight, 50% account for 100%, at a rate of 75%" in finding(run, segments).detail
    assert "Rate by weight" in segments_html(segments, 5)
    assert ">75%<" in node_panel(run, int(segments.leaves[0]))
    assert "88% by weight" in headline(run)


def test_the_grid_follows_the_cards():
    assert max(cell.value for cell in cells(SURVEY, task="regression")) == pytest.approx(46)
    assert max((cell.value, cell.by_weight) for cell in cells(ILL)) == pytest.approx((0.5, 0.9))


def test_weighted_means_are_calibrated_against_weighted_outcomes():
    bands = bands_of(by_area(pd.concat([SURVEY] * 20), task="regression", test_size=0.5))
    assert [band.observed for band in bands] == pytest.approx([7, 40], rel=0.05)
    assert all(band.low < band.predicted < band.high for band in bands)
