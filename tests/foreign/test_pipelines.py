"""A pipeline's trees ask about the columns that went in, and keep their library's leaves."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn import preprocessing as prep
from sklearn.compose import make_column_transformer as by_column
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from explorer import cart
from explorer.columns import encode
from explorer.explain.wording import question
from explorer.foreign import open_model
from tests.foreign.test_members import LGBM, XGB, leaves, own_leaves

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def loans(seed, jobs=("fixed", "free", "part", "none", "odd")):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(18, 70, 200),
            "debt": np.where(random.random(200) < 0.2, np.nan, random.normal(size=200)),
            "job": random.choice(jobs, 200, p=[0.3, 0.3, 0.25, 0.1, 0.05]),
            "home": random.choice(["own", "rent"], 200),
        }
    )
    y = 9 * (X.age > 30) + 5 * (X.job == "part") + 3 * (X.home == "own") + X.debt.fillna(2)
    return X, y + (X.job == "odd") * 4


def steps(name):
    numbers, words, ignore = ["age", "debt"], ["job", "home"], {"handle_unknown": "ignore"}
    filled = make_pipeline(SimpleImputer(add_indicator=True), prep.StandardScaler())
    ordinal = prep.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    rest = {"remainder": "passthrough"}
    return {
        "usual": [by_column((filled, numbers), (prep.OneHotEncoder(**ignore), words))],
        "sparse": [by_column((prep.OneHotEncoder(**ignore), words), sparse_threshold=1, **rest)],
        "ordinal": [by_column((ordinal, [2, 3]), (prep.RobustScaler(), slice(0, 2)))],
        "dropped": [
            by_column(
                (prep.OneHotEncoder(drop="first", min_frequency=30, **ignore), words), **rest
            ),
            prep.MinMaxScaler(),
            prep.StandardScaler(),
        ],
        "selected": [
            by_column((prep.OneHotEncoder(**ignore), words), (SimpleImputer(), numbers)),
            SelectKBest(f_regression, k=5),
        ],
    }[name]


@pytest.mark.parametrize("name", ["usual", "sparse", "ordinal", "dropped", "selected"])
@pytest.mark.parametrize(
    "model",
    [
        ExtraTreesRegressor(2, max_depth=6, random_state=0),
        XGBRegressor(**XGB),
        LGBMRegressor(**LGBM),
        LGBMRegressor(**LGBM, zero_as_missing=True),
    ],
    ids=["scikit-learn", "xgboost", "lightgbm", "lightgbm zero"],
)
def test_rows_keep_their_librarys_leaves(name, model):
    X, y = loans(0)
    new = loans(1, ("fixed", "free", "part", "unheard of", "odd"))[0]
    if name == "sparse":
        X, new = X.fillna(0), new.fillna(0)
    pipeline = make_pipeline(*steps(name), model).fit(X, y)
    for members in open_model(pipeline), open_model(pipeline, X):
        assert set(members[0].model.feature_names) - {"debt was missing"} <= {
            *X,
            "age (0 is missing)",
            "debt (0 is missing)",
        }
        for rows in X, new:
            expected = own_leaves(model, pipeline[:-1].transform(rows))
            np.testing.assert_array_equal(leaves(members, rows), expected)


@pytest.mark.parametrize("name", ["usual", "ordinal", "dropped"])
@pytest.mark.parametrize("given", [0, 1])
def test_questions_are_true_of_the_raw_rows(name, given):
    X, y = loans(2)
    X = X.fillna(0)
    pipeline = make_pipeline(*steps(name), DecisionTreeRegressor(max_depth=3)).fit(X, y)
    member = open_model(pipeline, *[X][:given])[0]
    tree = member.model.tree
    asked = [question(tree.condition(node)) for node in tree.splits]
    assert asked[0] == "age <= 30.5" and any(text.startswith("job is ") for text in asked)
    assert not any("any other" in text for text in asked)
    pooled = X.replace(["none", "odd"], "infrequent") if name == "dropped" else X
    raw = np.column_stack([encode(pooled[column.name], column) for column in tree.columns])
    np.testing.assert_allclose(member.model.predict(raw), pipeline.predict(X))


@pytest.mark.parametrize(
    ("step", "model", "name"),
    [
        (prep.PowerTransformer(), DecisionTreeRegressor(), "age (PowerTransformer)"),
        (
            by_column((prep.FunctionTransformer(np.log), ["age"])),
            DecisionTreeRegressor(),
            "age (functiontransformer)",
        ),
        (prep.StandardScaler(), cart.DecisionTreeRegressor(), "age (scaled)"),
    ],
)
def test_a_column_that_stays_transformed_is_named_so(step, model, name):
    X, y = loans(3)
    member = open_model(make_pipeline(step, model).fit(X[["age"]], y))[0]
    assert list(member.model.feature_names) == [name]


@pytest.mark.parametrize("scaler", [prep.StandardScaler, prep.MinMaxScaler, prep.RobustScaler])
def test_unscaled_thresholds_are_short_and_send_each_row_as_the_model_does(scaler):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(-30, 30, (300, 3)) / [1, 100, 0.002], columns=list("abc"))
    pipeline = make_pipeline(scaler(), DecisionTreeRegressor(random_state=0))
    member = open_model(pipeline.fit(X, random.normal(size=300)), X)[0]
    tree = member.model.tree
    for node in tree.splits:
        name, _, shown = question(tree.condition(node)).split()
        assert len(shown) <= 6 and "e" not in shown
        goes_left = member.X[:, tree.feature[node]] <= tree.threshold[node]
        np.testing.assert_array_equal(X[name].round(9) <= float(shown), goes_left)


def test_no_way_is_shown_for_missing_values_that_a_pipeline_fills():
    X, y = loans(0)
    pipeline = make_pipeline(*steps("usual"), XGBRegressor(**XGB)).fit(X, y)
    assert not open_model(pipeline)[0].model.tree.saw_missing.any()
