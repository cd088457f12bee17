import itertools

import numpy as np
import pandas as pd
import pytest

from explorer.explain.whatif import alternatives, spreads_of_rows, spreads_of_tree
from explorer.explain.wording import answer
from explorer.schema import UNSEEN
from tests.random_runs import chain_run, probing_rows, random_run, run_on, telling_values


def small_run(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": rng.integers(0, 6, 40).astype(float),
            "b": rng.integers(0, 5, 40) * 100.0,
            "colour": rng.choice(list("pqrs"), 40),
            "size": pd.Categorical(rng.choice(list("wxyz"), 40), ordered=True),
        }
    )
    frame = frame.mask(rng.random(frame.shape) < 0.15)
    return run_on(frame.assign(y=rng.choice(list("ABCD"), 40)), max_depth=5)


def brute_force(model, row, spreads, fixed):
    """Tries every combination of telling values, and keeps the cheapest for each class."""
    options = []
    for feature, value in enumerate(row):
        values = [] if feature in fixed else telling_values(model.tree, feature)
        unseen = UNSEEN if model.features[feature].levels else None
        options.append(np.unique([value, *(v for v in values if v != unseen and not np.isinf(v))]))
    grid = np.array(list(itertools.product(*options)))
    changed = (grid != row) & ~(np.isnan(grid) & np.isnan(row))
    move = np.abs(grid - row) / [spreads[0], spreads[1], 1, 3]
    move[:, 2] = 1
    move[:, np.isnan(row)] = 1
    blanked = changed & np.isnan(grid)
    total = np.where(changed & ~blanked, move, 0).sum(axis=1)
    costs = list(zip(changed.sum(axis=1), blanked.sum(axis=1), total, strict=True))
    answers, own = model.predict(grid), model.predict(row[None])[0]
    return {
        other: min(itertools.compress(costs, answers == other)) for other in set(answers) - {own}
    }


@pytest.mark.parametrize("seed", range(15))
def test_the_change_found_is_as_small_as_any(seed):
    run = small_run(seed)
    spreads = spreads_of_rows(run.dataset.X)
    for row, fixed in zip(run.dataset.X, [(), (), (0,), (1, 2), (0, 1, 2, 3)], strict=False):
        found = alternatives(run.model, row, spreads, fixed)
        expected = brute_force(run.model, row, spreads, fixed)
        assert len(found) == len(expected)
        for alternative in found:
            assert alternative.cost == pytest.approx(expected[run.model.answers[alternative.leaf]])
            assert len(alternative.changes) == alternative.cost[0]
            assert not {change.feature for change in alternative.changes} & set(fixed)


@pytest.mark.parametrize("seed", range(12))
def test_the_suggested_values_really_reach_the_leaf(seed):
    run = random_run(seed, max_depth=6)
    checked = 0
    for row in probing_rows(run, seed)[::25]:
        for alternative in alternatives(run.model, row, spreads_of_tree(run.tree)):
            changed = row.copy()
            for change in alternative.changes:
                changed[change.feature] = change.after
            assert run.tree.apply(changed[None])[0] == alternative.leaf
            assert all(change.text() for change in alternative.changes)
            checked += 1
    assert checked


def test_it_suggests_a_value_that_the_feature_takes():
    run = run_on(pd.DataFrame({"age": [22, 38, 45, 60], "y": list("nnyy")}))
    (up,) = alternatives(run.model, np.array([30.0]), np.ones(1))
    assert up.changes[0].text() == "age from 30 to 45 (so that age > 41.5)"


def test_regression_offers_a_higher_and_a_lower_prediction():
    run = run_on(pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [10.0, 20, 30, 40, 50]}))
    found = alternatives(run.model, np.array([3.2]), np.ones(1))
    assert [run.model.answers[alternative.leaf] for alternative in found] == [40, 20]


def test_a_very_deep_tree():
    (found,) = alternatives(chain_run(2000).model, np.array([1990.2]), np.ones(1))
    assert found.changes[0].after == 1991


def as_typed(column, text):
    """The value that the form's field holds once `text` is entered in it."""
    if text == "missing":
        return np.nan
    if column.kind == "date":
        return pd.Timestamp(text).floor("s" if column.has_time else "D").timestamp()
    return column.levels.index(text) if column.levels else float(text)


@pytest.mark.parametrize("seed", range(16))
def test_a_suggestion_typed_as_it_is_printed_changes_the_answer(seed):
    run = random_run(seed, max_depth=6)
    checked = 0
    for row in run.dataset.X[::6]:
        for alternative in alternatives(run.model, row, spreads_of_tree(run.tree)):
            typed = row.copy()
            for change in alternative.changes:
                text = change.text().partition(" (so that ")[0].rpartition(" to ")[2]
                typed[change.feature] = as_typed(change.needed.column, text)
            before, after = run.tree.apply(np.array([row, typed]))
            assert after == alternative.leaf
            assert answer(run.model, after) != answer(run.model, before)
            checked += 1
    assert checked


@pytest.mark.parametrize(("typed", "suggested"), [("4500", 4501), ("41.5", 41.6), ("0", 1)])
def test_past_a_threshold_chosen_by_hand_it_suggests_the_next_plain_number(typed, suggested):
    edits = (("", "at-most", "x", (typed,)),)
    run = run_on(pd.DataFrame({"x": [-5, 9000], "y": list("ny")}), edits=edits)
    (up,) = alternatives(run.model, np.array([-5.0]), np.ones(1))
    assert up.changes[0].after == suggested
