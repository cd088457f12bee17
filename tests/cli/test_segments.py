"""Naming segments and checking a model on the command line."""

import json
import re

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score


def test_a_named_segment_is_predicted_and_checked(cli, shop):
    listing = cli(
        "fit", shop, "--positive-class", "yes", "--format", "segments", "--value-column", "income"
    ).out
    assert "income sums to 460,000" in listing
    name = "--segment-name", re.search(r"ID: +(\w+)", listing)[1] + "=Well off"
    assert cli("fit", shop, *name, "-o", "model.json").code == 0
    assert cli("predict", "model.json", shop).out.count("Well off") == 5
    assert "Well off: income > " in cli("check", "model.json", shop).out
    report = json.loads(cli("check", "model.json", shop, "--json").out)
    assert (report["rows"], report["accuracy"], report["shifted"]) == (10, 1, False)
    assert "no segment with the ID" in cli("fit", shop, *name, "--features", "age").err


def test_only_amounts_are_summed(cli, shop):
    assert "cannot be summed" in cli("fit", shop, "--value-column", "bought").err


def test_a_check_works_out_the_target_and_keeps_the_same_kind_of_rows(cli, shop):
    steps = "--derive", "rich = income > 55000", "--where", "age > 25", "--target", "rich"
    assert cli("fit", shop, *steps, "-o", "model.json").code == 0
    checked = cli("check", "model.json", shop, "--json")
    overall = json.loads(checked.out)["overall"]
    assert overall["now"] == overall["then"] == {"rows": 8, "share": 1, "rate": 0.25}
    assert "Left out 2 rows" in checked.err


@pytest.mark.parametrize("flag", [("--cutoff", 0.2), ("--miss-cost", 4)])
def test_a_cut_off_is_for_the_rarer_class_unless_one_is_named(cli, shop, flag):
    rich = "--derive", "poor = income < 95000", "--target", "poor", "--test-size", 0
    model = json.loads(cli("fit", shop, *rich, *flag, "--format", "json").out)
    assert (model["positive_class"], model["cutoff"]) == ("no", pytest.approx(0.2))


def test_a_check_gives_the_auc(cli, shop):
    choices = "--features", "age", "--max-depth", 1, "--positive-class", "yes"
    assert cli("fit", shop, *choices, "-o", "model.json").code == 0
    assert cli("predict", "model.json", shop, "--details", "-o", "scored.csv").code == 0
    scored = pd.read_csv("scored.csv")
    area = roc_auc_score(scored.bought == "yes", scored.filter(like="yes").iloc[:, 0])
    assert json.loads(cli("check", "model.json", shop, "--json").out)["auc"] == pytest.approx(area)
