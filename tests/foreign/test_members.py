"""Other libraries' trees, with those libraries as the yardstick."""

import sys

import numpy as np
import pandas as pd
import pytest
from lightgbm import Booster, LGBMClassifier, LGBMRegressor
from scipy.sparse import csr_matrix
from sklearn import ensemble, tree
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import DMatrix, XGBClassifier, XGBRegressor, XGBRFClassifier

from explorer import cart
from explorer.explain.rules import rule_of, rule_text
from explorer.explain.wording import branch_label, question
from explorer.figures.explore.details import node_panel
from explorer.figures.tree.scene import Frame, tree_scene
from explorer.foreign import open_model
from explorer.schema import ExplorerError

pytestmark = pytest.mark.filterwarnings("ignore:X has feature names")

ROWS = 300
XGB = {"n_estimators": 3, "max_depth": 4, "n_jobs": 1}
LGBM = {"n_estimators": 3, "n_jobs": 1, "verbose": -1, "min_child_samples": 3, "cat_smooth": 1}
LGBM |= {"min_data_per_group": 3, "num_leaves": 12}
HIST = {"max_iter": 3, "min_samples_leaf": 3, "max_leaf_nodes": 12}


def table(seed, categories=False, missing=True):
    """Rows with values that float32 blurs, zeros, and gaps that tell of the outcome."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "real value": random.normal(size=ROWS),
            "whole": random.integers(-2, 3, ROWS).astype(float),
            "large": 1.7e9 + random.integers(0, 2000, ROWS),
            "code": random.choice([0, 1, 4, 7, 40], ROWS).astype(float),
        }
    )
    y = X["real value"] + (X.whole == 0) + (X.large - 1.7e9) / 900 + X.code.isin([1, 7])
    if categories:
        X["colour"] = pd.Categorical(random.choice(["red", "blue", "grey", "pink"], ROWS))
        X["size"] = pd.Categorical(random.choice([30, 10, 20], ROWS), [30, 10, 20], ordered=True)
        y += 2 * X.colour.isin(["red", "grey"]) + (X["size"] == 20)
    if missing:
        X = X.mask(random.random(X.shape) < 0.1)
        y += 3 * X["real value"].isna()
    return X, y


def on_the_edges(X, members, missing):
    """Rows of X with each threshold, and its neighbours in both precisions, put into them."""
    random, parts = np.random.default_rng(0), [X]
    for j, name in enumerate(X.columns[:4]):
        trees = [member.model.tree for member in members]
        cuts = np.concatenate([t.threshold[t.feature == j] for t in trees])
        cuts = cuts[np.isfinite(cuts)]
        near = cuts.astype(np.float32)
        values = [cuts, near, [0, 1e-36, -1e-36, 2, 99, -1], [np.nan] if missing else []]
        values += [np.nextafter(v, v.dtype.type(way)) for v in (cuts, near) for way in (-9e9, 9e9)]
        values = np.repeat(np.concatenate(values), 8)
        parts.append(X.iloc[random.integers(len(X), size=len(values))].assign(**{name: values}))
    return pd.concat(parts, ignore_index=True)


def own_leaves(model, X):
    if isinstance(model, LGBMClassifier | LGBMRegressor):
        return model.predict(X, pred_leaf=True)
    return model.apply(X).reshape(X.shape[0], -1)


def leaves(members, X):
    return np.column_stack([member.apply(X) for member in members])


def outcome(model, y):
    classifies = "Classifier" in type(model).__name__
    return pd.qcut(y, 3, labels=False) if classifies else y


CASES = {
    "tree": (tree.DecisionTreeClassifier(max_leaf_nodes=30), {}),
    "median tree": (tree.DecisionTreeRegressor(criterion="absolute_error", max_depth=4), {}),
    "forest": (ensemble.RandomForestRegressor(2, max_depth=6), {}),
    "extra trees": (ensemble.ExtraTreesClassifier(2, max_depth=6), {}),
    "boosting": (ensemble.GradientBoostingClassifier(n_estimators=2), {"missing": False}),
    "xgboost": (XGBClassifier(**XGB, enable_categorical=True), {"categories": True}),
    "xgboost pruned": (XGBRegressor(**XGB, tree_method="exact", gamma=8), {}),
    "xgboost forest": (XGBRFClassifier(**XGB), {}),
    "xgboost zero": (XGBRegressor(**XGB, missing=0), {}),
    "lightgbm": (LGBMClassifier(**LGBM), {"categories": True}),
    "lightgbm no gaps": (LGBMRegressor(**LGBM), {"missing": False}),
    "lightgbm zero": (LGBMRegressor(**LGBM, zero_as_missing=True), {"categories": True}),
    "ours": (cart.RandomForestClassifier(2, max_depth=4), {"categories": True}),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("case", CASES)
def test_every_row_lands_in_the_leaf_that_its_library_gives_it(case, seed):
    model, kind = CASES[case]
    X, y = table(seed, **kind)
    model.set_params(random_state=seed).fit(X, outcome(model, y))
    members = open_model(model, X, outcome(model, y)) if seed else open_model(model)
    rows = on_the_edges(X, members, missing=case != "boosting")
    if "colour" in rows:
        rows["colour"] = rows.colour.cat.reorder_categories(["red", "pink", "grey", "blue"])
    np.testing.assert_array_equal(leaves(members, rows), own_leaves(model, rows))
    member = members[-1]
    assert tree_scene(member.model, Frame(hidden=member.hidden), member.run)["nodes"]
    if seed:
        assert members.score().value == pytest.approx(model.score(X, outcome(model, y)), abs=1e-6)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_categories_that_are_bare_codes_follow_their_library(library):
    X, y = table(3)
    y += 3 * X.code.isin([0, 7])
    if library == "xgboost":
        model = XGBRegressor(**XGB, feature_types=list("qqqc"), enable_categorical=True)
        model.fit(X.to_numpy(), y)
    else:
        model = LGBMRegressor(**LGBM).fit(X.to_numpy(), y, categorical_feature=[3])
    members = open_model(model, X.to_numpy())
    assert any(member.model.features[3].kind == "category" for member in members)
    odd = X.assign(code=np.resize([1.5, -0.5, -1, 3, 7.9, 1e9, np.nan], ROWS))
    rows = pd.concat([X, odd]).to_numpy()
    np.testing.assert_array_equal(leaves(members, rows), own_leaves(model, rows))


@pytest.mark.parametrize(
    "model",
    [
        ensemble.HistGradientBoostingClassifier(**HIST),
        ensemble.HistGradientBoostingRegressor(**HIST, categorical_features=["code", "colour"]),
        LGBMRegressor(**LGBM),
        LGBMRegressor(**LGBM, boosting_type="rf", subsample=0.5, subsample_freq=1),
        XGBRegressor(**XGB, booster="dart", rate_drop=0.9, enable_categorical=True),
        ensemble.GradientBoostingRegressor(n_estimators=3),
    ],
)
def test_contributions_add_up_to_the_raw_score(model):
    plain = isinstance(model, ensemble.GradientBoostingRegressor)
    X, y = table(4, categories=not plain, missing=not plain)
    members = open_model(model.fit(X, outcome(model, y)), X)
    rows = on_the_edges(X, members, missing=not plain)
    if not plain and not isinstance(model, XGBRegressor):
        rows["colour"] = rows.colour.cat.rename_categories({"grey": "never seen"})
    raw = getattr(model, "decision_function", model.predict)(rows).reshape(len(rows), -1)
    added = np.column_stack([m.model.predict(m.encode(rows)) for m in members])
    start = raw - added.reshape(len(rows), -1, raw.shape[1]).sum(axis=1)
    assert np.ptp(start, axis=0).max() < 1e-5


def test_bare_boosters_and_sparse_rows():
    X, y = table(5, missing=False)
    sparse = csr_matrix(X.to_numpy())
    xgb = XGBRegressor(**XGB).fit(sparse, y).get_booster()
    lgbm = Booster(model_str=LGBMRegressor(**LGBM).fit(sparse, y).booster_.model_to_string())
    for booster, rows in ((xgb, DMatrix(sparse)), (lgbm, sparse)):
        own = booster.predict(rows, pred_leaf=True)
        np.testing.assert_array_equal(leaves(open_model(booster), sparse), own)


def test_xgboost_categories_keep_names_that_are_not_ascii():
    X = pd.DataFrame({"town": pd.Categorical(["Köln", "Århus", "Oslo"] * 20)})
    model = XGBRegressor(**XGB, enable_categorical=True).fit(X, X.town == "Köln")
    members = open_model(model, X)
    np.testing.assert_array_equal(leaves(members, X), own_leaves(model, X))
    assert question(members[0].model.tree.condition(0)) in ("town is Köln", "town is not Köln")


def test_a_searched_pipeline_takes_raw_rows_and_names_its_columns():
    X, y = table(6, categories=True, missing=False)
    columns = make_column_transformer((OneHotEncoder(), ["colour"]), (StandardScaler(), ["whole"]))
    pipeline = make_pipeline(columns, tree.DecisionTreeRegressor(max_depth=3))
    search = GridSearchCV(pipeline, {}, cv=2).fit(X, y)
    member, best = open_model(search, X, y)[0], search.best_estimator_
    assert list(member.model.feature_names) == ["colour", "whole"]
    np.testing.assert_array_equal(member.apply(X), best[-1].apply(best[0].transform(X)))
    np.testing.assert_allclose(member.run.predicted, search.predict(X))
    assert member.scored and member.fitted_on_rows


@pytest.mark.parametrize("case", ["xgboost", "lightgbm"])
def test_categories_may_come_back_as_text(case):
    X, y = table(6, categories=True)
    model = CASES[case][0].fit(X, pd.qcut(y, 3, labels=False))
    text = X.astype({"colour": object})
    np.testing.assert_array_equal(leaves(open_model(model, text), text), own_leaves(model, X))


def test_a_bag_keeps_its_own_features_and_classes():
    X, y = table(7, missing=False)
    model = ensemble.BaggingClassifier(n_estimators=3, max_features=2, random_state=0)
    members = open_model(model.fit(X, pd.qcut(y, 3, labels=list("abc"))), X)
    shares = np.mean([member.model.tree.values_for(member.X) for member in members], axis=0)
    np.testing.assert_allclose(shares, model.predict_proba(X))


@pytest.mark.parametrize("rows_given", [True, False])
def test_questions_read_as_their_library_asks_them(rows_given):
    X, y = pd.DataFrame({"age": [0.1, 2.2, 2.7, 4.0] * 9}), [0, 0, 1, 1] * 9

    def rules(model):
        fitted = open_model(model.fit(X, y), X if rows_given else None)[0].model.tree
        return [question(fitted.condition(0)), rule_text(rule_of(fitted, 2))]

    assert rules(tree.DecisionTreeClassifier()) == ["age <= 2.45", "age > 2.45"]
    assert rules(LGBMRegressor(**LGBM)) == ["age <= 2.45", "age > 2.45"]
    missing = "" if rows_given else " (or missing)"
    assert rules(XGBRegressor(**XGB)) == ["age < 2.7", f"age >= 2.7{missing}"]


@pytest.mark.parametrize("model", [XGBRegressor(**XGB), LGBMRegressor(**LGBM)])
@pytest.mark.parametrize("like", [0, 1])
def test_without_rows_a_booster_still_shows_the_way_of_missing_values(model, like):
    X, y = pd.DataFrame({"age": [1, 2, np.nan] * 9}), [0, 1, like] * 9
    fitted = open_model(model.fit(X, y))[0].model.tree
    labels = [branch_label(fitted, child) for child in (1, fitted.children_right[0])]
    assert labels == (["yes", "no or missing"] if like else ["yes or missing", "no"])


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_bare_booster_scores_as_its_estimator(classes):
    X, y = table(3, categories=True)
    y = pd.qcut(y, classes, labels=False) if classes else y
    xgb = (XGBClassifier if classes else XGBRegressor)(**XGB, enable_categorical=True).fit(X, y)
    lgbm = (LGBMClassifier if classes else LGBMRegressor)(**LGBM).fit(X, y)
    for model, booster in (xgb, xgb.get_booster()), (lgbm, lgbm.booster_):
        expected = pytest.approx(model.score(X, y), abs=1e-6), classes > 0
        assert open_model(booster, X.iloc[:, ::-1], y).score() == expected


def test_a_boosted_leaf_is_called_a_contribution():
    X, y = table(8)
    members = open_model(XGBClassifier(**XGB).fit(X, pd.qcut(y, 3, labels=False)), X, y)
    member = members[4]
    scene = tree_scene(member.model, Frame(hidden=member.hidden, unfold_all=True))
    leaf = next(card for card in scene["nodes"] if card["leaf"])
    said = str(scene) + node_panel(member.run, leaf["node"])
    assert (
        "contributes" in said
        and leaf["about"].startswith("Contribution ")
        and leaf["title"][0][0] in "+-−"
    )
    assert "redict" not in said and "MSE" not in said and not member.scored
    assert members.title(4) == "Tree 4, for class 1"


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_xgboost_nodes_count_the_given_rows_even_where_there_are_none():
    X, y = table(8)
    member = open_model(XGBRegressor(n_estimators=1, max_depth=9, n_jobs=1).fit(X, y), X[:2])[0]
    assert member.model.tree.n_node_samples[0] == 2
    assert tree_scene(member.model, Frame(hidden=member.hidden), member.run)["folded"]


def test_what_cannot_be_shown_is_refused_with_the_reason(monkeypatch):
    X, y = table(9, missing=False)
    fitted = tree.DecisionTreeClassifier(max_depth=1).fit(X, y > 1)
    for arguments, reason in [
        ([LinearRegression().fit(X, y)], "has no trees"),
        ([ensemble.IsolationForest(n_estimators=1).fit(X)], "has no trees"),
        (["model.pkl"], "has no trees"),
        ([XGBRegressor(booster="gblinear", n_estimators=1).fit(X, y)], "has no trees"),
        ([LGBMRegressor(**LGBM, linear_tree=True).fit(X, y)], "formulas"),
        ([tree.DecisionTreeRegressor().fit(X, np.c_[y, y])], "several targets"),
        *[([m], "not fitted") for m in (XGBRegressor(), LGBMRegressor(), type(fitted)())],
        ([cart.DecisionTreeRegressor()], "not fitted"),
        ([fitted, X.drop(columns="code")], "lacks columns.*code"),
        ([fitted, X.to_numpy()[:, :2]], "rows of 4 features"),
        ([fitted, X.assign(code="a")], "should hold numbers in .code"),
        ([type(fitted)], "DecisionTreeClassifier is not fitted"),
        ([fitted, DMatrix(X)], "DMatrix was made of"),
        ([fitted, X, "outcome"], "no column .outcome"),
        ([ensemble.RandomForestClassifier(1).fit(X, y > 1)[0], X, ["a"] * ROWS], "pass the forest"),
        ([fitted, X, ["maybe"] * ROWS], "maybe.*classes are"),
        ([fitted, None, y], "without X"),
    ]:
        with pytest.raises(ExplorerError, match=reason):
            open_model(*arguments)[0]
    with pytest.raises(ExplorerError, match="from 0 to 0"):
        open_model(fitted)[1]
    monkeypatch.setitem(sys.modules, "treelite", None)
    assert open_model(fitted)[0].model.tree.n_leaves == 2
    with pytest.raises(ExplorerError, match="pip install treelite"):
        open_model(XGBRegressor(**XGB).fit(X, y))
