"""Naming segments and checking a model on the command line."""

import json
import re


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
