from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer.cart.edits import EMPTY_ROOT, MOST_EDITS
from explorer.cart.tree import Stop, Tree
from explorer.explain.edits import edit_for
from explorer.explain.rules import leaf_rules
from explorer.explain.wording import question
from explorer.exports.model_file import to_json
from explorer.exports.model_reader import from_json
from explorer.run import fit
from explorer.schema import UNSEEN
from explorer.settings import Settings, from_query, to_query
from tests.cart import oracle
from tests.exports.answers import cells_of, expected, in_python, in_sqlite
from tests.random_runs import probing_rows, random_run, run_on

AGE_30 = ("", "at-most", "age", ("30",))


def edited(run, *edits, **choices):
    return fit(run.study, replace(run.settings, edits=edits, **choices))


def questions(tree):
    return {tree.path(node): question(tree.condition(node)) for node in tree.splits}


@pytest.fixture
def purchases(run_of):
    return run_of("purchases", test_size=0)


def test_cart_grows_on_below_a_split_forced_into_its_tree(purchases):
    run = edited(purchases, AGE_30)
    assert questions(run.tree) == {
        "": "age <= 30",
        "R": "income <= 67500",
        "RL": "age <= 41.5",
    }
    assert type(run.tree) is Tree
    assert set(run.tree.stop[run.tree.splits]) == {Stop.SPLIT}
    assert run.forced == ("",)
    assert "edited by hand" in run.notices[0].text


def test_from_an_empty_root_nothing_grows_until_cart_is_asked(purchases):
    assert edited(purchases, EMPTY_ROOT).tree.stop.tolist() == [Stop.BY_HAND]
    mine = edited(purchases, EMPTY_ROOT, AGE_30)
    assert mine.tree.stop.tolist() == [Stop.SPLIT, Stop.PURE, Stop.BY_HAND]
    assert mine.train_counts.tolist() == [[4, 6], [3, 0], [1, 6]]
    finished = edited(purchases, EMPTY_ROOT, AGE_30, ("", "cart", "", ()))
    assert questions(finished.tree) == questions(edited(purchases, AGE_30).tree)


def test_a_tree_given_back_to_cart_is_not_called_edited(purchases):
    run = edited(purchases, AGE_30, EMPTY_ROOT, ("", "cart", "", ()))
    assert questions(run.tree) == questions(purchases.tree)
    assert run.edit_notices == ()


@pytest.mark.parametrize(
    "limit",
    [
        {"max_depth": 0},
        {"max_leaf_nodes": 2},
        {"min_samples_split": 500},
        {"min_impurity_decrease": 0.9},
        {"ccp_alpha": 0.9},
        {"merge_leaves": True, "max_depth": 1},
    ],
)
def test_no_limit_removes_a_forced_split_or_the_way_to_it(run_of, limit):
    run = run_of("iris", test_size=0)
    name = run.dataset.features[1].name
    tree = edited(run, ("RR", "at-most", name, ("3.0001",)), **limit).tree
    assert list(questions(tree)) == ["", "R", "RR"]
    assert questions(tree)["RR"] == f"{name} <= 3.0001"


def test_a_forced_split_of_a_pure_node_stays(purchases):
    run = edited(purchases, ("R", "at-most", "age", ("40",)))
    assert run.tree.gain[run.tree.find("R")] == 0
    assert run.tree.n_leaves == purchases.tree.n_leaves + 1


def test_forced_splits_count_towards_the_most_leaves(run_of):
    run = run_of("moons", max_depth=None)
    forced = ("", "at-most", run.dataset.features[0].name, ("0",))
    assert edited(run, forced, max_leaf_nodes=6).tree.n_leaves == 6


@pytest.mark.parametrize("seed", range(24))
def test_forcing_carts_own_questions_rebuilds_its_tree(seed):
    run = random_run(seed, max_depth=3, merge_leaves=False)
    tree = run.tree
    edits = [edit_for(tree.path(node), tree.condition(node)) for node in tree.splits]
    for start in ([], [EMPTY_ROOT]):
        mine = edited(run, *start, *edits)
        assert not any(notice.warning for notice in mine.edit_notices)
        assert mine.leaves[run.train].tolist() == run.leaves[run.train].tolist()
        assert (mine.tree.missing_go_to_left == tree.missing_go_to_left)[tree.splits].all()
        assert mine.tree.value == pytest.approx(tree.value)


def random_edit(rng, run):
    tree = run.tree
    node = rng.integers(tree.node_count)
    path, feature = tree.path(node), rng.integers(len(tree.columns))
    if rng.random() < 0.3:
        return path, rng.choice(["leaf", "cart"]).item(), "", ()
    column = tree.columns[feature]
    if column.levels and rng.random() < 0.6:
        named = rng.choice(column.levels, rng.integers(1, len(column.levels)), replace=False)
        action = rng.choice(["one-of", "one-of-or-missing"]).item()
        return path, action, column.name, tuple(named.tolist())
    node_rows = run.group(node)
    alone = node_rows.with_feature(node_rows.values(feature), tree.columns[feature])
    deep = alone.grown(2)
    if deep.node_count == 1:
        return path, "missing", tree.columns[feature].name, ()
    return edit_for(path, deep.condition(rng.choice(deep.splits)))


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.slow
def test_an_edited_tree_agrees_with_brute_force_and_with_its_rules_and_exports(seed):
    rng, run = np.random.default_rng(seed), random_run(seed, rows=60, merge_leaves=False)
    for _ in range(5):
        run = edited(run, *run.settings.edits, random_edit(rng, run))
    tree, X, y = run.tree, run.dataset.X[run.train], run.dataset.y[run.train]
    weights = run.study.weights(run.settings)
    weights = np.ones(len(y)) if weights is None else weights
    for node in range(tree.node_count):
        here = tree.holds(node, run.leaves[run.train])
        assert here.sum() == tree.n_node_samples[node]
        rows = y[here], weights[here], tree.criterion
        assert tree.impurity[node] == pytest.approx(oracle.impurity(*rows))
        if not tree.is_leaf[node] and tree.path(node) not in run.forced:
            best = oracle.best_split(X[here], tree.columns, *rows) if here.sum() < 12 else None
            assert best is None or tree.gain[node] == pytest.approx(best[0], abs=1e-12)
    probes = probing_rows(run, seed)
    loaded = from_json(to_json(run.model))
    assert loaded.predict(probes).tolist() == run.model.predict(probes).tolist()
    cells, answers = cells_of(run.model, probes), expected(run.model, probes)
    assert in_sqlite(run.model, cells) == in_python(run.model, cells) == answers
    for leaf, rule in leaf_rules(tree):
        admitted = np.ones(len(probes), dtype=bool)
        for feature, constraint in rule.items():
            admitted &= constraint.admits(probes[:, feature])
        assert admitted.tolist() == (tree.apply(probes) == leaf).tolist()
    assert from_query(Settings(), to_query(run.settings))[0].edits == run.settings.edits


@pytest.fixture
def shop():
    frame = pd.DataFrame(
        {
            "size": [1, 2, 3, 4, 5, np.nan],
            "colour": ["red", "red", "blue", "green", "green", None],
            "day": pd.date_range("2024-03-01", periods=6),
            "sold": ["a", "a", "b", "b", "a", "b"],
        }
    )
    return run_on(frame, max_depth=1)


@pytest.mark.parametrize(
    ("edit", "yes"),
    [
        (("at-most", "size", ("2",)), [0, 1]),
        (("at-most-or-missing", "size", ("2",)), [0, 1, 5]),
        (("missing", "size", ()), [5]),
        (("one-of", "colour", ("red", "blue")), [0, 1, 2]),
        (("one-of-or-missing", "colour", ("green",)), [3, 4, 5]),
        (("at-most", "day", ("2024-03-03",)), [0, 1, 2]),
    ],
)
def test_each_kind_of_edit_sends_these_rows_left(shop, edit, yes):
    assert np.flatnonzero(edited(shop, ("", *edit)).leaves == 1).tolist() == yes


def test_unseen_values_follow_the_heavier_child(shop):
    by_day = edited(shop, ("", "at-most", "day", ("2024-03-04",))).tree
    assert by_day.apply(np.array([[0, 0, np.nan]])).tolist() == [1]
    by_colour = edited(shop, ("", "one-of", "colour", ("blue",))).tree
    assert by_colour.apply(np.array([[0, UNSEEN, 0.0]])).tolist() == [2]


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (("", "at-most", "price", ("1",)), 'no feature called "price"'),
        (("", "at-most", "size", ("0",)), "yes side would be empty"),
        (("", "at-most-or-missing", "size", ("9",)), "no side would be empty"),
        (("", "at-most", "size", ("nan",)), "Use a number"),
        (("", "at-most", "size", ()), "needs one threshold"),
        (("", "at-most", "day", ("soon",)), "Use a date"),
        (("", "at-most", "colour", ("red",)), "has no threshold"),
        (("", "one-of", "size", ("1",)), "not categories"),
        (("", "one-of", "colour", ("pink",)), 'no category called "pink"'),
        (("", "one-of", "colour", ("red", "blue", "green")), "whether it is missing"),
        (("", "paint", "", ()), 'no action called "paint"'),
        (("LxR", "leaf", "", ()), "no path"),
        (("L" * 5000, "leaf", "", ()), "no such node"),
    ],
)
def test_an_edit_that_does_not_apply_leaves_carts_tree_and_a_notice(shop, edit, says):
    run = edited(shop, edit)
    assert questions(run.tree) == questions(shop.tree)
    assert [says in notice.text for notice in run.edit_notices] == [True]


def test_edits_below_a_skipped_split_are_not_applied_to_other_rows(shop):
    run = edited(shop, ("", "missing", "price", ()), ("R", "at-most", "day", ("2024-03-04",)))
    assert questions(run.tree) == questions(shop.tree)


def test_too_many_edits_are_refused(shop):
    run = edited(shop, *[EMPTY_ROOT] * (MOST_EDITS + 1))
    assert "at most" in run.edit_notices[-1].text
