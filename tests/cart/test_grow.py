import numpy as np
import pytest
from sklearn import datasets
from sklearn import tree as yardstick

from explorer.cart import DecisionTreeClassifier, DecisionTreeRegressor
from explorer.cart.cut import Limits
from explorer.cart.grow import grow, midpoint, midpoints
from explorer.cart.kernels.presort import presort
from explorer.cart.tree import NODE_ARRAYS
from explorer.schema import Column, IsMissing, Subset
from tests.cart import oracle


def check_every_node(seed, rows=None, max_depth=None):
    X, columns, y, classes, weights, criterion = oracle.random_problem(seed, rows)
    min_leaf, fraction = (1, 1, 3, 1)[seed // 3 % 4], (0, 0, 0, 0.0713)[seed // 3 % 4]
    limits = Limits(max_depth, min_samples_leaf=min_leaf, min_weight_fraction_leaf=fraction)
    X = np.asfortranarray(X) if seed % 2 else X
    tree = grow(presort(X, columns, y, classes), criterion, limits, weights)
    w = np.ones(len(y)) if weights is None else weights
    leaves = tree.apply(X)
    for node in range(tree.node_count):
        here = tree.holds(node, leaves)
        impurity = oracle.impurity(y[here], w[here], criterion)
        assert tree.n_node_samples[node] == here.sum()
        assert tree.impurity[node] == pytest.approx(impurity, abs=1e-12)
        shares = np.bincount(y[here], w[here], classes) if classes else [y[here] @ w[here]]
        assert tree.value[node, 0] == pytest.approx(np.array(shares) / w[here].sum())
        if impurity < 1e-14 or tree.depth[node] == max_depth:
            assert tree.is_leaf[node]
            continue
        best = oracle.best_split(
            X[here], columns, y[here], w[here], criterion, min_leaf, fraction * w.sum()
        )
        assert tree.is_leaf[node] == (best is None)
        if best:
            left = tree.holds(node + 1, leaves)[here]
            gain = oracle.gain(left, y[here], w[here], criterion)
            assert gain == pytest.approx(best[0], abs=2e-10 * impurity)
            assert tree.feature[node] == best[1]
            if columns[best[1]].kind == "number":
                assert left.tolist() == best[2].tolist()


@pytest.mark.parametrize("seed", range(180))
def test_every_node_holds_the_first_best_split(seed):
    check_every_node(seed)


@pytest.mark.parametrize("seed", range(1000, 1024))
@pytest.mark.slow
def test_skipping_blocks_in_large_nodes_hides_no_better_split(seed):
    check_every_node(seed, rows=1100, max_depth=2)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize("holes", [0, 0.15])
@pytest.mark.slow
def test_scikit_learn_finds_the_same_gain_at_every_node(criterion, holes):
    X, y = datasets.make_classification(20_000, 8, n_informative=5, n_classes=3, random_state=1)
    X = X.astype(np.float32).astype(float)
    ours, theirs = DecisionTreeClassifier, yardstick.DecisionTreeClassifier
    if criterion == "squared_error":
        y = y + X[:, 0] * X[:, 1]
        ours, theirs = DecisionTreeRegressor, yardstick.DecisionTreeRegressor
    X[np.random.default_rng(0).random(X.shape) < holes] = np.nan
    model = ours(criterion=criterion, max_depth=6).fit(X, y)
    leaves = model.apply(X)
    assert len(model.tree_.splits) > 50
    for node in model.tree_.splits:
        here = model.tree_.holds(node, leaves)
        stump = theirs(criterion=criterion, max_depth=1).fit(X[here], y[here]).tree_
        total = stump.impurity * stump.n_node_samples / here.sum()
        assert model.tree_.gain[node] == pytest.approx(total[0] - total[1:].sum(), abs=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_row_order_does_not_change_the_tree(seed):
    X, columns, y, classes, _, criterion = oracle.random_problem(seed, 200)
    order = np.random.default_rng(seed).permutation(len(y))
    first = grow(presort(X, columns, y, classes), criterion, Limits())
    second = grow(presort(X[order], columns, y[order], classes), criterion, Limits())
    assert first.levels.tolist() == second.levels.tolist()
    for name in NODE_ARRAYS:
        np.testing.assert_allclose(getattr(first, name), getattr(second, name), atol=1e-12)


@pytest.mark.parametrize("seed", range(30))
def test_a_whole_weight_acts_as_copies_of_the_row(seed):
    X, columns, y, classes, _, criterion = oracle.random_problem(seed, 80)
    copies = np.random.default_rng(seed).integers(0, 4, len(y))
    weighted = grow(presort(X, columns, y, classes), criterion, Limits(), copies * 1.0)
    data = presort(X.repeat(copies, axis=0), columns, y.repeat(copies), classes)
    assert weighted.apply(X).tolist() == grow(data, criterion, Limits()).apply(X).tolist()


@pytest.mark.parametrize("seed", range(30))
def test_weights_far_apart_still_give_the_best_root(seed):
    X, columns, y, classes, _, criterion = oracle.random_problem(seed, 120)
    w = 10.0 ** np.random.default_rng(seed).uniform(-18, 0, len(y))
    tree = grow(presort(X, columns, y, classes), criterion, Limits(1), w)
    best = oracle.best_split(X, columns, y, w, criterion)
    assert tree.gain[0] == pytest.approx(best[0] if best else 0, abs=1e-9)


@pytest.mark.parametrize("change", [lambda y: y * 1e-9, lambda y: y + 1e9])
def test_regression_splits_survive_scaling_and_shifting_the_target(change):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(500, 4)), rng.integers(0, 9, 500).astype(float)
    plain, changed = (DecisionTreeRegressor().fit(X, target).tree_ for target in (y, change(y)))
    assert plain.feature.tolist() == changed.feature.tolist()
    assert plain.threshold.tolist() == changed.threshold.tolist()


@pytest.mark.parametrize(
    ("low", "high", "threshold"),
    [
        (0.1, 0.2, 0.15),
        (1700000001, 1700000002, 1700000001.5),
        (0, 1e-7, 5e-8),
        (1, np.nextafter(1, 2), 1),
        (np.nextafter(1, 0), 1, np.nextafter(1, 0)),
        (1.6e308, 1.7e308, 1.65e308),
        (3, np.inf, 3),
        (-np.inf, np.inf, -np.inf),
    ],
)
def test_a_threshold_parts_its_neighbours(low, high, threshold):
    assert midpoint(low, high) == threshold
    model = DecisionTreeClassifier().fit([[low], [high]], [0, 1])
    assert model.predict([[low], [threshold], [high]]).tolist() == [0, 0, 1]


def test_missing_alone_is_its_own_question():
    X = np.array([[3], [8], [np.nan], [5], [np.nan]])
    model = DecisionTreeClassifier().fit(X, [0, 0, 1, 0, 1])
    assert isinstance(model.tree_.condition(0), IsMissing)
    assert model.predict([[np.nan], [np.inf], [-np.inf]]).tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("y", "expected"), [([0, 1, 1, 1], 1), ([0, 0, 0, 1], 0), ([0, 0, 1, 1], 0)]
)
@pytest.mark.parametrize("kind", ["number", "category", "ordered"])
def test_what_a_node_never_saw_follows_its_heavier_child(y, expected, kind):
    column = (
        Column("x") if kind == "number" else Column("x", "category", ("a", "b"), kind == "ordered")
    )
    tree = grow(presort(np.array(y, float)[:, None], (column,), y, 2), "gini", Limits())
    new = np.array([[np.nan]] if kind == "number" else [[np.nan], [-1]])
    assert set(tree.value[tree.apply(new), 0, 1]) == {expected}


@pytest.mark.parametrize("classes", [2, 5])
def test_thousands_of_levels_are_divided_by_class(classes):
    levels = tuple(map(str, range(3000)))
    x = np.random.default_rng(0).integers(0, 3000, 12_000)
    data = presort(x[:, None] * 1.0, (Column("x", "category", levels),), x % classes, classes)
    tree = grow(data, "gini", Limits())
    assert tree.n_leaves == classes
    assert isinstance(tree.condition(0), Subset)
    assert (tree.value[tree.apply(data.X), 0].argmax(axis=1) == x % classes).all()


def test_a_chain_thousands_deep_grows_and_predicts():
    x = np.arange(6000.0)[:, None]
    model = DecisionTreeClassifier().fit(x, np.arange(6000) % 2)
    assert (model.get_depth(), model.get_n_leaves()) == (5999, 6000)
    assert model.score(x, np.arange(6000) % 2) == 1
    assert model.tree_.find(model.tree_.path(11_998)) == 11_998


def test_midpoints_by_arithmetic_are_those_by_text():
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-12, 18, 20_000)
    powers = 10.0 ** np.arange(-10, 17)
    edges = [-np.inf, np.inf, 0, -1e308, 1e308, 5e-324, *powers, *np.nextafter(powers, 0)]
    values = np.unique([*values, *values.round(3), *np.nextafter(values[:500], 0), *edges])
    low, high = np.append(values[:-1], -np.inf), np.append(values[1:], np.inf)
    assert midpoints(low, high).tolist() == list(map(midpoint, low.tolist(), high.tolist()))
