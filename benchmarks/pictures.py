"""From a table in memory to a picture of its tree, beside scikit-learn's `plot_tree`."""

import io
from collections.abc import Iterator

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeClassifier as Yardstick
from sklearn.tree import plot_tree

from benchmarks import data
from benchmarks.harness import Result, agree, race
from explorer.cart import DecisionTreeClassifier
from explorer.figures.tree.dot import render, tree_dot


def table_to_picture() -> Iterator[Result]:
    table = data.frame(*data.continuous(100_000, 20))
    X, y = table.iloc[:, :-1], table["label"]

    def ours() -> int:
        model = DecisionTreeClassifier(max_depth=5).fit(X, y)
        render(tree_dot(model.model_), "png")
        return model.get_n_leaves()

    def theirs() -> int:
        model = Yardstick(max_depth=5, random_state=0).fit(X, y)
        figure = FigureCanvasAgg(Figure((13.66, 7.68))).figure
        plot_tree(model, feature_names=X.columns, filled=True, ax=figure.subplots())
        figure.savefig(io.BytesIO(), format="png")
        return int(model.get_n_leaves())

    ours()
    times, leaves = race(ours, theirs)
    agree("Leaves", *leaves, 0)
    yield Result("Table to PNG of its tree, 100,000 × 20, depth 5", "`plot_tree`", *times, 10)
