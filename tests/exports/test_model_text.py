"""Text and rules for a tree that was fitted in Python, which has no run."""

import pandas as pd
import pytest

from explorer.cart import DecisionTreeClassifier, DecisionTreeRegressor
from explorer.exports.formats import FORMATS
from explorer.schema import ExplorerError

X = pd.DataFrame({"age": [1, 2, 3, 8, 9]})
Y = pd.Series(["no", "no", "no", "yes", "yes"], name="buys")


def written(name, tree):
    return " ".join(FORMATS[name].of_model(tree.model_).decode().split())


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_text_counts_rows_whatever_they_weigh(class_weight):
    text = written("text", DecisionTreeClassifier(class_weight=class_weight).fit(X, Y))
    assert "age <= 5.5?" in text and "5 rows [3, 2]" in text
    assert "no: predict yes gini 0.0000 2 rows [0, 2]" in text


def test_rules_come_largest_first():
    rules = written("rules", DecisionTreeClassifier().fit(-X, Y))
    assert "1. IF age > -5.5 THEN buys = no covers 60.0% of training rows; right on 100%" in rules
    rules = written("rules", DecisionTreeRegressor(max_depth=1).fit(X, X.age * 2))
    assert rules.endswith("2. IF age > 5.5 THEN age = 17 covers 40.0% of training rows")


def test_a_format_that_needs_rows_says_so():
    with pytest.raises(ExplorerError, match="Report needs the rows"):
        written("html", DecisionTreeClassifier().fit(X, Y))
