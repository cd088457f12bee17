import pickle
import subprocess
import sys
from datetime import date, timedelta
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn import tree as yardstick
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from explorer.cart import DecisionTreeClassifier, DecisionTreeRegressor
from explorer.schema import ExplorerError

SHOP = pd.DataFrame(
    {
        "colour": ["red", "blue", None, "green", "red", "blue", "green", None],
        "size": pd.Categorical(list("SMLSMLSM"), categories=list("SML"), ordered=True),
        "opened": pd.date_range("2024-01-01", periods=8, tz="Europe/Paris"),
        "staff": pd.array([1, None, 3, 4, 5, 6, 7, 8], dtype="Int64"),
        "rent": pd.Series([1.5, None, 3, 4, 5, 6, 7, 8], dtype=object),
    }
)


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit", "ignore:Skipping check")
@pytest.mark.parametrize("estimator", [DecisionTreeClassifier, DecisionTreeRegressor])
@pytest.mark.slow
def test_passes_scikit_learns_checks(estimator):
    results = check_estimator(estimator())
    assert sum(result["status"] == "passed" for result in results) > 50


def test_works_in_pipelines_searches_clones_and_pickles():
    X, y = load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler(), clone(DecisionTreeClassifier(criterion="entropy")))
    search = GridSearchCV(pipeline, {"decisiontreeclassifier__max_depth": [1, 3]}).fit(X, y)
    assert search.best_params_ == {"decisiontreeclassifier__max_depth": 3}
    assert pickle.loads(pickle.dumps(search)).score(X, y) == search.score(X, y) > 0.95


@pytest.mark.slow
def test_the_engine_loads_neither_scikit_learn_nor_pandas():
    code = (
        "import sys; from explorer.cart import DecisionTreeClassifier as Tree;"
        "Tree().fit([[0], [1]], [0, 1]).predict([[0]]);"
        "sys.exit(bool({'sklearn', 'pandas', 'streamlit'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_frames_types_decide_how_its_columns_split():
    model = DecisionTreeClassifier().fit(SHOP, list("abbaabab"))
    assert [(c.kind, c.ordered) for c in model.columns_] == [
        ("category", False),
        ("category", True),
        ("date", False),
        ("number", False),
        ("number", False),
    ]
    assert model.tree_.feature.tolist() == [0, -2, -2]
    assert "".join(model.predict(SHOP.iloc[::-1, ::-1].assign(extra=1))) == "babaabba"
    with pytest.raises(ExplorerError, match=r"lacks columns.*'size'"):
        model.predict(SHOP.drop(columns="size"))


def test_categories_match_by_name_and_not_by_code():
    model = DecisionTreeClassifier().fit(
        pd.DataFrame({"x": pd.Categorical([1, 2, 2])}), list("abb")
    )
    new = pd.DataFrame({"x": pd.Categorical([2.0, 1.0, 7.0], categories=[7.0, 2.0, 1.0])})
    assert model.predict(new).tolist() == ["b", "a", "b"]


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5, 2: 0.5}])
def test_class_weights_match_scikit_learn(class_weight):
    X, y = load_wine(return_X_y=True)
    params = {"class_weight": class_weight, "max_depth": 1}
    ours = DecisionTreeClassifier(**params).fit(X, y)
    theirs = yardstick.DecisionTreeClassifier(**params).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X))
    assert ours.tree_.weighted_n_node_samples == pytest.approx(theirs.tree_.weighted_n_node_samples)


def test_balanced_classes_tie_in_favour_of_the_first():
    for rows in range(3, 60):
        model = DecisionTreeClassifier(class_weight="balanced")
        assert model.fit(np.zeros((rows + 7, 1)), [0] * rows + [1] * 7).predict([[0]]) == [0]


def test_a_seed_fixes_which_features_are_drawn():
    X, y = load_wine(return_X_y=True)
    fits = [
        DecisionTreeClassifier(max_features=1, random_state=s % 40).fit(X, y) for s in range(80)
    ]
    features = [model.tree_.feature.tolist() for model in fits]
    assert features[:40] == features[40:]
    assert len({tree[0] for tree in features}) >= 10


@pytest.mark.parametrize(
    "params",
    [
        {"max_depth": 0},
        {"max_depth": 2.5},
        {"criterion": "squared_error"},
        {"min_samples_split": 1},
        {"min_samples_leaf": 1.5},
        {"max_features": "auto"},
        {"ccp_alpha": float("nan")},
        {"class_weight": {"typo": 2}},
    ],
)
def test_a_bad_parameter_is_named(params):
    with pytest.raises(ExplorerError, match=f"{next(iter(params))} cannot be"):
        DecisionTreeClassifier(**params).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("y", [["a", None], pd.Series(["a", None]), [1, np.nan], [1, None]])
def test_a_missing_target_is_refused(y):
    with pytest.raises(ExplorerError, match=r"missing|NaN"):
        DecisionTreeClassifier().fit([[0], [1]], y)


def test_a_fitted_tree_draws_itself_in_a_notebook():
    model = DecisionTreeClassifier()
    assert model._repr_svg_() is None
    drawing = model.fit(pd.DataFrame({"R&D": [1, 2]}), ["<=50K", "more"])._repr_svg_()
    words = " ".join(ElementTree.fromstring(drawing).itertext())
    assert "R&D" in words and "1.5" in words and "<=50K" in words


@pytest.mark.parametrize(
    "value",
    [
        lambda n: date(2024, 1, n),
        lambda n: timedelta(days=n),
        lambda n: pd.Period(year=2024, month=n, freq="M"),
        Decimal,
    ],
    ids=["date", "duration", "period", "decimal"],
)
def test_values_with_an_order_split_in_it(value):
    def frame(*numbers):
        return pd.DataFrame({"x": [n and value(n) for n in numbers]})

    tree = DecisionTreeClassifier().fit(frame(1, 2, 8, 9, None), list("aabbb"))
    assert list(tree.predict(frame(3, 12, None))) == ["a", "b", "b"]


def test_a_masked_cell_is_missing():
    X = np.ma.array([[1], [1], [1], [1]], mask=[0, 0, 1, 1])
    assert list(DecisionTreeClassifier().fit(X, list("aabb")).predict(X)) == list("aabb")
