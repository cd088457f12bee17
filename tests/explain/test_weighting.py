"""With class weights, every share beside a count is still the share of those rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer.cart import DecisionTreeClassifier
from explorer.evaluation.curves import cutoff_for_rate
from explorer.experiments.forest import GrowingForest, forest_parameters
from explorer.explain.trial import plain_edit, sides_of, trial_of
from explorer.explain.weighting import answer_rule, cutoff_text, weighting_key
from explorer.exports.formats import FORMATS
from explorer.exports.predictions import predictions, read_new_rows
from explorer.figures.common import palette
from explorer.figures.explore import details
from explorer.figures.predict.prediction import prediction_panel
from explorer.figures.tree import cards
from explorer.run import fit
from explorer.settings import Settings
from tests.random_runs import random_run, run_on

LOANS = pd.DataFrame(
    {"x": [0] * 150 + [1] * 50, "y": ["bad"] + ["good"] * 149 + ["bad"] * 9 + ["good"] * 41}
)
"""5% are bad, and 18% where x is 1."""
RULE = 'Classes are balanced, so a leaf answers "bad" if that is at least 5% of its rows.'


@pytest.fixture
def loans():
    return run_on(LOANS, class_weight="balanced", positive_class="bad")


def test_a_card_its_bar_and_its_colour_give_the_share_of_rows(loans):
    scale = palette.scale_of(loans.model)
    style = cards.Style(teaching=True)
    card = cards.card(loans.model, 2, style, scale)
    assert (card.title, card.notes[:2]) == (["bad"], ["18% bad", "50 rows"])
    assert card.notes[2].startswith("gini*")
    assert cards.key_notes(loans.model, style) == f"{RULE} Gini* is weighted."
    assert [share for share, _ in card.mix] == [0.18, 0.82]
    strength = (card.tint - palette.FAINTEST) / (palette.STRONGEST - palette.FAINTEST)
    assert strength == pytest.approx(0.18 / scale.high, abs=0.02)


def test_wherever_a_rare_class_is_the_answer_the_reason_is_given(loans):
    model = loans.model
    assert cards.description(model, 2).endswith(f"82% good, 18% bad\n{RULE}")
    panel = prediction_panel(model, np.array([1.0]), 2)
    assert "<td>18%</td><td>9</td>" in panel
    exports = [FORMATS[name].of_run(loans).decode() for name in ("text", "rules", "dot", "html")]
    for text in (panel, details.node_panel(loans, 2), *exports):
        assert RULE in text.replace("&quot;", '"')
        assert not re.search(r"(50|81)% bad", text)
    assert weighting_key(run_on(LOANS).model) == []


def test_scored_rows_get_the_share_of_rows(loans):
    rows = read_new_rows(loans.model, b"x\n1\n", "new.csv", Settings())
    scored = predictions(loans.model, rows, details=True).frame.iloc[0]
    assert (scored["prediction"], scored["probability bad"]) == ("bad", 0.18)


def test_the_sides_of_a_tried_split_count_rows(loans):
    node_rows = loans.group(0)
    sides = sides_of(trial_of(node_rows, plain_edit(node_rows, "", 0)))
    assert [side.counts.tolist() for side in sides] == [[[1, 149]], [[9, 41]]]


@pytest.mark.parametrize(("rate", "answer"), [(0.17, 0), (0.18, 0), (0.19, 1)])
def test_a_cutoff_on_two_classes_is_set_and_shown_as_a_share_of_rows(loans, rate, answer):
    cutoff = cutoff_for_rate(loans.model, rate)
    model = fit(loans.study, replace(loans.settings, cutoff=cutoff)).model
    assert model.answers[2] == answer
    assert cutoff_text(model, cutoff) == f"{rate:.0%}"


def test_a_cutoff_that_no_share_of_rows_matches_says_that_it_is_weighted():
    frame = pd.DataFrame({"x": [0] * 22 + [1] * 8, "y": list("aa" + "b" * 20 + "aaaa" + "cccc")})
    run = run_on(frame, class_weight="balanced", positive_class="a", cutoff=0.3)
    assert answer_rule(run.model)[0].endswith('"a" if that is at least 30% of its weight.')


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 5, 6])
def test_rates_survive_cutting_and_merging(seed):
    run = random_run(seed, class_weight="balanced", max_depth=3, merge_leaves=seed % 2 == 0)
    y, leaves = run.dataset.y[run.train], run.leaves[run.train]
    for node in range(run.tree.node_count):
        inside = y[run.tree.holds(node, leaves)]
        assert run.model.rates[node, 0] == pytest.approx(np.mean(inside == 0))


def test_a_forest_member_gives_the_share_of_the_rows_that_it_counts(loans):
    member = GrowingForest(loans, "all").forest(1).member(0)
    drawn = LOANS[forest_parameters(loans, "all").times_drawn(len(LOANS), 0) > 0]
    assert member.tree.n_node_samples[0] == len(drawn)
    assert member.rates[0, 0] == pytest.approx(np.mean(drawn["y"] == "bad"))


def test_an_estimator_draws_rates_and_keeps_weighted_probabilities():
    tree = DecisionTreeClassifier(class_weight="balanced").fit(LOANS[["x"]], LOANS["y"])
    assert tree.model_.rates[2] == pytest.approx([0.18, 0.82])
    bad, good = 9 / 10, 41 / 190
    assert tree.predict_proba(LOANS[["x"]])[-1, 0] == pytest.approx(bad / (bad + good))
