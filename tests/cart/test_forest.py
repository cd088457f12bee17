import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import clone, datasets, ensemble, metrics
from sklearn.utils.estimator_checks import check_estimator

from explorer.cart import DecisionTreeClassifier, RandomForestClassifier, RandomForestRegressor
from explorer.cart.forest import ForestParameters
from explorer.cart.tree import NODE_ARRAYS
from explorer.schema import ExplorerError

X, Y = datasets.make_classification(6000, 10, n_informative=6, n_classes=3, random_state=0)


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit", "ignore:Skipping check")
@pytest.mark.parametrize("forest", [RandomForestClassifier, RandomForestRegressor])
@pytest.mark.parametrize("bootstrap", [True, False])
@pytest.mark.slow
def test_passes_scikit_learns_checks(forest, bootstrap):
    results = check_estimator(forest(10, bootstrap=bootstrap), on_fail=None)
    failed = {result["check_name"] for result in results if result["status"] == "failed"}
    # Weighted rows and repeated rows are resampled differently; scikit-learn's forests fail too.
    assert failed == ({"check_sample_weight_equivalence_on_dense_data"} if bootstrap else set())
    assert len(results) > 50


def test_the_number_of_workers_changes_nothing():
    one, many = (RandomForestClassifier(12, random_state=4, n_jobs=n).fit(X, Y) for n in (1, 3))
    assert np.array_equal(one.predict_proba(X), many.predict_proba(X))
    other_seed = RandomForestClassifier(12, random_state=5).fit(X, Y)
    assert not np.array_equal(one.predict_proba(X), other_seed.predict_proba(X))


def test_is_as_accurate_as_scikit_learns():
    ours, theirs = (
        forest(40, random_state=0).fit(X[:2000], Y[:2000]).score(X[2000:], Y[2000:])
        for forest in (RandomForestClassifier, ensemble.RandomForestClassifier)
    )
    assert ours == pytest.approx(theirs, abs=0.015)


def test_out_of_bag_votes_come_only_from_members_that_never_saw_the_row():
    x, y = X[:200], X[:200, 0] + Y[:200]
    with pytest.warns(UserWarning, match="Some inputs do not have OOB scores"):
        forest = RandomForestRegressor(5, random_state=1, oob_score=True).fit(x, y)
    # A full tree returns a row's own target exactly when it was grown on that row.
    votes = np.array([member.predict(x) for member in forest.estimators_])
    expected = np.ma.masked_array(votes, votes == y).mean(axis=0).filled(np.nan)
    np.testing.assert_allclose(forest.oob_prediction_, expected)
    assert np.isnan(expected).any()
    assert 0 < forest.oob_score_ < forest.score(x, y)


def test_a_member_is_the_tree_of_its_resample():
    forest = RandomForestClassifier(3, max_features=None, max_depth=3, random_state=7).fit(X, Y)
    drawn = ForestParameters("gini", None, 10, seed=7, draws=len(X)).times_drawn(len(X), 2)
    alone = DecisionTreeClassifier(max_depth=3).fit(X, Y, drawn)
    assert np.array_equal(forest.estimators_[2].predict_proba(X), alone.predict_proba(X))


def test_equal_columns_share_their_importance():
    twins = pd.DataFrame({"a": X[:300, 0], "b": X[:300, 0]})
    forest = RandomForestRegressor(60, random_state=0).fit(twins, X[:300, 0])
    assert forest.feature_importances_ == pytest.approx([0.5, 0.5], abs=0.15)


@pytest.mark.parametrize("class_weight", ["balanced", "balanced_subsample"])
def test_balancing_evens_out_the_roots(class_weight):
    forest = RandomForestClassifier(5, class_weight=class_weight, max_depth=1, random_state=0)
    for member in forest.fit(X, X[:, 0] > 2).estimators_:
        assert member.tree_.value[0, 0] == pytest.approx([0.5, 0.5], abs=0.03)


def test_max_samples_sets_the_size_of_a_resample():
    forest = RandomForestClassifier(2, max_samples=0.1).fit(X, Y)
    assert forest.estimators_[0].tree_.weighted_n_node_samples[0] == 600
    with pytest.raises(ExplorerError, match="bootstrap=True"):
        forest.set_params(bootstrap=False).fit(X, Y)


@pytest.mark.parametrize("weight", [1e-9, 3, 1e12, 1e300])
def test_max_samples_is_a_share_of_the_rows_whatever_they_weigh(weight):
    forest = RandomForestClassifier(1, max_samples=0.1).fit(X, Y, np.full(len(Y), weight))
    assert forest.estimators_[0].tree_.weighted_n_node_samples[0] == 600


def test_a_function_given_as_oob_score_scores_the_out_of_bag_answers():
    x, names = X[:300], np.array(["a", "b", "c"])[Y[:300]]
    forest = RandomForestClassifier(30, oob_score=metrics.cohen_kappa_score, random_state=0)
    answers = forest.fit(x, names).classes_[forest.oob_decision_function_.argmax(axis=1)]
    assert forest.oob_score_ == metrics.cohen_kappa_score(names, answers)
    forest = RandomForestRegressor(30, oob_score=metrics.mean_absolute_error, random_state=0)
    errors = forest.fit(x, x[:, 0]).oob_prediction_ - x[:, 0]
    assert forest.oob_score_ == pytest.approx(np.abs(errors).mean())
    with pytest.raises(ExplorerError, match="oob_score cannot be 'f1'"):
        RandomForestClassifier(oob_score="f1").fit(x, names)


def test_a_pickled_forest_is_the_same_and_holds_no_cached_array():
    X = np.random.default_rng(0).random((1500, 3))
    forest = RandomForestClassifier(2, random_state=0).fit(X[:, 1:], X[:, 0] > 0.5)
    stored, shares = pickle.dumps(forest), forest.predict_proba(X[:, 1:])
    assert len(pickle.dumps(forest)) == len(stored)
    loaded = pickle.loads(stored)
    np.testing.assert_array_equal(loaded.predict_proba(X[:, 1:]), shares)
    for name in NODE_ARRAYS:
        arrays = (getattr(each.estimators_[0].tree_, name) for each in (loaded, forest))
        np.testing.assert_array_equal(*arrays, strict=True)


def test_a_clone_of_a_member_regrows_it_from_its_rows():
    x, y = X[:300].round(), Y[:300]
    forest = RandomForestClassifier(3, max_samples=1.5).fit(x, y)
    assert len(forest) == 3 and forest[-1] is forest.estimators_[2]
    for member, rows in zip(forest, forest.estimators_samples_, strict=True):
        assert len(rows) == 450
        assert np.array_equal(clone(member).fit(x[rows], y[rows]).apply(x), member.apply(x))


def test_decision_paths_are_the_lineages_of_the_leaves():
    forest = RandomForestRegressor(2, max_depth=4).fit(X[:200], X[:200, 0])
    paths, starts = forest.decision_path(X[:50])
    for member, start, stop in zip(forest, starts[:-1], starts[1:], strict=True):
        expected = [member.tree_.lineage(leaf) for leaf in member.apply(X[:50])]
        assert paths[:, start:stop].tolil().rows.tolist() == expected


def test_a_warm_start_adds_trees_and_one_that_fails_loses_none():
    x, y = X[:200], Y[:200]
    warm = RandomForestClassifier(10, warm_start=True, random_state=1).fit(x, y)
    first = warm[0]
    warm.set_params(n_estimators=40, oob_score=True).fit(x, y)
    cold = RandomForestClassifier(40, oob_score=True, random_state=1).fit(x, y)
    assert warm[0] is first and warm.oob_score_ == cold.oob_score_
    warm.set_params(n_estimators=41)
    for rows, reason in ((y > 0, "classes of the earlier fit"), (slice(150), "oob_score needs")):
        with pytest.raises(ExplorerError, match=reason):
            warm.fit(x[rows], y[rows])
    assert np.array_equal(warm.predict_proba(x), cold.predict_proba(x))


@pytest.mark.parametrize("classes", [2, 9])
def test_a_forest_gives_the_mean_of_its_members_shares(classes):
    x = np.random.default_rng(0).random((400, 3))
    forest = RandomForestClassifier(4, max_depth=3).fit(x, (x[:, 0] * classes).astype(int))
    shares = [member.predict_proba(x) for member in forest]
    np.testing.assert_allclose(forest.predict_proba(x), np.mean(shares, axis=0))


@pytest.mark.parametrize("weight", [1.0, 0.3, 70_000.0, 1e300])
def test_pickling_keeps_any_weights_and_subsets_of_levels(weight):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"kind": rng.choice(list("abcde"), 200), "size": rng.random(200)})
    tree = DecisionTreeClassifier().fit(frame, rng.integers(3, size=200), weight).tree_
    loaded = pickle.loads(pickle.dumps(tree))
    assert len(tree.levels)
    for name in *NODE_ARRAYS, "levels":
        np.testing.assert_array_equal(getattr(loaded, name), getattr(tree, name), strict=True)
