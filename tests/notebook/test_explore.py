"""`explorer.explore`, on tables and on fitted models."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn import ensemble, tree

import explorer
from explorer import cart
from explorer.locate import project_file
from explorer.schema import ExplorerError
from tests.exports.played import all_text, unpacked


@pytest.fixture(scope="module")
def penguins():
    return pd.read_csv(project_file("sample_data", "penguins.csv"))


@pytest.fixture(scope="module")
def iris():
    X = pd.read_csv(project_file("sample_data", "iris.csv"))
    return X, X.pop("species")


def page_of(shown):
    return BeautifulSoup(shown._repr_html_(), "lxml").iframe["srcdoc"]


def test_importing_loads_nothing_and_exploring_loads_no_streamlit():
    script = """import sys, explorer
assert "numpy" not in sys.modules
import explorer.notebook, explorer.exports.interactive.runs as runs
from explorer.exports.interactive.scripts import bundle
assert bundle() and explorer.explore and "streamlit" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=project_file())


def test_a_frame_gives_the_apps_tree_inline_and_as_a_file(penguins, run_of, tmp_path):
    view = explorer.explore(penguins, "species", max_depth=np.int64(2), criterion="entropy")
    run = run_of("penguins", max_depth=2, criterion="entropy")
    assert view.apply(penguins).tolist() == run.leaves.tolist()
    assert view.apply(penguins.iloc[::-1, ::-1]).tolist() == run.leaves[::-1].tolist()
    view.save(tmp_path / "tree.html")
    assert (tmp_path / "tree.html").read_text(encoding="utf-8") == page_of(view)
    assert "lists none of the table" in page_of(view) and len(view._repr_html_()) < 500_000


def test_apply_works_out_formulas_and_keeps_filtered_rows(iris):
    frame = iris[0].set_axis(list("abcd"), axis=1).assign(y=iris[1])
    view = explorer.explore(frame, "y", derive="area = c * d", where="a > 5", features=["area"])
    by_hand = view.model.tree.apply((frame.c * frame.d).to_numpy()[:, None])
    assert view.apply(frame).tolist() == by_hand.tolist()


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"max_dept": 2}, "Did you mean max_depth"),
        ({"max_depth": -1}, "max_depth cannot be"),
        ({"target": "specie"}, "specie"),
        ({"target": ["species"]}, "name of a column"),
        ({"target": pd.Series(range(344))[::-1]}, "another index"),
        ({"dataset": "iris"}, "no setting called dataset"),
        ({"target": "species", "criterion": "squared_error"}, "does not suit"),
        ({"target": "species", "positive_class": "emu"}, "Adelie"),
    ],
)
def test_a_bad_choice_is_named(penguins, choices, message):
    with pytest.raises(ExplorerError, match=message):
        explorer.explore(penguins, **choices)


def test_scikit_learns_and_pandas_habits_give_the_same_tree(iris):
    X, y = iris[0].set_axis(list("abcd"), axis=1), iris[1]
    frame, weight = X.assign(species=y), 1 / X.a
    ours = {"seed": 3, "criterion": "entropy", "derive": "`c by d` = c * d", "weight": "w"}
    theirs = {"random_state": 3, "criterion": "log_loss", "derive": {"c by d": "c * d"}}
    expected = explorer.explore(frame.assign(w=weight), "species", where="b > 2.5", **ours).model
    for source, target in (X, {"y": y}), (frame, {"target": y}), (X, {"y": y.to_numpy()}):
        view = explorer.explore(source, **target, where=X.b > 2.5, sample_weight=weight, **theirs)
        assert view.model.feature_names == expected.feature_names
        np.testing.assert_array_equal(view.model.tree.value, expected.tree.value)


def test_a_models_outcomes_may_be_named_or_framed(iris, tmp_path):
    X, y = iris
    model = tree.DecisionTreeClassifier(max_depth=1).fit(X.to_numpy(), y)
    view = explorer.explore(model, X.assign(species=y), target="species")
    assert page_of(view) == page_of(explorer.explore(model, X, y.to_frame()))
    assert view.model.target.name == "species" and "<b>67%</b>" in all_text(page_of(view))
    with pytest.raises(ExplorerError, match=r"tree\.html"):
        view.save(tmp_path / "tree.svg")
    with pytest.raises(ExplorerError, match="no folder"):
        view.save(tmp_path / "absent" / "tree.html")
    with pytest.raises(ExplorerError, match="Cannot write"):
        view.save(tmp_path)


def test_a_forest_opens_at_the_asked_member_with_its_librarys_leaves(iris):
    forest = ensemble.RandomForestClassifier(25, max_depth=2, random_state=0).fit(*iris)
    view = explorer.explore(forest, *iris, tree=22)
    assert view.apply(iris[0]).tolist() == forest.apply(iris[0])[:, 22].tolist()
    html = page_of(view)
    assert "selected>Tree 22<" in html and "pass tree= for another" in html
    for (title, _), frame in unpacked(html).items():
        member = forest[int(title.split()[1])]
        correct = np.mean(forest.classes_[member.predict(iris[0].values).astype(int)] == iris[1])
        assert len(frame["nodes"]) == member.tree_.node_count
        shown = [b.text for b in BeautifulSoup(frame["headline"], "lxml").find_all("b")]
        assert shown == [f"{forest.score(*iris):.0%}", f"{correct:.0%}"]
    assert "training" not in all_text(html)


def test_a_boosted_leaf_is_a_contribution_and_only_the_whole_model_is_scored(iris):
    model = ensemble.GradientBoostingClassifier(n_estimators=1, max_depth=2).fit(*iris)
    text = all_text(page_of(explorer.explore(model, *iris, include_rows=True)))
    assert "contributes" in text and "Tree 2, for class virginica" in text
    assert not any(word in text for word in ("Predict", "predicts", "Actual", "R²", "alone"))
    assert f"<b>{model.score(*iris):.0%}</b>" in text and "by the whole model" in text


@pytest.mark.parametrize("given", [0, 1, 2])
def test_a_single_tree_shows_what_its_rows_allow_at_each_depth(iris, given):
    model = tree.DecisionTreeClassifier(max_depth=3, random_state=0).fit(*iris)
    frames = unpacked(page_of(explorer.explore(model, *iris[:given])))
    assert [len(frame["nodes"]) for _, frame in sorted(frames.items())] == [1, 3, 5, 9]
    whole = frames["Tree 0", "3"]
    assert ("regions" in whole, "cells" in whole) == (given > 0, given > 1)


@pytest.mark.parametrize(
    "model", [cart.DecisionTreeClassifier(), cart.RandomForestClassifier(2, max_depth=2)]
)
def test_our_estimators_show_the_view_once_fitted(iris, model):
    assert model._repr_html_() is None
    assert "petal" in all_text(page_of(model.fit(*iris)))
