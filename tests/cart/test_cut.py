import numpy as np
import pytest
from sklearn import tree as yardstick

from explorer.cart import DecisionTreeClassifier, DecisionTreeRegressor
from explorer.cart.cut import Limits, cut, trim
from explorer.cart.grow import Draw, grow
from explorer.cart.kernels.presort import presort
from explorer.cart.tree import Stop
from tests.cart import oracle


@pytest.mark.parametrize("seed", range(120))
def test_cutting_a_deep_tree_equals_refitting(seed):
    X, columns, y, classes, weights, criterion = oracle.random_problem(seed, 150)
    rng = np.random.default_rng(seed)
    limits = Limits(
        max_depth=rng.choice([None, 1, 3, 6]),
        min_samples_split=rng.choice([2, 7, 30]),
        min_samples_leaf=rng.choice([1, 4]),
        max_leaf_nodes=rng.choice([None, None, 2, 4, 9]),
        min_impurity_decrease=rng.choice([0, 0, 0.003]),
        ccp_alpha=rng.choice([0, 0, 0.005]),
    )
    data, draw = presort(X, columns, y, classes), Draw(rng.choice([None, 1, 2]), seed)
    deep = grow(
        data, criterion, Limits(min_samples_leaf=limits.min_samples_leaf), weights, draw=draw
    )
    from_deep = cut(deep, limits)
    refit = trim(grow(data, criterion, limits, weights, draw=draw), limits)
    for name in ("children_right", "feature", "threshold", "value", "n_node_samples"):
        np.testing.assert_array_equal(getattr(from_deep, name), getattr(refit, name))
    assert from_deep.apply(X).tolist() == refit.apply(X).tolist()


@pytest.mark.parametrize(
    "params",
    [
        {"max_leaf_nodes": 17},
        {"min_impurity_decrease": 0.01},
        {"ccp_alpha": 0.01},
        {"min_samples_split": 0.1},
        {"min_weight_fraction_leaf": 0.04},
        {"max_depth": 5, "max_leaf_nodes": 20, "ccp_alpha": 0.02},
    ],
)
def test_limits_mean_what_they_do_in_scikit_learn(params):
    rng = np.random.default_rng(3)
    X = rng.normal(size=(600, 4)).astype(np.float32)
    y, w = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=600), rng.uniform(0.5, 2, 600)
    ours = DecisionTreeRegressor(min_samples_leaf=5, **params).fit(X, y, w)
    theirs = yardstick.DecisionTreeRegressor(min_samples_leaf=5, **params).fit(X, y, w)
    assert ours.get_n_leaves() == theirs.get_n_leaves() > 4
    assert ours.predict(X) == pytest.approx(theirs.predict(X))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)


def test_a_split_with_no_gain_stays_only_if_splits_below_it_gain():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert DecisionTreeClassifier().fit(X, y).predict(X).tolist() == y
    stump = DecisionTreeClassifier(max_depth=1).fit(X, y).tree_
    assert stump.stop.tolist() == [Stop.NO_GAIN]
