from dataclasses import replace

import numpy as np
import pytest

from explorer.cart.r_squared import r_squared
from explorer.explain.growth import after, growth_order, growth_scores
from tests.random_runs import random_run


@pytest.mark.parametrize("seed", range(8))
def test_each_steps_score_is_that_of_the_tree_so_far(seed):
    run = random_run(seed)
    order, X, y = growth_order(run.tree), run.dataset.X[run.test], run.dataset.y[run.test]
    assert sorted(order) == run.tree.splits.tolist()
    scores = growth_scores(run.model, order, run.leaves[run.test], y)
    for step, score in enumerate(scores):
        model = replace(run.model, tree=after(run.tree, order[:step]))
        assert model.tree.n_leaves == step + 1
        guessed = model.predict(X)
        expected = r_squared(y, guessed) if model.task == "regression" else np.mean(guessed == y)
        assert score == pytest.approx(expected)
