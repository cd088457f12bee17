from dataclasses import replace

import numpy as np
import pytest
from sklearn import tree as sklearn_trees

from explorer.cart import DecisionTreeClassifier, DecisionTreeRegressor
from explorer.cart.cut import Limits, cut
from explorer.cart.grow import grow
from explorer.cart.kernels.presort import presort
from explorer.cart.prune import pruning_path
from tests.cart.oracle import random_problem


@pytest.mark.parametrize("seed", range(12))
def test_the_path_is_scikit_learns_where_nothing_ties(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 3)).astype(np.float32)
    y, weights = X[:, 0] * X[:, 1] + rng.normal(size=400), rng.uniform(0.5, 2, 400)
    ours, choices = DecisionTreeRegressor, {"min_samples_leaf": 3}
    if seed % 2:
        ours, y = DecisionTreeClassifier, np.digitize(y, [-0.5, 0.5])
        choices = {"min_samples_leaf": 12, "criterion": ("gini", "entropy")[seed % 4 == 1]}
    estimator = ours(ccp_alpha=0.5, **choices)
    path = estimator.cost_complexity_pruning_path(X, y, weights)
    theirs = getattr(sklearn_trees, ours.__name__)(**choices)
    expected = theirs.cost_complexity_pruning_path(X, y, weights)
    assert len(path.ccp_alphas) > 8
    assert path.ccp_alphas == pytest.approx(expected.ccp_alphas)
    assert path["impurities"] == pytest.approx(expected.impurities)
    assert not hasattr(estimator, "tree_")


@pytest.mark.parametrize("seed", range(60))
def test_each_step_is_the_tree_that_its_alphas_prune_to(seed):
    X, columns, y, classes, weights, criterion = random_problem(seed)
    tree = cut(grow(presort(X, columns, y, classes), criterion, Limits(), weights), Limits())
    path = pruning_path(tree)
    assert (path.ccp_alphas[0], path.n_leaves[0], path.n_leaves[-1]) == (0, tree.n_leaves, 1)
    assert (np.diff(path.n_leaves) < 0).all()
    following = [*path.ccp_alphas[1:], path.ccp_alphas[-1] + 1]
    for step, (alpha, limit) in enumerate(zip(path.ccp_alphas, following, strict=True)):
        for inside in (alpha, (alpha + limit) / 2):
            pruned = cut(tree, replace(Limits(), ccp_alpha=inside))
            standing = np.flatnonzero(path.falls_at > step)
            assert path.step_of(inside) == step
            assert pruned.n_leaves == path.n_leaves[step]
            assert pruned.impurity[pruned.splits].tolist() == tree.impurity[standing].tolist()
