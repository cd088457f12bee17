import numpy as np
import pytest
from sklearn.metrics import r2_score

from explorer.cart import DecisionTreeRegressor
from explorer.cart.r_squared import r_squared
from explorer.evaluation.scorer import Scorer
from explorer.explain.growth import growth_scores


@pytest.mark.parametrize("weighted", [False, True])
def test_r_squared_is_scikit_learns(weighted):
    actual, predicted, weights = np.random.default_rng(0).random((3, 50))
    weights = weights if weighted else None
    expected = r2_score(actual, predicted, sample_weight=weights)
    assert r_squared(actual, predicted, weights) == pytest.approx(expected)


# The mean of three 0.1s is not 0.1.
@pytest.mark.parametrize("value", [0.1, 2.0])
@pytest.mark.parametrize(("error", "finite"), [(0, 1), (0.1, 0)])
def test_a_constant_target_has_no_r_squared_unless_a_number_is_needed(value, error, finite):
    X, actual = np.zeros((3, 1)), np.full(3, value)
    tree = DecisionTreeRegressor().fit([[0]], [value + error])
    predicted, no_splits = tree.predict(X), np.empty(0, dtype=np.int64)
    assert np.isnan(r_squared(actual, predicted))
    assert np.isnan(growth_scores(tree.model_, no_splits, tree.apply(X), actual)).all()
    assert tree.score(X, actual) == Scorer("r2").of_predictions(predicted, actual) == finite


def test_rows_of_no_weight_do_not_make_a_target_vary():
    actual, weights = np.array([0.1, 0.1, 0.1, 5]), np.array([1.0, 1, 1, 0])
    assert np.isnan(r_squared(actual, np.full(4, 0.2), weights))
