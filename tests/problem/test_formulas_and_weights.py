"""Targets with formulas, filters on a test file, and row weights."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

from explorer.cart import DecisionTreeClassifier
from explorer.evaluation.choices import Validation
from explorer.experiments.forest import forest_parameters
from explorer.experiments.validate import folds_of, validate
from explorer.exports.check import check_rows, read_labelled_rows
from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.exports.summary import description, score_sentences
from explorer.problem.prepare import prepare_problem
from explorer.schema import ExplorerError
from explorer.settings import Settings
from explorer.tables.read import read_table

RANDOM = np.random.default_rng(0)
SHOPS = pd.DataFrame(RANDOM.normal(8, 2, (200, 3)).round(2), columns=["Sales", "Price", "Age"])
SHOPS["w"] = RANDOM.integers(0, 5, 200)
CHAIN = ("half = Sales / 2", "High = half > 4", "twice = Sales * 2", "again = High + Price")


def table_of(frame):
    return read_table(frame.to_csv(index=False).encode(), "shops.csv")


def features(run):
    return list(run.model.feature_names)


def test_nothing_that_formulas_tie_to_the_target_is_a_feature(run_of):
    run = run_of(SHOPS, derive=CHAIN, target="High")
    assert (features(run), run.model.classes) == (["Price", "Age", "w"], ("no", "yes"))
    assert dict(run.dataset.left_out) == {
        "Sales": "is a source of the target",
        "half": "is a source of the target",
        "twice": "is worked out from a source of the target",
        "again": "is worked out from the target",
    }
    assert features(run_of(SHOPS, derive=CHAIN, target="Sales")) == ["Price", "Age", "w"]


def test_a_source_may_be_chosen_with_a_warning_but_not_what_is_made_from_the_target(run_of):
    run = run_of(SHOPS, derive=CHAIN, target="High", features=("Sales", "again", "Age"))
    assert features(run) == ["Sales", "Age"]
    assert "only be learning the formula" in run.notices[0].text


def test_a_test_file_gets_the_same_steps_and_needs_no_weights():
    steps = {"derive": (*CHAIN, "Years = rename(Age)"), "where": ("Price > 7",), "weight": "w"}
    settings = Settings(target="High", holdout="file", **steps)
    later = SHOPS[150:].drop(columns="w")
    problem = prepare_problem(table_of(SHOPS[:150]), settings, table_of(later))
    later, data = later[later.Price > 7], problem.dataset
    assert data.X[problem.test].tolist() == later[["Price", "Age"]].to_numpy().tolist()
    assert data.y[problem.test].tolist() == (later.Sales > 8).tolist()
    assert len(problem.train) == len(SHOPS[:150].query("Price > 7 and w > 0"))


@pytest.mark.parametrize("target", ["Sales > 8", "floor(Sales / 6)", "bands(Sales, 8, 99)"])
def test_a_saved_tree_is_checked_on_raw_rows_like_those_that_it_learnt_from(run_of, target):
    run = run_of(SHOPS, derive=(f"y = {target}",), where=("Price > 7",), target="y", test_size=0)
    model, data = from_json(to_json(run.model)), SHOPS.to_csv(index=False).encode()
    result, notices = check_rows(model, read_labelled_rows(model, data, "new.csv", Settings()))
    assert result.scores["accuracy"] == run.scores.train_accuracy
    assert f"Left out {(SHOPS.Price <= 7).sum()} rows" in notices[-1].text


def test_weights_grow_the_tree_that_scikit_learn_grows(run_of):
    run = run_of(SHOPS, target="Sales", weight="w", max_depth=2)
    data, train, test = run.dataset, run.train, run.test
    assert (features(run), len(data.y)) == (["Price", "Age"], (SHOPS.w > 0).sum())
    peer = DecisionTreeRegressor(max_depth=2).fit(data.X[train], data.y[train], data.weights[train])
    assert run.predicted[train] == pytest.approx(peer.predict(data.X[train]))
    r2 = peer.score(data.X[test], data.y[test], data.weights[test])
    assert f'By weight ("w"), test R²: {r2:.3f}.' in score_sentences(run)
    assert "Rows are weighted, and so is each mean." in description(run)


@pytest.mark.parametrize("balance", [None, "balanced"])
def test_weights_reach_folds_and_forests_and_never_pose_as_rates(run_of, balance):
    run = run_of(SHOPS, derive=("y = Sales > 9",), target="y", weight="w", class_weight=balance)
    X, y, w = (each[run.train] for each in (run.dataset.X, run.dataset.y, run.dataset.weights))
    assert run.model.rates[0, 1] == y.mean() != run.model.shares[0, 1]
    scores = [
        DecisionTreeClassifier(max_depth=3, class_weight=balance)
        .fit(X[fold.train], y[fold.train], w[fold.train])
        .score(X[fold.test], y[fold.test])
        for fold in folds_of(run.study, run.settings)
    ]
    found = validate(run.study, [run.settings], Validation(score="accuracy"))
    assert found.test[0] == pytest.approx(scores)
    chances = forest_parameters(run, "all").weights
    assert np.ptp(chances[y == 1] / w[y == 1]) == pytest.approx(0)


@pytest.mark.parametrize(
    ("weight", "why"),
    [("w - 2", "cannot be negative"), ("w * 0", "No row has a weight"), ("w > 1", "be numbers")],
)
def test_unusable_weights_are_refused(run_of, weight, why):
    with pytest.raises(ExplorerError, match=why):
        run_of(SHOPS, derive=(f"v = {weight}",), target="Sales", weight="v")
