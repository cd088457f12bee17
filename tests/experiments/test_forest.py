from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer.cart import RandomForestClassifier, RandomForestRegressor
from explorer.experiments import forest as forests
from explorer.experiments.forest import GrowingForest, resampled_roots
from explorer.run import bytes_of, fit, study_of


@pytest.mark.parametrize(
    ("dataset", "kind"), [("wine", RandomForestClassifier), ("concrete", RandomForestRegressor)]
)
@pytest.mark.filterwarnings("ignore:Some inputs do not have OOB scores")
def test_the_scores_after_each_tree_are_the_librarys_for_that_many(run_of, dataset, kind):
    run = run_of(dataset, max_depth=4, seed=3)
    forest, X, y = GrowingForest(run, "sqrt").forest(12), run.dataset.X, run.dataset.y
    for count in (1, 5, 12):
        library = kind(count, max_depth=4, max_features="sqrt", oob_score=True, random_state=3)
        library.fit(X[run.train], y[run.train])
        assert forest.out_of_bag[count - 1] == pytest.approx(library.oob_score_)
        assert forest.on_test[count - 1] == pytest.approx(library.score(X[run.test], y[run.test]))
    assert forest.importances == pytest.approx(library.feature_importances_)


def test_test_rows_that_are_all_alike_give_no_r_squared_as_for_one_tree(run_of):
    run = run_of("concrete", max_depth=2)
    y = run.dataset.y.copy()
    y[run.test] = 0.1
    problem = replace(run.study.problem, dataset=replace(run.dataset, y=y))
    run = fit(study_of(problem), run.settings)
    forest = GrowingForest(run, "sqrt").forest(3)
    assert np.isnan([run.scores.r2, forest.single, *forest.on_test]).all()
    assert np.isfinite(forest.out_of_bag).all()


def test_abandoned_growth_is_kept_and_changes_nothing(run_of):
    run = run_of("heart")
    growing = GrowingForest(run, "sqrt")

    def move_a_control(share):
        if share > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        growing.forest(30, move_a_control)
    kept = list(growing.trees)
    assert 0 < len(kept) < 30
    assert growing.forest(30).trees[: len(kept)] == kept
    assert (
        growing.forest(20).out_of_bag.tolist()
        == GrowingForest(run, "sqrt").forest(20).out_of_bag.tolist()
    )


def test_a_forest_stops_at_its_share_of_memory(run_of, monkeypatch):
    monkeypatch.setattr(forests, "MOST_BYTES", 100_000)
    grown, grow = [], forests.grow_voter
    monkeypatch.setattr(forests, "grow_voter", lambda *task: grown.append(task) or grow(*task))
    forest = GrowingForest(run_of("concrete", max_depth=None), "all").forest(100)
    assert 1 < len(forest.trees) == len(forest.out_of_bag) < 10
    assert len(grown) <= len(forest.trees) + 1


@pytest.mark.parametrize("sample", ["penguins", "churn", "concrete"])
@pytest.mark.parametrize("depth", [2, None])
def test_a_voter_votes_as_its_tree_in_less_memory(run_of, sample, depth):
    run = run_of(sample, max_depth=depth)
    forest = GrowingForest(run, "sqrt").forest(3)
    for number, voter in enumerate(forest.trees):
        tree = forest.member(number).tree
        assert np.array_equal(voter.values_for(run.dataset.X), tree.values_for(run.dataset.X))
        assert voter.features.tolist() == tree.feature[tree.splits].tolist()
        assert voter.nbytes < bytes_of(tree) / 3


def test_the_vote_follows_the_cut_off(run_of):
    run = run_of("churn", positive_class="left", cutoff=0.1)
    forest, left = GrowingForest(run, "sqrt").forest(9), run.model.positive
    tallies = [forest.row_votes(row) for row in run.test[:60].tolist()]
    assert any(0.1 < votes.shares[left] < 0.5 for votes in tallies)
    for votes in tallies:
        assert (votes.answer == left) == (votes.shares[left] >= 0.1)
    assert tallies[0].answers.tolist() == [
        forest.member(n).predict(run.dataset.X)[run.test[0]] for n in range(9)
    ]


@pytest.fixture
def signal_and_noise(run_of):
    rng = np.random.default_rng(0)
    signal = rng.integers(0, 2, 900)
    y = np.where(signal ^ (rng.random(900) < 0.25), "yes", "no")
    frame = pd.DataFrame({"signal": signal, "noise": rng.random(900), "y": y})
    return run_of(frame, target="y", max_depth=None)


def test_noise_fools_impurity_importance_but_not_permutation(signal_and_noise):
    forest = GrowingForest(signal_and_noise, "sqrt").forest(20)
    signal, noise = forest.permutation_losses().mean(axis=1)
    assert forest.importances[1] > forest.importances[0]
    assert signal > 0.08 > 0.04 > abs(noise)


@pytest.mark.parametrize("batch", [100, 600, 10**6])
def test_permutation_losses_are_those_of_asking_the_whole_forest_again(run_of, monkeypatch, batch):
    monkeypatch.setattr("explorer.cart.forest.BATCH_CELLS", batch)
    run = run_of("penguins", max_depth=2)
    forest, X, y = (
        GrowingForest(run, "sqrt").forest(7),
        run.dataset.X[run.test],
        run.dataset.y[run.test],
    )
    losses = forest.permutation_losses()
    for feature, found in enumerate(losses):
        columns = np.tile(X[:, feature], (len(found), 1))
        for column, loss in zip(
            np.random.default_rng([0, feature]).permuted(columns, axis=1), found, strict=True
        ):
            shuffled = X.copy()
            shuffled[:, feature] = column
            accuracy = np.mean(run.model.decide(forest.votes(shuffled)) == y)
            assert loss == pytest.approx(forest.on_test[-1] - accuracy)
    assert losses.any()


def test_a_clear_root_is_steady_and_a_close_one_is_not(run_of, signal_and_noise):
    assert resampled_roots(signal_and_noise).tolist() == [1, 0]
    assert resampled_roots(run_of("wine")).max() < 0.8


def test_a_number_of_features_and_the_mse_agree_with_the_estimator(run_of):
    run = run_of("concrete", max_depth=4)
    X, y = run.dataset.X, run.dataset.y
    forest = GrowingForest(run, 5).forest(20)
    other = RandomForestRegressor(20, max_features=5, max_depth=4, random_state=0)
    errors = other.fit(X[run.train], y[run.train]).predict(X[run.test]) - y[run.test]
    curves = forest.unseen_curves()
    assert curves["mse"][-1] == pytest.approx(np.mean(errors**2))
    assert curves["rmse"] ** 2 == pytest.approx(curves["mse"])
    assert curves["r2"] == pytest.approx(1 - curves["mse"] / y[run.test].var())
    assert forest.scored_by("mse").single == pytest.approx(run.scores.rmse**2)


@pytest.mark.parametrize("dataset", ["wine", "concrete"])
def test_the_size_of_a_batch_of_rows_changes_no_score(run_of, monkeypatch, dataset):
    run = run_of(dataset, max_depth=4)
    whole = GrowingForest(run, "sqrt").forest(11)
    votes = whole.votes(run.dataset.X)
    monkeypatch.setattr("explorer.cart.forest.BATCH_CELLS", 200)
    batched = GrowingForest(run, "sqrt").forest(11)
    np.testing.assert_array_equal(batched.votes(run.dataset.X), votes)
    for name in "out_of_bag", "on_test", "alone":
        np.testing.assert_array_equal(getattr(batched, name), getattr(whole, name))
