import numpy as np
import pytest
from sklearn import datasets, ensemble

from explorer.cart import DecisionTreeClassifier, DecisionTreeRegressor, RandomForestClassifier
from explorer.cart.kernels.presort import presort
from explorer.cart.survey import survey
from explorer.schema import Column, ExplorerError
from tests.cart import extremes, oracle

FOUR = np.arange(4.0)[:, None]


@pytest.mark.parametrize("seed", range(63))
def test_extreme_weights_and_targets_still_give_each_node_its_best_split(seed):
    extremes.check_extreme(seed, max_depth=3)


@pytest.mark.parametrize("seed", range(1000, 1021))
def test_extreme_weights_hide_no_better_split_in_a_skipped_block(seed):
    extremes.check_extreme(seed, rows=400, max_depth=1)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize("heavy", range(4))
@pytest.mark.parametrize("weights", [(1, 1e-16), (1e100, 1e-300), (1e307, 5e-324)])
def test_very_light_rows_are_still_fitted(criterion, heavy, weights):
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    model = kind(criterion=criterion).fit(
        FOUR, [1, 2, 2, 0], np.where(np.arange(4) == heavy, *weights)
    )
    assert model.predict(FOUR).tolist() == [1, 2, 2, 0]


def test_boosting_drives_weights_apart_and_every_tree_stays_whole():
    X, y = datasets.load_iris(return_X_y=True)
    boosted = ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), n_estimators=300)
    assert boosted.fit(X, y).score(X, y) == 1
    assert len(boosted.estimators_) > 100
    for member in boosted.estimators_:
        extremes.check_shape(member.tree_, X)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_a_survey_reports_true_gains_under_extreme_weights(scale):
    y, weights = np.array([1, 2, 2, 0]), np.array([1, 1e-20, 3e-20, 1e-25])
    data = presort(FOUR, (Column("x"),), y, 3)
    found = survey(data, "gini", np.arange(4), 0, weights=weights * scale).candidates.gain
    expected = [oracle.gain(np.arange(4) <= i, y, weights, "gini") for i in range(3)]
    np.testing.assert_allclose(found, expected, atol=1e-32)


def test_a_target_too_large_to_square_is_refused():
    with pytest.raises(ExplorerError, match=r"reaches 1e\+307.*Divide it"):
        DecisionTreeRegressor().fit(FOUR, [1e307, -1e307, 0, 1])
    largest = [1e140, -1e140, 0, 1]
    assert DecisionTreeRegressor().fit(FOUR, largest, [1e300] * 4).predict(FOUR).tolist() == largest


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, RandomForestClassifier])
def test_weights_too_large_to_add_up_are_refused(kind):
    with pytest.raises(ExplorerError, match="weights add up to more than"):
        kind().fit(FOUR, [0, 1, 0, 1], [1e308] * 4)
