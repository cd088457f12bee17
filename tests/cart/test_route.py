"""Routing through splits on categories, against the rules that the tree prints."""

import numpy as np
import pandas as pd
import pytest

from explorer.cart import DecisionTreeRegressor
from explorer.explain.rules import leaf_rules
from explorer.schema import UNSEEN


@pytest.mark.parametrize("levels", [2, 13, 700])
def test_every_level_reaches_the_leaf_whose_rule_admits_it(levels):
    random = np.random.default_rng(levels)
    X = pd.DataFrame(
        {"code": random.integers(levels, size=3000).astype(str), "x": random.random(3000)}
    )
    tree = DecisionTreeRegressor(max_depth=9).fit(X, random.random(3000)).tree_
    codes = np.repeat([np.nan, UNSEEN, *range(len(tree.columns[0].levels))], 5)
    rows = np.c_[codes, random.random(len(codes))]
    expected = np.full(len(rows), -1)
    for leaf, rule in leaf_rules(tree):
        expected[np.all([part.admits(rows[:, f]) for f, part in rule.items()], axis=0)] = leaf
    assert tree.apply(rows).tolist() == expected.tolist()
