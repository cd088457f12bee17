import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from explorer.exports.rule_table import interval_text, rule_table, to_rules
from tests.random_runs import random_run, run_on


@pytest.mark.parametrize("seed", [0, 1, 2, 5, 6])
def test_the_evidence_is_counted_from_unweighted_rows(seed):
    run = random_run(seed, rows=200, max_depth=3)
    y, table = run.dataset.y, rule_table(run)
    assert table.coverage.sum() == pytest.approx(1)
    assert table.coverage.is_monotonic_decreasing
    for leaf, rule in table.iterrows():
        predicted = run.model.classes.index(rule.prediction)
        for part, rows in (("train", run.train), ("test", run.test)):
            right = y[rows][run.leaves[rows] == leaf] == predicted
            assert (rule[f"{part}_hits"], rule[f"{part}_rows"]) == (right.sum(), len(right))
            if len(right):
                interval = binomtest(right.sum(), len(right)).proportion_ci(method="wilson")
                assert (rule[f"{part}_low"], rule[f"{part}_high"]) == pytest.approx(interval)
        wanted = y[run.train] == (predicted if run.model.positive is None else run.model.positive)
        here = run.leaves[run.train] == leaf
        assert rule.lift == pytest.approx(wanted[here].mean() / wanted.mean())


def test_regression_rules_give_the_mean_and_error_of_their_test_rows():
    run = random_run(3, rows=200, max_depth=2)
    for leaf, rule in rule_table(run).query("test_rows > 0").iterrows():
        y = run.dataset.y[run.test][run.leaves[run.test] == leaf]
        assert rule.test_mean == pytest.approx(y.mean())
        assert rule.test_rmse == pytest.approx(np.sqrt(np.mean((y - run.model.answers[leaf]) ** 2)))


def test_a_limit_keeps_the_largest_rules():
    run = random_run(0)
    pd.testing.assert_frame_equal(rule_table(run, 5), rule_table(run).head(5))


def test_sorting_looks_past_the_limit_and_puts_untested_rules_last():
    run = random_run(0)
    for rising in (True, False):
        best = rule_table(run).test_precision.agg("min" if rising else "max")
        assert rule_table(run, 1, "test_precision", rising).test_precision.item() == best


def test_a_rule_tested_on_four_rows_looks_weak():
    frame = pd.DataFrame({"x": [1, 2, 8, 9, 1, 1, 2, 2], "y": list("aabbaaaa")})
    text = to_rules(run_on(frame, test_rows=4))
    assert "1. IF x <= 5 THEN y = a" in text
    assert "right on 4 of 4 (100%; 95% interval 51% to 100%)" in text
    assert "test:     no rows" in text


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [(0.9961, 0.99988, "99.6% to >99.9%"), (0.0, 0.003, "0.0% to 0.3%"), (0.3, 1.0, "30% to 100%")],
)
def test_an_interval_never_rounds_to_certainty(low, high, text):
    assert interval_text({"test_low": low, "test_high": high}, "test") == text
