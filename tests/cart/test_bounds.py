"""Skipping blocks by their bounds finds the split that sweeping every block finds."""

import numpy as np
import pytest

from explorer.cart.cut import Limits
from explorer.cart.grow import Draw, grow_in, set_up
from explorer.cart.kernels.presort import presort
from tests.cart import extremes, oracle


@pytest.mark.parametrize("make", [oracle.random_problem, extremes.extreme_problem])
@pytest.mark.parametrize("seed", range(60))
def test_no_skipped_block_holds_a_better_split(make, seed):
    X, columns, y, classes, weights, criterion = make(seed, 1500)
    data, trees = presort(X, columns, y, classes), []
    for sweep_all in False, True:
        limits = Limits(6, 2, 1 + seed % 4)
        space, rules = set_up(data, criterion, limits, weights, None, Draw(), survey=sweep_all)
        trees.append(grow_in(data, criterion, space, rules, 0))
    for name in "feature", "threshold", "missing_go_to_left":
        np.testing.assert_array_equal(*(getattr(tree, name) for tree in trees))
